//! What a cartridge is built from, apart from its ROM.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tetanes_core::{common::NesRegion, ppu::Mirroring};

pub(crate) const PRG_BANK: usize = 0x4000;
pub(crate) const CHR_BANK: usize = 0x2000;
/// An NROM with this much PRG has it from $4800 up.
pub(crate) const NROM_368_LEN: usize = 3 * PRG_BANK;
/// RAM sizes are `64 << shift` bytes. No supported board addresses more than 256 KiB.
pub(crate) const MAX_RAM_SHIFT: u8 = 12;
/// The RAM that fits at $6000-$7FFF.
pub(crate) const RAM_BANK: usize = 0x2000;

/// The television standard that a console is timed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Region {
    /// America and Japan.
    Ntsc,
    /// Europe and Australia.
    Pal,
    /// Famiclones: 50 Hz with NTSC's ratio of CPU to picture.
    Dendy,
}

impl Region {
    /// Frames a second.
    pub fn frame_rate(self) -> f64 {
        match self {
            Self::Ntsc => 60.098_814,
            Self::Pal | Self::Dendy => 50.006_979,
        }
    }

    /// The time from one frame to the next.
    pub fn frame_period(self) -> Duration {
        Duration::from_secs_f64(self.frame_rate().recip())
    }

    pub(crate) fn engine(self) -> NesRegion {
        match self {
            Self::Ntsc => NesRegion::Ntsc,
            Self::Pal => NesRegion::Pal,
            Self::Dendy => NesRegion::Dendy,
        }
    }
}

/// The sizes of a cartridge's RAM, as a header or the table of known games gives them, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct WorkRam {
    pub(crate) plain_len: u32,
    pub(crate) battery_len: u32,
}

impl WorkRam {
    pub(crate) const NONE: Self = Self { plain_len: 0, battery_len: 0 };
    /// Two chips, of which one has the battery.
    pub(crate) const SOROM: Self = Self { plain_len: RAM_BANK as u32, battery_len: RAM_BANK as u32 };

    pub(crate) fn total_len(self) -> usize {
        self.plain_len.saturating_add(self.battery_len) as usize
    }
}

/// Two copies of a game may disagree on all of this but the mapper, so it travels in every state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Board {
    pub(crate) mapper: u16,
    pub(crate) submapper: u8,
    pub(crate) vertical_mirroring: bool,
    pub(crate) four_screen: bool,
    pub(crate) battery: bool,
    /// How much RAM the engine sets aside, if more than its least.
    pub(crate) prg_ram_shift: u8,
    pub(crate) chr_ram_shift: u8,
    pub(crate) region: Region,
    /// How much RAM the board has, if anything says. It came with revision 2, so a state holds it apart from the rest.
    #[serde(skip)]
    pub(crate) work_ram: Option<WorkRam>,
}

impl Board {
    /// The engine's number for this board. Three of mapper 16's submappers have since been given numbers of their own.
    pub(crate) fn engine_mapper(&self) -> u16 {
        match (self.mapper, self.submapper) {
            (16, 1) => 159,
            (16, 2) => 157,
            (16, 3) => 153,
            (mapper, _) => mapper,
        }
    }

    pub(crate) fn is_mmc6(&self) -> bool {
        (self.mapper, self.submapper) == (4, 1)
    }

    /// No real board has RAM besides the MMC6's own, but a header may declare some.
    pub(crate) fn is_mmc6_with_more_ram(&self) -> bool {
        self.is_mmc6() && self.work_ram.is_some_and(|ram| ram.total_len() >= RAM_BANK)
    }

    /// Whether the ROM answers a write to the mapper. A board that may or may not is safer without.
    pub(crate) fn has_bus_conflicts(&self) -> bool {
        matches!((self.mapper, self.submapper), (2 | 3 | 7 | 34, 2))
    }

    /// For a board on which the mapper has no say in it.
    pub(crate) fn wired_mirroring(&self) -> Mirroring {
        if self.vertical_mirroring { Mirroring::Vertical } else { Mirroring::Horizontal }
    }

    /// Its name, if it has a supported mapper's number but other hardware, so that its games would play wrongly.
    pub(crate) fn unsupported_variant(&self) -> Option<&'static str> {
        match (self.mapper, self.submapper) {
            (1, 6) => Some("the Famicom Network System's 2ME board (mapper 1, submapper 6)"),
            (4, 5) => Some("the T9552 scrambling chip (mapper 4, submapper 5)"),
            (68, 1) => Some("Sunsoft's Dual Cartridge System (mapper 68, submapper 1)"),
            (176, 3..) => Some("a later variant of the FK23C multicart board (mapper 176, submapper 3 or above)"),
            _ => None,
        }
    }

    pub(crate) fn is_buildable(&self) -> bool {
        self.submapper < 16 && self.prg_ram_shift <= MAX_RAM_SHIFT && self.chr_ram_shift <= MAX_RAM_SHIFT
    }
}
