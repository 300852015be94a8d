//! Mappers whose registers the engine decodes or applies differently from the real chip or from one of its variants.

use std::ops::Range;

use tetanes_core::{
    bus::Bus,
    mapper::{Mapper, Mmc1Revision, Mmc3Revision, m019_namco163::Board as NamcoChip},
    memory::{Memory, PAGE_SIZE, Src},
    ppu::{Mirroring, addr::NAMETABLE_START},
};

use super::eeprom;
use crate::{
    address::{IO_PAGE, MMC3_MIRRORING, MMC3_REGISTER_BITS, PRG_ROM_START, WORK_RAM},
    board::{Board, NROM_368_LEN, PRG_BANK},
};

const MMC1_RESET: u8 = 0x80;
/// Bandai's two chips, by their submappers. The first has its registers at $6000, and the second at $8000.
const BANDAI_FCG: u8 = 4;
const BANDAI_LZ93D50: u8 = 5;
const BANDAI_EEPROM_REGISTER: u16 = 0xD;
/// NROM-368 leaves out the ROM's first 2 KiB, which the APU's registers are in the way of.
const NROM_368_START: u16 = 0x4800;
const NAMCO_108_REGISTERS: Range<u16> = 0x8000..0xA000;
/// In every write to the ROM of mapper 154.
const NAMCO_3453_SECOND_NAMETABLE: u8 = 0x40;
/// In each of the first two CHR registers of mapper 95.
const NAMCO_3425_NAMETABLE_BIT: u8 = 5;

/// Sets up the variants of a chip that the engine doesn't take from the header.
pub(crate) fn fit_chips(board: Board, mapper: &mut Mapper) {
    match (mapper, board.mapper, board.submapper) {
        (Mapper::Sxrom(sxrom), 1, 3) => sxrom.mmc1.revision = Mmc1Revision::A,
        (Mapper::Sxrom(sxrom), 1, 7) => sxrom.mmc1.mirroring = board.wired_mirroring(),
        // The MMC6 counts lines as the MMC3A does.
        (Mapper::Txrom(txrom), 4, 1 | 4) => txrom.mmc3.revision = Mmc3Revision::A,
        // Until its first write, the engine gives it the header's mirroring, which the board doesn't have.
        (Mapper::Axrom(axrom), ..) if axrom.mirroring != Mirroring::SingleScreenB => {
            axrom.mirroring = Mirroring::SingleScreenA;
        }
        // With a plain header, it may be one of mapper 210's chips, and the engine guesses from the game's writes.
        (Mapper::Namco163(namco), 19, _) if board.work_ram.is_some() => namco.auto_detect_board = false,
        // An EEPROM at rest leaves the data line high. The Datach's two share that line.
        (Mapper::BandaiFCG(bandai), ..) => {
            for chip in bandai.standard_eeprom.iter_mut().chain(&mut bandai.extra_eeprom) {
                chip.output = 1;
            }
        }
        (Mapper::Nina001(nina), ..) => nina.mirroring = board.wired_mirroring(),
        _ => {}
    }
}

/// Whether the mapper takes notice of a write there.
pub(super) fn is_decoded(board: Board, address: u16) -> bool {
    match (board.engine_mapper(), board.submapper) {
        // Its mirroring is soldered.
        (4, 2) => address & MMC3_REGISTER_BITS != MMC3_MIRRORING,
        (16, BANDAI_FCG) => address < PRG_ROM_START,
        (16, BANDAI_LZ93D50) | (153 | 157 | 159, _) => address >= PRG_ROM_START,
        // Namco's 108 and its relatives.
        (76 | 88 | 95 | 154 | 206, _) => NAMCO_108_REGISTERS.contains(&address),
        _ => true,
    }
}

pub(super) fn before_write(board: Board, mapper: &mut Mapper, address: u16, value: u8) {
    match mapper {
        // The two chips load their counters differently, and only the address tells which one this game expects.
        Mapper::BandaiFCG(bandai) if (board.mapper, board.submapper) == (16, 0) => {
            bandai.submapper_num = if address < PRG_ROM_START { BANDAI_FCG } else { BANDAI_LZ93D50 };
        }
        // The MMC1 ignores a data bit on the cycle after another write, but never a reset. Shinsenden relies on that.
        Mapper::Sxrom(sxrom) if address >= PRG_ROM_START && value & MMC1_RESET != 0 => {
            sxrom.mmc1.write_just_occurred = 0
        }
        _ => {}
    }
}

pub(super) fn after_write(board: Board, bus: &mut Bus, address: u16, value: u8) {
    let mirroring = match &mut bus.mapper {
        Mapper::BandaiFCG(_) if address >= PRG_ROM_START && address & 0xF == BANDAI_EEPROM_REGISTER => {
            return eeprom::write(bus, value);
        }
        Mapper::Vrc24(vrc) if is_vrc2_latch(board, address) && bus.memory.prg_offset(address).is_none() => {
            vrc.latch = value & 1 == 1;
            return;
        }
        Mapper::Sxrom(sxrom) if (board.mapper, board.submapper) == (1, 7) => {
            sxrom.mmc1.mirroring = board.wired_mirroring();
            sxrom.mmc1.mirroring
        }
        Mapper::Namco163(namco) if namco.board == NamcoChip::Namco340 && (0xE000..0xE800).contains(&address) => {
            use Mirroring::{Horizontal, SingleScreenA, SingleScreenB, Vertical};
            namco.mirroring = [SingleScreenA, Vertical, SingleScreenB, Horizontal][usize::from(value >> 6)];
            namco.mirroring
        }
        Mapper::Txrom(txrom) if board.mapper == 154 && address >= PRG_ROM_START => {
            let is_second = value & NAMCO_3453_SECOND_NAMETABLE != 0;
            txrom.mirroring = if is_second { Mirroring::SingleScreenB } else { Mirroring::SingleScreenA };
            txrom.mirroring
        }
        _ => return,
    };
    bus.memory.set_mirroring(mirroring);
}

/// A VRC2 with no RAM keeps one bit at $6000-$6FFF, which games check. Submapper 0 may be that chip or a VRC4.
pub(super) fn is_vrc2_latch(board: Board, address: u16) -> bool {
    let may_be_vrc2 = matches!((board.mapper, board.submapper), (22, _) | (23 | 25, 0 | 3));
    may_be_vrc2 && address & 0xF000 == WORK_RAM.start
}

/// Corrects the banks of ROM and the nametables.
pub(super) fn map_rom(board: Board, mapper: &Mapper, memory: &mut Memory) {
    match (mapper, board.mapper, board.submapper) {
        (Mapper::Nrom(_), ..) if memory.region_ref(Src::PrgRom).len() == NROM_368_LEN => {
            for page in (NROM_368_START..=u16::MAX).step_by(PAGE_SIZE) {
                memory.map_prg(page, PAGE_SIZE, i32::from(page - IO_PAGE.start) / PAGE_SIZE as i32, Src::PrgRom);
            }
        }
        // Its 32 KiB of ROM are wired straight to the CPU.
        (_, 206, 1) => memory.map_prg(PRG_ROM_START, 2 * PRG_BANK, 0, Src::PrgRom),
        // Each of two registers chooses for two nametables, which repeat from $3000.
        (Mapper::Txrom(txrom), 95, _) => {
            for nametable in 0..8 {
                let bank = txrom.bank_register(nametable / 2 % 2) >> NAMCO_3425_NAMETABLE_BIT & 1;
                memory.map_chr(NAMETABLE_START + (nametable * PAGE_SIZE) as u16, PAGE_SIZE, bank.into(), Src::CiRam);
            }
        }
        _ => {}
    }
}
