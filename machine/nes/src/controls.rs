//! What is plugged into a console.

use contra_netplay::Aim;
use serde::{Deserialize, Serialize};

/// What is plugged in, for one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Controls {
    /// From the lowest bit: A, B, Select, Start, Up, Down, Left, Right.
    pub pads: [u8; 4],
    /// A Zapper in the second port.
    pub zapper: Option<Aim>,
    /// The buttons that are down on the mat, if one is plugged in. Button 1 is the lowest bit.
    pub steps: u16,
}

/// What carries the third and fourth pads. Its order is part of the state format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Adapter {
    /// Nothing, so the game sees two pads.
    #[default]
    None,
    /// The NES's Four Score.
    FourScore,
    /// The Famicom's expansion port.
    Famicom,
}
