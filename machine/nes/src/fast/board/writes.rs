//! Which writes to a cartridge can't change what the PPU fetches, or when the mapper interrupts.

use tetanes_core::{
    bus::Bus,
    mapper::{Mapper, MapperOps, Txrom, m019_namco163::Board as NamcoChip},
    ppu::Mirroring,
};

use crate::address::{IO_PAGE, MMC3_RAM_PROTECT, MMC3_REGISTER_BITS, PRG_ROM_START};

/// The MMC1 takes a register's value one bit at a time, and acts on the fifth.
const MMC1_BITS_BEFORE_LAST: u8 = 4;
const MMC1_PRG_REGISTER: u16 = 0xE000;
const AXROM_SECOND_NAMETABLE: u8 = 0x10;
/// The bits of UNROM 512's latch that choose the CHR bank and the nametable.
const UNROM_512_PPU_BITS: u8 = 0xE0;
const NAMCO_163_SOUND_ADDRESS: u16 = 0xF800;

const MMC3_BANK_SELECT: u16 = 0x8000;
const MMC3_BANK_DATA: u16 = 0x8001;
const MMC3_SWAPS_PATTERN_TABLES: u8 = 0x80;
const MMC3_CHR_BANKS: usize = 6;

/// Whether the board has no register in $6000-$7FFF.
pub(super) fn has_plain_work_ram(mapper: &Mapper) -> bool {
    match mapper {
        Mapper::Txrom(board) => is_true_mmc3(board),
        // One kind of VRC2 has a latch there.
        Mapper::Vrc24(_) => !mapper.mapper_ops().contains(MapperOps::SERVES_PRG_READS),
        Mapper::Nrom(_)
        | Mapper::Sxrom(_)
        | Mapper::Uxrom(_)
        | Mapper::Cnrom(_)
        | Mapper::Exrom(_)
        | Mapper::Axrom(_)
        | Mapper::Pxrom(_)
        | Mapper::Fxrom(_)
        | Mapper::JalecoSs88006(_)
        | Mapper::Vrc6(_)
        | Mapper::Unrom512(_)
        | Mapper::Bnrom(_)
        | Mapper::Rambo1(_)
        | Mapper::Sunsoft4(_)
        | Mapper::SunsoftFme7(_)
        | Mapper::Vrc3(_)
        | Mapper::Vrc7(_)
        | Mapper::NesEvent(_) => true,
        _ => false,
    }
}

/// The engine also uses this type for Namco's simpler chips, which decode addresses differently.
fn is_true_mmc3(board: &Txrom) -> bool {
    matches!(board.mapper_num, 4 | 118 | 119)
}

/// Whether the PPU must be caught up before this write, which is not to one of its own registers.
pub(in crate::fast) fn ppu_notices_write(bus: &Bus, address: u16, value: u8) -> bool {
    if address < IO_PAGE.end {
        return false;
    }
    match &bus.mapper {
        Mapper::Nrom(_) | Mapper::Uxrom(_) | Mapper::Bnrom(_) | Mapper::UnromVariant(_) => false,
        Mapper::Sxrom(board) => board.mmc1.shift_count == MMC1_BITS_BEFORE_LAST && address < MMC1_PRG_REGISTER,
        Mapper::Axrom(board) => {
            let uses_second = value & AXROM_SECOND_NAMETABLE != 0;
            board.mirroring != if uses_second { Mirroring::SingleScreenB } else { Mirroring::SingleScreenA }
        }
        Mapper::Unrom512(board) => {
            // Some of these boards latch the value ANDed with the ROM's byte.
            let either = [value, value & bus.memory.prg_peek(address)];
            either.iter().any(|latch| (latch ^ board.latch) & UNROM_512_PPU_BITS != 0)
        }
        Mapper::Txrom(board) if is_true_mmc3(board) => {
            let mmc3 = &board.mmc3;
            let bank = usize::from(mmc3.bank_select % 8);
            match address & MMC3_REGISTER_BITS {
                MMC3_BANK_SELECT => (value ^ mmc3.bank_select) & MMC3_SWAPS_PATTERN_TABLES != 0,
                MMC3_BANK_DATA => bank < MMC3_CHR_BANKS && value != mmc3.bank_values[bank],
                MMC3_RAM_PROTECT => false,
                _ => true,
            }
        }
        // Until the engine has settled on this chip, any write may make it choose another.
        Mapper::Namco163(board) if board.board == NamcoChip::Namco163 => {
            (PRG_ROM_START..NAMCO_163_SOUND_ADDRESS).contains(&address)
        }
        _ => true,
    }
}
