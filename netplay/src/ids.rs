//! Small numbers that must not be mixed up.

use std::ops::{Add, BitAnd, BitOr, Sub};

use serde::{Deserialize, Serialize};

use crate::pad::Pad;

/// Equal for two copies of one game, whatever their files are called.
pub type GameId = [u8; 16];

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

    pub(crate) fn back(self, frames: u32) -> Self {
        Self(self.0.saturating_sub(frames))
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

/// A player's place in a match. A [`Wiring`] says which pad it plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seat(u8);

impl Seat {
    pub(crate) fn from_low_bits(bits: u8) -> Self {
        Self(bits % SEATS as u8)
    }

    /// From 0 to [`SEATS`] - 1.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A set of seats, such as those of one computer. A spectator has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "u8")]
pub struct Seats(u8);

impl Seats {
    /// No seat.
    pub const NONE: Self = Self(0);
    /// Every seat.
    pub const ALL: Self = Self((1 << SEATS) - 1);

    /// From the lowest.
    pub fn iter(self) -> impl Iterator<Item = Seat> {
        (0..SEATS as u8).map(Seat).filter(move |&seat| self.contains(seat))
    }

    /// The lowest seat. It identifies a computer that has several.
    pub fn first(self) -> Option<Seat> {
        self.iter().next()
    }

    /// Whether it is one of them.
    pub fn contains(self, seat: Seat) -> bool {
        self.0 >> seat.0 & 1 == 1
    }

    /// How many there are.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether there is none.
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// The lowest of them, at most this many.
    #[must_use]
    pub fn take(self, most: usize) -> Self {
        self.iter().take(most).collect()
    }

    /// A bit for each, from the lowest.
    pub fn bits(self) -> u8 {
        self.0
    }
}

impl From<u8> for Seats {
    fn from(bits: u8) -> Self {
        Self(bits & Self::ALL.0)
    }
}

impl FromIterator<Seat> for Seats {
    fn from_iter<I: IntoIterator<Item = Seat>>(seats: I) -> Self {
        Self(seats.into_iter().fold(0, |bits, seat| bits | 1 << seat.0))
    }
}

impl BitOr for Seats {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Seats {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Seats {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// A computer in a room. The host gives each newcomer a higher number, and none twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Peer(pub u32);

/// Tells the links to a peer apart. It changes only when a new link replaces the old one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Epoch(pub u32);

/// The public half of a player's lasting key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PlayerKey(pub [u8; 32]);

/// Which of the game's pads each seat plays. Seats may share a pad, and a number past the last pad means none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wiring(pub [u8; SEATS]);

impl Default for Wiring {
    fn default() -> Self {
        Self::STRAIGHT
    }
}

impl Wiring {
    /// Each seat on the pad of its own number.
    pub const STRAIGHT: Self = Self([0, 1, 2, 3]);
    /// Every seat on the first pad.
    pub const SHARED: Self = Self([0; SEATS]);

    /// Whether seats share a pad or have none, as when players take turns, rather than having a pad each.
    pub fn takes_turns(self) -> bool {
        (0..SEATS as u8).any(|pad| !self.0.contains(&pad))
    }

    /// The game's pads, given what is held in each seat. A shared pad has every button that any of its seats holds, and
    /// the light gun of the lowest that has one. A pause goes with the first pad, even from a seat that plays none.
    pub(crate) fn connect(self, seats: [Pad; SEATS]) -> [Pad; SEATS] {
        let mut pads = [Pad::default(); SEATS];
        pads[0].pauses = seats.iter().any(|seat| seat.pauses);
        for (pad, seat) in self.0.into_iter().zip(seats) {
            if let Some(pad) = pads.get_mut(usize::from(pad)) {
                pad.buttons |= seat.buttons;
                pad.light_gun = pad.light_gun.or(seat.light_gun);
            }
        }
        pads
    }
}
