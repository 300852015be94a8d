//! Reads iNES and NES 2.0 headers as they are found in collections, junk and all.

use crate::{
    board::{Board, CHR_BANK, MAX_RAM_SHIFT, PRG_BANK, RAM_BANK, Region, WorkRam},
    flash,
};

pub(crate) const LEN: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Nes2,
    Ines,
    /// A signature has overwritten byte 7, and with it the mapper number's upper half.
    Overwritten,
}

/// What a game was made to run on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum System {
    /// Or the PlayChoice-10, which runs the same games.
    Nes,
    /// The Vs. System.
    VsArcade,
    /// A later console with more colours, sound channels or instructions.
    Famiclone,
}

pub(crate) struct Header {
    pub(crate) format: Format,
    pub(crate) system: System,
    pub(crate) board: Board,
    pub(crate) has_trainer: bool,
    pub(crate) prg_len: u64,
    pub(crate) chr_len: u64,
}

impl Header {
    pub(crate) fn parse(bytes: &[u8; LEN]) -> Self {
        let mut header = Self {
            format: format(bytes),
            system: System::Nes,
            board: Board {
                mapper: u16::from(bytes[6] >> 4),
                submapper: 0,
                vertical_mirroring: bytes[6] & 1 != 0,
                battery: bytes[6] & 2 != 0,
                four_screen: bytes[6] & 8 != 0,
                prg_ram_shift: 0,
                chr_ram_shift: 0,
                region: Region::Ntsc,
                work_ram: None,
            },
            has_trainer: bytes[6] & 4 != 0,
            prg_len: rom_len(bytes[4], 0, PRG_BANK),
            chr_len: rom_len(bytes[5], 0, CHR_BANK),
        };
        let board = &mut header.board;
        if header.format != Format::Overwritten {
            board.mapper |= u16::from(bytes[7] & 0xF0);
        }
        if header.format == Format::Ines && bytes[9] == 1 {
            board.region = Region::Pal;
        }
        // A signature in the last bytes may have begun before them.
        if header.format == Format::Ines && bytes[11..] == [0; 5] {
            board.work_ram = ines_work_ram(bytes[8], board);
            board.prg_ram_shift = board.work_ram.map_or(0, |ram| ram_shift((ram.total_len() / 64).ilog2() as u8));
        }
        header.system = match (header.format, bytes[7] & 3, bytes[13] & 0x0F) {
            (Format::Ines | Format::Nes2, 1, _) | (Format::Nes2, 3, 1) => System::VsArcade,
            (Format::Nes2, 3, 3..) => System::Famiclone,
            _ => System::Nes,
        };
        if header.format == Format::Nes2 {
            let [plain_len, battery_len] =
                [bytes[10] & 0x0F, bytes[10] >> 4].map(|shift| if shift == 0 { 0 } else { 64 << shift });
            board.work_ram = Some(WorkRam { plain_len, battery_len });
            board.battery |= battery_len > 0 && board.mapper != flash::MAPPER;
            board.mapper |= u16::from(bytes[8] & 0x0F) << 8;
            board.submapper = bytes[8] >> 4;
            board.prg_ram_shift = ram_shift(bytes[10]);
            board.chr_ram_shift = ram_shift(bytes[11]);
            board.region = match bytes[12] {
                1 => Region::Pal,
                3 => Region::Dendy,
                _ => Region::Ntsc,
            };
            header.prg_len = rom_len(bytes[4], bytes[9] & 0x0F, PRG_BANK);
            header.chr_len = rom_len(bytes[5], bytes[9] >> 4, CHR_BANK);
        }
        header
    }
}

fn format(bytes: &[u8; LEN]) -> Format {
    let printable = |byte: &u8| (b' '..=b'~').contains(byte);
    // '@' and ' ' are far more often the real upper halves of mappers 64-79 and 32-47.
    let starts_text = bytes[7].is_ascii_graphic() && bytes[7] != b'@' && bytes[8..10].iter().all(printable);
    match bytes[7] & 0x0C {
        _ if starts_text => Format::Overwritten,
        0x00 => Format::Ines,
        0x08 => Format::Nes2,
        _ => Format::Overwritten,
    }
}

fn rom_len(low: u8, high: u8, bank: usize) -> u64 {
    if high == 0x0F {
        (1u64 << (low >> 2)).saturating_mul(u64::from(low & 3) * 2 + 1)
    } else {
        u64::from(u16::from_le_bytes([low, high])) * bank as u64
    }
}

/// An iNES header may count banks of RAM. Most have 0 there, whatever their board has.
fn ines_work_ram(banks: u8, board: &Board) -> Option<WorkRam> {
    let len = u32::from(banks) * RAM_BANK as u32;
    match (board.mapper, banks) {
        (1, 2) if board.battery => Some(WorkRam::SOROM),
        // Its games all run with the most that it can address, and not with a wrong guess.
        (5, _) => None,
        (_, 1 | 2 | 4) if board.battery => Some(WorkRam { plain_len: 0, battery_len: len }),
        (_, 1 | 2 | 4) => Some(WorkRam { plain_len: len, battery_len: 0 }),
        _ => None,
    }
}

/// One size for plain and battery-backed RAM together. The engine has at least 8 KiB, which 0 stands for.
fn ram_shift(byte: u8) -> u8 {
    let (plain, backed) = (byte & 0x0F, byte >> 4);
    let both = plain.max(backed) + u8::from(plain == backed);
    if both <= 7 { 0 } else { both.min(MAX_RAM_SHIFT) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mapper_66_with(at: usize, text: &[u8]) -> Header {
        let mut bytes = *b"NES\x1a\x02\x01\x20\x40\0\0\0\0\0\0\0\0";
        bytes[at..at + text.len()].copy_from_slice(text);
        Header::parse(&bytes)
    }

    #[test]
    fn a_signature_after_byte_seven_keeps_the_whole_mapper_number() {
        for (at, text) in [(12, "Ni03"), (8, "ripped!!"), (9, "aster")] {
            let header = mapper_66_with(at, text.as_bytes());
            assert_eq!((header.board.mapper, header.board.region), (66, Region::Ntsc), "{text}");
        }
    }

    #[test]
    fn a_signature_over_byte_seven_is_never_read_as_a_mapper_or_as_nes2() {
        for text in ["DiskDude!", "demiforce", "aster", "hacked by", "Pirate", "(c) 1997"] {
            let header = mapper_66_with(7, text.as_bytes());
            assert_eq!((header.format, header.board.mapper), (Format::Overwritten, 2), "{text}");
        }
    }
}
