//! The part of the address space that the interpreter can use without the engine.

use tetanes_core::{
    bus::Bus,
    input::{Input, Player},
    memory::Memory,
    patch::Patches,
};

use crate::{
    address::{self, APU_STATUS, FIRST_PAD_PORT, IO_PAGE, RAM_END, RAM_LEN, SECOND_PAD_PORT, WORK_RAM},
    fast::{
        board::BoardTraits,
        clock::{CpuClock, Cycles},
    },
    frame::{bits_shifted, ports_read},
    mat::has_only_second_pad,
};

/// A pad's port reads with this bit set, left on the bus by the high byte of the port's address.
const PAD_PORT_OPEN_BUS: u8 = 0x40;

/// What the PPU's status register reads as, and for how many cycles from the interpreter's start. The default promises
/// nothing, and so leaves every read of it to the engine.
#[derive(Clone, Copy, Default)]
pub(in crate::fast) struct SteadyStatus {
    pub(in crate::fast) value: u8,
    pub(in crate::fast) cycles: Cycles,
}

/// Wherever a method takes a `cycle`, that is the number of cycles that the interpreter ran before the access.
pub(super) struct AddressSpace<'a, const CHEATS: bool> {
    ram: &'a mut [u8; RAM_LEN],
    cartridge: &'a mut Memory,
    cheats: &'a Patches,
    input: &'a mut Input,
    pub(super) board: BoardTraits,
    clock: &'a mut CpuClock,
    /// The engine's count of cycles when the interpreter started.
    first_cycle: u32,
    status: u8,
    /// The PPU's status register reads as `status` on the cycles below this.
    pub(super) status_limit: Cycles,
    pub(super) last_status_read: Option<Cycles>,
    pub(super) ports_read: u8,
    /// Set by whatever could make a loop's next turn differ from its last.
    pub(super) has_changed: bool,
}

impl<'a, const CHEATS: bool> AddressSpace<'a, CHEATS> {
    #[inline(always)]
    pub(super) fn new(bus: &'a mut Bus, board: BoardTraits, clock: &'a mut CpuClock, status: SteadyStatus) -> Self {
        Self {
            ram: &mut bus.wram,
            cartridge: &mut bus.memory,
            cheats: &bus.patches,
            input: &mut bus.input,
            board,
            clock,
            first_cycle: bus.cpu.cycle,
            status: status.value,
            status_limit: status.cycles,
            last_status_read: None,
            ports_read: 0,
            has_changed: false,
        }
    }

    /// Whether that address is RAM or ROM.
    #[inline(always)]
    pub(super) fn is_memory(&self, address: u16) -> bool {
        self.board.is_memory(address)
    }

    /// Reads an address that is known to be RAM or ROM.
    #[inline(always)]
    pub(super) fn peek(&self, address: u16) -> u8 {
        let (address, value) = if address < RAM_END {
            (address % RAM_LEN as u16, self.ram[usize::from(address) % RAM_LEN])
        } else {
            (address, self.cartridge.prg_peek(address))
        };
        if CHEATS { self.cheats.read(address, value) } else { value }
    }

    /// Whether a read whose value the CPU drops can be left out. Sound drivers make many of the APU's write-only registers.
    #[inline(always)]
    pub(super) fn ignores_dummy_read(&self, address: u16) -> bool {
        self.is_memory(address) || (IO_PAGE.start..APU_STATUS).contains(&address)
    }

    /// Gives `None`, and changes nothing, if the engine must make this read.
    #[inline(always)]
    pub(super) fn read(&mut self, address: u16, cycle: Cycles) -> Option<u8> {
        if self.is_memory(address) {
            return Some(self.peek(address));
        }
        if address::is_ppu_status(address) && cycle < self.status_limit {
            self.last_status_read = Some(cycle);
            return Some(self.status);
        }
        let (value, ports_read) = read_pad(self.input, address)?;
        self.ports_read |= ports_read;
        self.has_changed = true;
        Some(value)
    }

    /// Whether that address is RAM, or else takes no notice of a write.
    #[inline(always)]
    pub(super) fn is_plainly_writable(&self, address: u16) -> bool {
        address < RAM_END || self.board.has_plain_work_ram && WORK_RAM.contains(&address)
    }

    /// Writes to an address that [`Self::is_plainly_writable`].
    #[inline(always)]
    pub(super) fn write(&mut self, address: u16, value: u8, cycle: Cycles) {
        self.note_write(cycle);
        if address < RAM_END {
            self.has_changed |= std::mem::replace(&mut self.ram[usize::from(address) % RAM_LEN], value) != value;
        } else {
            self.has_changed |= self.cartridge.prg_peek(address) != value;
            self.cartridge.prg_write(address, value);
        }
    }

    #[inline(always)]
    pub(super) fn strobe_pads(&mut self, value: u8, cycle: Cycles) {
        self.note_write(cycle);
        self.input.write(value);
        // A write shifts no bit out, so the port counts as read only if the strobe is now on.
        self.ports_read |= ports_read(self.input, [u8::MAX; 2], FIRST_PAD_PORT);
        self.has_changed = true;
    }

    #[inline(always)]
    pub(super) fn note_write(&mut self, cycle: Cycles) {
        if self.clock.is_noting_writes() {
            self.clock.note_write(self.first_cycle.wrapping_add(cycle));
            // A loop's skipped turns would have writes that were never noted.
            self.has_changed = true;
        }
    }
}

/// A pad has no clock of its own, so it doesn't matter on which cycle it is read. Returns the byte and the ports read.
#[inline(never)]
fn read_pad(input: &mut Input, address: u16) -> Option<(u8, u8)> {
    let port = match address {
        FIRST_PAD_PORT => Player::One,
        SECOND_PAD_PORT if has_only_second_pad(input) => Player::Two,
        _ => return None,
    };
    let shifted = bits_shifted(input);
    let value = input.read_port(port) | PAD_PORT_OPEN_BUS;
    Some((value, ports_read(input, shifted, address)))
}
