//! What a player holds, and what a machine is given for a frame.

use contra_netplay::{Aim, Pad, SEATS};

/// The buttons that are held on a player's own controller, as bits from [`buttons`]. A machine turns them into a [`Pad`].
pub type Buttons = u16;

/// The bits of [`Buttons`].
#[allow(missing_docs, reason = "they are named as on the controller")]
pub mod buttons {
    use super::Buttons;

    pub const A: Buttons = 1 << 0;
    pub const B: Buttons = 1 << 1;
    pub const SELECT: Buttons = 1 << 2;
    pub const START: Buttons = 1 << 3;
    pub const UP: Buttons = 1 << 4;
    pub const DOWN: Buttons = 1 << 5;
    pub const LEFT: Buttons = 1 << 6;
    pub const RIGHT: Buttons = 1 << 7;
    pub const X: Buttons = 1 << 8;
    pub const Y: Buttons = 1 << 9;
    pub const L: Buttons = 1 << 10;
    pub const R: Buttons = 1 << 11;
    pub const L2: Buttons = 1 << 12;
    pub const R2: Buttons = 1 << 13;
    pub const L3: Buttons = 1 << 14;
    pub const R3: Buttons = 1 << 15;
}

/// What is plugged into a machine, for one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Controls {
    /// What each of its pads reads as.
    pub pads: [Pad; SEATS],
}

impl Controls {
    /// A machine has room for one light gun. If several players have one, it is that of the lowest pad.
    pub fn light_gun(&self) -> Option<Aim> {
        self.pads.iter().find_map(|pad| pad.light_gun)
    }
}
