//! Reads iNES and NES 2.0 headers as they are found in collections, junk and all.

use crate::board::{Board, CHR_BANK, MAX_RAM_SHIFT, PRG_BANK, Region};

pub(crate) const LEN: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Nes2,
    Ines,
    /// A signature has overwritten byte 7, and with it the mapper number's upper half.
    Overwritten,
}

pub(crate) struct Header {
    pub(crate) format: Format,
    pub(crate) board: Board,
    pub(crate) has_trainer: bool,
    pub(crate) prg_len: u64,
    pub(crate) chr_len: u64,
}

impl Header {
    pub(crate) fn parse(bytes: &[u8; LEN]) -> Self {
        let mut header = Self {
            format: format(bytes),
            board: Board {
                mapper: u16::from(bytes[6] >> 4),
                submapper: 0,
                vertical_mirroring: bytes[6] & 1 != 0,
                battery: bytes[6] & 2 != 0,
                four_screen: bytes[6] & 8 != 0,
                prg_ram_shift: 0,
                chr_ram_shift: 0,
                region: Region::Ntsc,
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
        if header.format == Format::Nes2 {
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
