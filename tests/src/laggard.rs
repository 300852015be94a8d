//! The cartridges that have a known lag, from `cartridges/laggard.s`.

use std::sync::LazyLock;

use crate::{
    frontend::Desk,
    games::{assemble, patched},
};

/// One whose lag changes keeps each for this many frames.
pub const FRAMES_OF_EACH_LAG: u32 = 1024;
const LAGS_IN_FILE: usize = 16 + 0x3E00;

static ROM: LazyLock<Vec<u8>> = LazyLock::new(|| assemble("tests/cartridges/laggard.s", "tests/cartridges/layout.cfg"));

pub fn with_lag(frames: u8) -> Vec<u8> {
    with_lags_in_turn([frames; 2])
}

pub fn with_lags_in_turn(lags: [u8; 2]) -> Vec<u8> {
    patched(&ROM, LAGS_IN_FILE, &lags)
}

/// What a picture shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shown {
    pub pads: [u8; 2],
    /// The low byte of its frame's number, which is also the first byte of RAM after that frame.
    pub frame: u8,
}

impl Shown {
    pub fn on(desk: &Desk) -> Self {
        // Any other picture is not a NES's.
        if !matches!(desk.size, (240..=256, 224..=240)) {
            return Self::default();
        }
        let (width, height) = desk.size;
        let is_lit = |x: usize, y: usize| {
            let at = (y - (240 - height) / 2) * width + x - (256 - width) / 2;
            desk.picture[at] & 0xFF > 0x80
        };
        let [first, second, frame] =
            [68, 84, 100].map(|y| (0..8).map(|bit| u8::from(is_lit(33 + 16 * bit, y)) << bit).sum());
        Self { pads: [first, second], frame }
    }
}
