//! Small numbers that must not be mixed up.

use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

/// The most pads in a match.
pub const SEATS: usize = 4;

/// A frame of a match. The state *at* a frame is the one from before its input is played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Frame(pub u32);

impl Frame {
    /// This frame and those after it, short of `end`.
    pub fn until(self, end: Self) -> impl Iterator<Item = Self> + Clone {
        (self.0..end.0).map(Self)
    }

    /// Its place in a ring of `len` entries.
    pub fn slot(self, len: usize) -> usize {
        self.0 as usize % len
    }
}

impl Add<u32> for Frame {
    type Output = Self;

    fn add(self, frames: u32) -> Self {
        Self(self.0.saturating_add(frames))
    }
}

impl Sub for Frame {
    type Output = u32;

    /// How many frames later this is; 0 if it is earlier.
    fn sub(self, earlier: Self) -> u32 {
        self.0.saturating_sub(earlier.0)
    }
}

/// The buttons held on one pad. Only the game knows what each bit means; none is set at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pad(pub u16);

/// A player's place in a match. A [`Wiring`] says which pad it plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seat(u8);

impl Seat {
    /// The first.
    pub const HOST: Self = Self(0);
    /// The second.
    pub const GUEST: Self = Self(1);

    pub(crate) fn from_low_bits(bits: u8) -> Self {
        Self(bits % SEATS as u8)
    }

    /// From 0 to [`SEATS`] - 1.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// Counts the links to a peer. It changes only when a new link wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Epoch(pub u32);

/// The public half of a player's lasting key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PlayerKey(pub [u8; 32]);

/// Which of the game's pads each seat plays. Seats may share a pad, and a number past the last pad means none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wiring(pub [u8; SEATS]);

impl Wiring {
    /// Each seat on the pad of its own number.
    pub const STRAIGHT: Self = Self([0, 1, 2, 3]);

    pub(crate) fn connect(self, seats: [Pad; SEATS]) -> [Pad; SEATS] {
        let mut pads = [Pad::default(); SEATS];
        for (pad, seat) in self.0.into_iter().zip(seats) {
            pads.get_mut(usize::from(pad)).into_iter().for_each(|pad| pad.0 |= seat.0);
        }
        pads
    }
}
