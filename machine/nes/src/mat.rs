//! The Power Pad and the Family Trainer: a mat with twelve buttons, which takes the second pad's place.

use serde::{Deserialize, Serialize};
use tetanes_core::input::{ExpansionDevice, Input, PortDevice, PowerPad};

/// The two ways in which a mat is wired to the console. Its order is part of the state format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mat {
    /// In the NES's second port.
    PowerPad,
    /// In the Famicom's expansion port.
    FamilyTrainer,
}

impl Mat {
    /// The number on side B of the button that each bit of a controller's [`Buttons`](contra_machine::Buttons) steps on. The
    /// controller's left half has the mat's left half, and the corners, which side A lacks, are L, R, Select and Start.
    pub const BUTTON_NUMBERS: [u8; 12] = [8, 11, 9, 12, 2, 10, 5, 6, 3, 7, 1, 4];

    /// Turns held buttons into [`Controls::steps`](crate::Controls::steps).
    pub(crate) fn steps_for(held: u16) -> u16 {
        Self::BUTTON_NUMBERS.iter().enumerate().map(|(bit, number)| (held >> bit & 1) << (number - 1)).sum()
    }
}

/// A mat, and what it remembers from one frame to the next. The order is part of the state format.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PluggedMat {
    pub(crate) mat: Mat,
    next_bit: u8,
    strobe: bool,
    rows: u8,
}

impl PluggedMat {
    /// Plugs in that mat or none, unless it is there already.
    pub(crate) fn change(plugged: &mut Option<Self>, mat: Option<Mat>) {
        if plugged.map(|plugged| plugged.mat) != mat {
            *plugged = mat.map(|mat| Self::of(mat, &PowerPad::new()));
        }
    }

    pub(crate) fn of(mat: Mat, engines: &PowerPad) -> Self {
        Self { mat, next_bit: engines.index, strobe: engines.strobe, rows: engines.rows }
    }

    /// Gives the engine this mat or none, for one frame. A Zapper keeps the second port.
    pub(crate) fn connect(plugged: Option<Self>, steps: u16, input: &mut Input) {
        input.expansion = ExpansionDevice::None;
        let Some(Self { mat, next_bit, strobe, rows }) = plugged else { return };
        input.power_pad.buttons = steps;
        input.power_pad.index = next_bit;
        input.power_pad.strobe = strobe;
        input.power_pad.rows = rows;
        input.joypads[1].clear();
        match mat {
            Mat::PowerPad if input.ports[1] == PortDevice::Joypad => input.ports[1] = PortDevice::PowerPad,
            Mat::PowerPad => {}
            Mat::FamilyTrainer => input.expansion = ExpansionDevice::FamilyTrainer,
        }
    }
}

/// Whether only a pad answers a read of the second port.
pub(crate) fn has_only_second_pad(input: &Input) -> bool {
    input.ports[1] == PortDevice::Joypad && input.expansion == ExpansionDevice::None
}
