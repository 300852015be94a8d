//! Mapper 30's flash chip, which holds both the game's program and its save.
//!
//! It has up to 512 KiB and seldom changes, so snapshots share one copy until it does. A state file has only the sectors
//! that differ from the ROM, so that it never carries the game.

use std::sync::Arc;

use tetanes_core::mapper::{Mapper, m030_unrom512::FlashState};
use xxhash_rust::xxh3::xxh3_64;

pub(crate) const MAPPER: u16 = 30;
pub(crate) const SECTOR_LEN: usize = 0x1000;
/// A sector's number in two bytes, then its content.
const RECORD_LEN: usize = 2 + SECTOR_LEN;

/// What the chip held at one time.
pub(crate) struct Flash {
    pub(crate) content: Box<[u8]>,
    /// A record of each sector that differs from the ROM, in order.
    pub(crate) changes: Box<[u8]>,
    pub(crate) hash_of_changes: u64,
}

impl Flash {
    pub(crate) fn new(content: &[u8], rom: &[u8]) -> Arc<Self> {
        let mut changes = Vec::new();
        for (number, (sector, original)) in (0u16..).zip(content.chunks(SECTOR_LEN).zip(rom.chunks(SECTOR_LEN))) {
            if sector != original {
                changes.extend_from_slice(&number.to_le_bytes());
                changes.extend_from_slice(sector);
            }
        }
        Arc::new(Self { content: content.into(), hash_of_changes: xxh3_64(&changes), changes: changes.into() })
    }

    /// The ROM with those changes, unless they are cut short or name a sector that it lacks.
    pub(crate) fn with_changes(rom: &[u8], changes: &[u8]) -> Option<Arc<Self>> {
        let (records, []) = changes.as_chunks::<RECORD_LEN>() else { return None };
        let mut content = rom.to_vec();
        for [low, high, sector @ ..] in records {
            let start = usize::from(u16::from_le_bytes([*low, *high])) * SECTOR_LEN;
            content.get_mut(start..start + SECTOR_LEN)?.copy_from_slice(sector);
        }
        Some(Self::new(&content, rom))
    }

    /// The length of [`Self::changes`] if every sector has changed.
    pub(crate) fn max_changes_len(&self) -> usize {
        self.content.len() / SECTOR_LEN * RECORD_LEN
    }
}

/// Whether the battery flag means flash on a board with that much CHR ROM. No real one has both, and the engine would panic.
pub(crate) fn can_save(chr_rom_len: usize) -> bool {
    chr_rom_len == 0
}

/// A command is at least three writes and an instruction makes at most two. So before the instruction that changes the
/// chip's content, this is true.
pub(crate) fn is_taking_command(mapper: &Mapper) -> bool {
    matches!(mapper, Mapper::Unrom512(board) if board.flash != FlashState::Read)
}

/// Whether reads give the chip's model number instead of its content.
pub(crate) fn is_showing_model(mapper: &Mapper) -> bool {
    matches!(mapper, Mapper::Unrom512(board) if board.flash == FlashState::SoftwareId)
}
