//! What real boards do and the engine doesn't. `docs/boards.md` lists it all.
//!
//! The engine stays as it is. A mend changes a write on its way to the mapper, corrects the mapper's registers or the
//! engine's page tables after it, or replaces the byte that a read gave. Under emulation revision 1 there are none.

mod eeprom;
pub(crate) mod mmc3_irq;
mod ram;
mod registers;

use tetanes_core::{
    bus::Bus,
    mapper::{Mapper, MapperOps},
};

use self::ram::{RamWiring, WINDOW_LEN};
pub(crate) use self::registers::fit_chips;
use crate::{
    address::{CARTRIDGE_START, IO_PAGE, PRG_ROM_START, WORK_RAM},
    board::Board,
};

/// A write here takes its cycle and leaves its byte on the bus, but no chip decodes it.
const NOWHERE: u16 = 0x4018;
/// The bits of $6000-$7FFF that Bandai's boards drive: the EEPROM's data and the barcode reader's.
const BANDAI_DRIVEN_BITS: u8 = 0x18;

/// The mends for one board.
pub(crate) struct Mends {
    board: Board,
    is_on: bool,
    ram: RamWiring,
    /// The last byte that the game wrote to a register that protects the cartridge's RAM, where the engine has no such
    /// register. It is the only state that the mends add.
    pub(crate) ram_protection: Option<u8>,
    /// From here to $FFFF, no read needs a mend. It follows the banks.
    first_plain_address: u16,
}

impl Mends {
    /// Call [`Self::rebuild_banks`] before the next instruction.
    pub(crate) fn new(board: Board, bus: &Bus, emulation_revision: u16) -> Self {
        let ram = RamWiring::new(board, &bus.memory);
        Self { board, is_on: emulation_revision > 1, ram, ram_protection: None, first_plain_address: WORK_RAM.start }
    }

    pub(crate) fn first_plain_address(&self) -> u16 {
        self.first_plain_address
    }

    /// Maps every bank afresh from the mapper's registers.
    pub(crate) fn rebuild_banks(&mut self, bus: &mut Bus) {
        // The engine leaves alone what it would never map.
        bus.memory.unmap_prg(IO_PAGE.start, (PRG_ROM_START - IO_PAGE.start).into());
        bus.rebuild_mapper_state();
        self.map_banks(bus);
    }

    /// Corrects the banks that the engine has just mapped.
    pub(crate) fn map_banks(&mut self, bus: &mut Bus) {
        if !self.is_on {
            return;
        }
        self.ram.map(&bus.mapper, self.ram_protection, &mut bus.memory);
        registers::map_rom(self.board, &bus.mapper, &mut bus.memory);
        // A window that is mapped only in part always lacks its end.
        let has_gap_below = |start: &u16| bus.memory.prg_offset(start - 1).is_none();
        let starts = [3, 2, 1, 0].map(|window| PRG_ROM_START + window * WINDOW_LEN);
        let first_mapped = starts.into_iter().find(has_gap_below).unwrap_or(WORK_RAM.start);
        let has_latch_in_the_way = matches!(bus.mapper, Mapper::Vrc24(_)) && answers_reads(bus);
        self.first_plain_address = if has_latch_in_the_way { PRG_ROM_START } else { first_mapped };
    }

    /// Runs a CPU cycle that reads.
    #[inline]
    pub(crate) fn read(&self, bus: &mut Bus, address: u16) -> u8 {
        let last_on_bus = bus.open_bus;
        let value = bus.read(address);
        if !(CARTRIDGE_START..self.first_plain_address).contains(&address) || !self.is_on {
            return value;
        }
        if let Some(mended) = self.mend_read(bus, address, value, last_on_bus) {
            bus.open_bus = bus.patches.read(address, mended);
        }
        bus.open_bus
    }

    /// What a read gives, if not the engine's `value`. A data line that nothing drives keeps its last level: it is *open bus*.
    #[cold]
    fn mend_read(&self, bus: &Bus, address: u16, value: u8, last_on_bus: u8) -> Option<u8> {
        let is_mapped = bus.memory.prg_offset(address).is_some();
        let is_answered = answers_reads(bus) && bus.mapper.prg_peek(address).is_some();
        match &bus.mapper {
            Mapper::Vrc24(_) if is_mapped => Some(bus.memory.prg_peek(address)),
            _ if is_mapped => None,
            Mapper::Vrc24(vrc) if registers::is_vrc2_latch(self.board, address) => {
                Some(last_on_bus & !1 | u8::from(vrc.latch))
            }
            Mapper::Txrom(_) if self.board.is_mmc6() => {
                Some(ram::read_mmc6(address, self.ram_protection, &bus.memory).unwrap_or(last_on_bus))
            }
            Mapper::BandaiFCG(_) if is_answered => Some(last_on_bus & !BANDAI_DRIVEN_BITS | value & BANDAI_DRIVEN_BITS),
            // The engine lets a game read back registers that the MMC5 only takes writes to.
            Mapper::Exrom(_) if (0x5100..=0x5203).contains(&address) => Some(last_on_bus),
            // Mapper 210's chips lack the Namco 163's sound and counter.
            Mapper::Namco163(_) if self.board.mapper == 210 && self.board.submapper != 0 => Some(last_on_bus),
            _ if is_answered => None,
            _ => Some(last_on_bus),
        }
    }

    /// The byte that the mapper sees when the CPU writes `value`.
    pub(crate) fn value_written(&self, bus: &Bus, address: u16, value: u8) -> u8 {
        // The ROM drives the bus too, and a 0 wins.
        let is_conflict = self.is_on && address >= PRG_ROM_START && self.board.has_bus_conflicts();
        if is_conflict { value & bus.memory.prg_peek(address) } else { value }
    }

    /// Runs a CPU cycle that writes.
    pub(crate) fn write(&mut self, bus: &mut Bus, address: u16, value: u8) {
        if address < CARTRIDGE_START || !self.is_on {
            return bus.write(address, value);
        }
        let value = self.value_written(bus, address, value);
        if registers::is_decoded(self.board, address) {
            registers::before_write(self.board, &mut bus.mapper, address, value);
            bus.write(address, value);
        } else {
            bus.write(NOWHERE, value);
            bus.memory.prg_write(address, value);
        }
        registers::after_write(self.board, bus, address, value);
        ram::after_write(self.board, &mut self.ram_protection, bus, address, value);
        self.map_banks(bus);
    }
}

/// Whether the engine asks the mapper about a read before it looks in its page table.
fn answers_reads(bus: &Bus) -> bool {
    bus.mapper_ops.contains(MapperOps::SERVES_PRG_READS)
}
