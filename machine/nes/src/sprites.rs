//! The sprites that a NES leaves out of a crowded line. They are only painted on, so no game can tell.

use tetanes_core::bus::Bus;

use crate::constants::{HEIGHT, WIDTH};

const SPRITES_A_LINE: usize = 8;

/// Each pixel's place in the picture, and its colour.
#[derive(Default, PartialEq, Eq)]
pub(crate) struct ExtraSprites(Vec<(u16, u8)>);

impl ExtraSprites {
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Called as each line ends, while the banks and palette that it was drawn with are still in place.
    pub(crate) fn find(&mut self, bus: &Bus, line: u16) {
        let ppu = &bus.ppu;
        // A sprite starts on the line below its y.
        let row_of = |sprite: &[u8]| line.wrapping_sub(u16::from(sprite[0]) + 1);
        let on_line = ppu.oamdata.chunks_exact(4).filter(|sprite| row_of(sprite) < ppu.ctrl_spr_height);
        if usize::from(line) >= HEIGHT || !ppu.show_spr() || on_line.clone().count() <= SPRITES_A_LINE {
            return;
        }
        let backdrop = u16::from(bus.ppu_bus_peek(0x3F00));
        let first_x = if ppu.show_left_spr() { 0 } else { 8 };
        let mut taken = [false; WIDTH];
        for (rank, sprite) in on_line.enumerate() {
            let (attributes, left) = (sprite[2], usize::from(sprite[3]));
            for (x, shade) in (left..WIDTH).zip(shades(bus, sprite, row_of(sprite))) {
                if shade == 0 || std::mem::replace(&mut taken[x], true) || rank < SPRITES_A_LINE || x < first_x {
                    continue;
                }
                let at = usize::from(line) * WIDTH + x;
                let behind_scenery = attributes & 0x20 != 0 && ppu.frame.buffer[at] & 0x3F != backdrop;
                if !behind_scenery {
                    self.0.push((at as u16, bus.ppu_bus_peek(0x3F10 | u16::from((attributes & 3) << 2 | shade))));
                }
            }
        }
    }

    pub(crate) fn paint(&self, picture: &mut [u16]) {
        for &(at, colour) in &self.0 {
            let pixel = &mut picture[usize::from(at)];
            *pixel = *pixel & !0x3F | u16::from(colour & 0x3F);
        }
    }
}

fn shades(bus: &Bus, sprite: &[u8], row: u16) -> [u8; 8] {
    let (tile, attributes, height) = (u16::from(sprite[1]), sprite[2], bus.ppu.ctrl_spr_height);
    let row = if attributes & 0x80 != 0 { height - 1 - row } else { row };
    let address = match height {
        16 => (tile & 1) << 12 | (tile & 0xFE) << 4 | (row & 8) << 1 | row & 7,
        _ => bus.ppu.ctrl_spr_select | tile << 4 | row,
    };
    let plane = |address| bus.mapper.chr_peek_spr(&bus.memory, address).unwrap_or_else(|| bus.chr_peek(address));
    let (low, high) = (plane(address), plane(address | 8));
    std::array::from_fn(|x| {
        let bit = if attributes & 0x40 != 0 { x } else { 7 - x };
        (low >> bit & 1) | (high >> bit & 1) << 1
    })
}
