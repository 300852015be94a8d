//! Maps the cartridge's RAM as its board is wired: with its real size, its banks and its protection.

use tetanes_core::{
    bus::Bus,
    mapper::{Exrom, Mapper, Mmc1, m005_exrom::PrgMode, m019_namco163::Board as NamcoChip},
    memory::{Memory, PAGE_SIZE, Src},
};

use crate::{
    address::{MMC3_RAM_PROTECT, MMC3_REGISTER_BITS, PRG_ROM_START, WORK_RAM},
    board::{Board, RAM_BANK},
    work_ram::{self, MMC6_RAM},
};

/// The largest stretch of addresses that a board maps to RAM as one.
pub(super) const WINDOW_LEN: u16 = RAM_BANK as u16;

const MMC3_RAM_ENABLED: u8 = 0x80;
const MMC3_RAM_READ_ONLY: u8 = 0x40;

/// The MMC6 has 1 KiB of its own, which repeats from here to $7FFF.
const MMC6_RAM_START: u16 = 0x7000;
/// In its bank select register. While this is clear, the protection register is held at 0.
const MMC6_RAM_ENABLED: u8 = 0x20;
/// In its protection register, for the first half of its RAM. The second half's bits are the next two.
const MMC6_READABLE: u8 = 0x20;
const MMC6_WRITABLE: u8 = 0x10;

const MMC5_ROM_SELECTED: usize = 0x80;
const MMC5_RAM_UNLOCKED: [u8; 2] = [2, 1];

const NAMCO_163_RAM_PROTECT: u16 = 0xF800;
/// The upper half of that register must be this for any write to count. Each lower bit protects a quarter of the RAM.
const NAMCO_163_RAM_UNLOCKED: u8 = 0x40;

/// What one window of addresses shows.
#[derive(Clone, Copy)]
enum Window {
    OpenBus,
    Ram { bank: usize, is_writable: bool },
}

const FIRST_BANK: Window = Window::Ram { bank: 0, is_writable: true };

pub(super) struct RamWiring {
    board: Board,
    /// The RAM's real size. The engine may have set more aside.
    len: usize,
    /// Where the engine keeps it, as an offset of the kind that its page table holds.
    start: usize,
    has_chr_rom: bool,
}

impl RamWiring {
    pub(super) fn new(board: Board, memory: &Memory) -> Self {
        let start = memory.len() - memory.ram().len();
        let has_chr_rom = start > PAGE_SIZE + memory.region_ref(Src::PrgRom).len();
        Self { board, len: work_ram::len(board, memory), start, has_chr_rom }
    }

    pub(super) fn map(&self, mapper: &Mapper, protection: Option<u8>, memory: &mut Memory) {
        let window = match mapper {
            Mapper::Exrom(mmc5) => return self.map_mmc5(mmc5, memory),
            Mapper::Txrom(_) if self.board.is_mmc6() => return self.map_mmc6(memory),
            // Their RAM is inside the mapper.
            Mapper::TaitoX1005(_) | Mapper::TaitoX1017(_) => return,
            Mapper::Sxrom(board) => self.mmc1_window(&board.mmc1),
            Mapper::NesEvent(board) => self.mmc1_window(&board.mmc1),
            Mapper::Txrom(_) => mmc3_window(protection),
            // The engine follows the registers that switch these boards' RAM, so only its size may be wrong.
            Mapper::BandaiFCG(_)
            | Mapper::JalecoSs88006(_)
            | Mapper::Namco163(_)
            | Mapper::Vrc6(_)
            | Mapper::Vrc7(_)
            | Mapper::Sunsoft4(_)
            | Mapper::SunsoftFme7(_)
            | Mapper::Fk23C(_) => match memory.prg_offset(WORK_RAM.start).and_then(|at| at.checked_sub(self.start)) {
                Some(at) => Window::Ram { bank: at / RAM_BANK, is_writable: memory.prg_writable(WORK_RAM.start) },
                None => return,
            },
            _ => FIRST_BANK,
        };
        self.show(window, WORK_RAM.start, memory);
        if let (Mapper::Namco163(namco), Some(protection), 1..) = (mapper, protection, self.len)
            && namco.board == NamcoChip::Namco163
        {
            protect_namco_163(protection, memory);
        }
    }

    /// The RAM repeats across a window or a bank that is beyond its size.
    fn show(&self, window: Window, first_address: u16, memory: &mut Memory) {
        // This runs after every write to the mapper. A window is mapped as a whole, so its last page tells if it is right.
        let last_page = first_address + WINDOW_LEN - PAGE_SIZE as u16;
        let (Window::Ram { bank, is_writable }, 1..) = (window, self.len) else {
            if memory.prg_offset(last_page).is_some() {
                memory.unmap_prg(first_address, RAM_BANK);
            }
            return;
        };
        let offset_of = |address: u16| (bank * RAM_BANK + usize::from(address - first_address)) % self.len;
        let is_right = memory.prg_offset(last_page) == Some(self.start + offset_of(last_page))
            && memory.prg_writable(last_page) == is_writable;
        if !is_right {
            for page in (first_address..=last_page).step_by(PAGE_SIZE) {
                memory.map_prg(page, PAGE_SIZE, (offset_of(page) / PAGE_SIZE) as i32, Src::PrgRam);
            }
            memory.set_prg_writable(first_address, RAM_BANK, is_writable);
        }
    }

    /// Boards with more than one bank choose it by those lines of the first CHR register that their CHR has no use for.
    fn mmc1_window(&self, mmc1: &Mmc1) -> Window {
        let bank = match self.len / RAM_BANK {
            0 | 1 => 0,
            // SZROM.
            2 if self.has_chr_rom => mmc1.chr0 >> 4 & 1,
            // SOROM.
            2 => mmc1.chr0 >> 3 & 1,
            // SXROM.
            _ => mmc1.chr0 >> 2 & 3,
        };
        if mmc1.prg_ram_enabled() { Window::Ram { bank: bank.into(), is_writable: true } } else { Window::OpenBus }
    }

    fn map_mmc5(&self, mmc5: &Exrom, memory: &mut Memory) {
        let [at_6000, at_8000, at_a000, at_c000, _] = mmc5.regs.prg_banks;
        let at_6000 = at_6000 & !MMC5_ROM_SELECTED;
        let banks: &[usize] = match mmc5.regs.prg_mode {
            PrgMode::Bank32k => &[at_6000],
            PrgMode::Bank16k => &[at_6000, at_a000 & !1, at_a000 | 1],
            PrgMode::Bank16_8k => &[at_6000, at_a000 & !1, at_a000 | 1, at_c000],
            PrgMode::Bank8k => &[at_6000, at_8000, at_a000, at_c000],
        };
        let is_writable = mmc5.regs.prg_ram_protect == MMC5_RAM_UNLOCKED;
        for (window, &number) in (0..).zip(banks).filter(|&(_, number)| number & MMC5_ROM_SELECTED == 0) {
            let bank = work_ram::mmc5_bank(number, self.len);
            let shown = bank.map_or(Window::OpenBus, |bank| Window::Ram { bank, is_writable });
            self.show(shown, WORK_RAM.start + window * WINDOW_LEN, memory);
        }
    }

    /// Its protection is finer than a page, so its RAM is left to [`read_mmc6`] and [`after_write`].
    fn map_mmc6(&self, memory: &mut Memory) {
        let first_address = if self.board.is_mmc6_with_more_ram() { MMC6_RAM_START } else { WORK_RAM.start };
        memory.unmap_prg(first_address, (WORK_RAM.end - first_address).into());
    }
}

/// The RAM is on until the game first writes to the register.
fn mmc3_window(protection: Option<u8>) -> Window {
    match protection {
        None => FIRST_BANK,
        // Only a game for the MMC6 sets these, and its header may not name that chip. It would lose its save.
        Some(bits) if bits & (MMC6_READABLE | MMC6_WRITABLE) != 0 => FIRST_BANK,
        Some(bits) if bits & MMC3_RAM_ENABLED == 0 => Window::OpenBus,
        Some(bits) => Window::Ram { bank: 0, is_writable: bits & MMC3_RAM_READ_ONLY == 0 },
    }
}

fn protect_namco_163(protection: u8, memory: &mut Memory) {
    for quarter in 0..4 {
        let is_writable = protection & (0xF0 | 1 << quarter) == NAMCO_163_RAM_UNLOCKED;
        memory.set_prg_writable(WORK_RAM.start + quarter * WINDOW_LEN / 4, RAM_BANK / 4, is_writable);
    }
}

/// That address's offset in the MMC6's RAM, and the protection of its half in the first half's bits.
fn mmc6_cell(address: u16, protection: Option<u8>) -> Option<(usize, u8)> {
    let offset = address.checked_sub(MMC6_RAM_START).filter(|_| WORK_RAM.contains(&address))?;
    let offset = usize::from(offset) % MMC6_RAM.len();
    let shift = if offset < MMC6_RAM.len() / 2 { 0 } else { 2 };
    Some((offset, protection.unwrap_or(0) >> shift))
}

/// `None` is open bus. While only one half is readable, the other reads as 0.
pub(super) fn read_mmc6(address: u16, protection: Option<u8>, memory: &Memory) -> Option<u8> {
    let (offset, bits) = mmc6_cell(address, protection)?;
    if bits & MMC6_READABLE != 0 {
        return Some(memory.region_peek(Src::PrgRam, MMC6_RAM.start + offset));
    }
    (protection? & (MMC6_READABLE | MMC6_READABLE << 2) != 0).then_some(0)
}

/// Follows the registers that protect RAM, and stores to the MMC6's.
pub(super) fn after_write(board: Board, protection: &mut Option<u8>, bus: &mut Bus, address: u16, value: u8) {
    let is_mmc3_register = address & MMC3_REGISTER_BITS == MMC3_RAM_PROTECT;
    match &bus.mapper {
        Mapper::Txrom(mmc6) if board.is_mmc6() && address >= PRG_ROM_START => {
            if mmc6.mmc3.bank_select & MMC6_RAM_ENABLED == 0 {
                *protection = None;
            } else if is_mmc3_register {
                *protection = Some(value);
            }
        }
        Mapper::Txrom(_) if board.is_mmc6() => {
            if let Some((offset, bits)) = mmc6_cell(address, *protection)
                && bits & MMC6_READABLE != 0
                && bits & MMC6_WRITABLE != 0
            {
                bus.memory.region_write(Src::PrgRam, MMC6_RAM.start + offset, value);
                // Nestopia looks for the save at the start of the file, so that has a copy.
                if !board.is_mmc6_with_more_ram() {
                    bus.memory.region_write(Src::PrgRam, offset, value);
                }
            }
        }
        Mapper::Txrom(_) if is_mmc3_register && matches!(board.mapper, 4 | 118 | 119) => *protection = Some(value),
        Mapper::Namco163(_) if address >= NAMCO_163_RAM_PROTECT => *protection = Some(value),
        _ => {}
    }
}
