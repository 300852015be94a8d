//! The light of the last picture that a Zapper can still see as the next frame begins.

use serde::{Deserialize, Serialize};
use tetanes_core::{
    bus::Bus,
    input::{Input, PortDevice},
};

use crate::constants::{COLOURS, HEIGHT, WIDTH};

/// The engine's Zapper sees a pixel for this many lines after it was drawn, if it is at least this bright.
const LINES: usize = 20;
const BRIGHT: u32 = 85;
pub(crate) const FIRST_LINE: u16 = (HEIGHT - LINES) as u16;
const WHITE: u16 = 0x30;
const BLACK: u16 = 0x0F;

pub(crate) fn has_zapper(input: &Input) -> bool {
    input.ports[1] == PortDevice::Zapper
}

/// A bit for each pixel of the last lines.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ZapperLight([[u8; WIDTH / 8]; LINES]);

impl ZapperLight {
    /// Without a Zapper nothing depends on it, and the picture may not have been drawn.
    pub(crate) fn of(bus: &Bus) -> Option<Self> {
        has_zapper(&bus.input).then(|| {
            let mut lit = [[0; WIDTH / 8]; LINES];
            for (line, x) in pixels() {
                lit[line][x / 8] |= u8::from(is_lit(bus, line, x)) << (x % 8);
            }
            Self(lit)
        })
    }

    /// A Zapper that is newly plugged in sees nothing of the last picture. No state holds that picture, so after a rollback
    /// or a hidden frame, each computer has another.
    pub(crate) fn plug_in(bus: &mut Bus) {
        if !has_zapper(&bus.input) {
            Self::restore(Some(&Self([[0; WIDTH / 8]; LINES])), bus);
        }
    }

    pub(crate) fn restore(zapper_light: Option<&Self>, bus: &mut Bus) {
        bus.input.ports[1] = if zapper_light.is_some() { PortDevice::Zapper } else { PortDevice::Joypad };
        let Some(Self(lit)) = zapper_light else { return };
        for (line, x) in pixels() {
            let was_lit = lit[line][x / 8] >> (x % 8) & 1 == 1;
            if was_lit != is_lit(bus, line, x) {
                bus.ppu.frame.set_pixel(x as u16, row(line), if was_lit { WHITE } else { BLACK });
            }
        }
    }
}

fn pixels() -> impl Iterator<Item = (usize, usize)> {
    (0..LINES).flat_map(|line| (0..WIDTH).map(move |x| (line, x)))
}

fn row(line: usize) -> u16 {
    FIRST_LINE + line as u16
}

/// A forged state can leave a number in the picture that the engine has no colour for.
fn is_lit(bus: &Bus, line: usize, x: usize) -> bool {
    let (frame, x, y) = (&bus.ppu.frame, x as u16, row(line));
    usize::from(frame.pixel(x, y)) < COLOURS && frame.pixel_brightness(x, y) >= BRIGHT
}
