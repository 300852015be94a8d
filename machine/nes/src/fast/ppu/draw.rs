//! Draws a whole line, eight pixels at a time. The engine applies greyscale and emphasis later, as it does to its own.

use tetanes_core::{
    bus::Bus,
    memory::Memory,
    ppu::{Ppu, addr::PALETTE_START},
};

use super::{
    background::{TILES_A_LINE, TileRow},
    position::LAST_VISIBLE_DOT,
    sprite_fetch,
};
use crate::constants::WIDTH;

/// A line that is scrolled by part of a tile shows 33. One more lets a sprite hang over the right edge.
const TILES: usize = TILES_A_LINE as usize + 2;

/// Eight pixels with a byte each, the leftmost in the lowest.
type Pixels = u64;
const EVERY_PIXEL: Pixels = Pixels::from_le_bytes([1; 8]);

/// For each bit plane, 0xFF in the pixels whose bit is set.
static MASKS: [Pixels; 256] = {
    let mut masks = [0; 256];
    let mut at = 0;
    while at < 256 * 8 {
        let (plane, pixel) = (at / 8, at % 8);
        if plane & 0x80 >> pixel != 0 {
            masks[plane] |= 0xFF << (8 * pixel);
        }
        at += 1;
    }
    masks
};

/// The eight palettes, with each colour repeated for eight pixels. Every palette's first colour is the backdrop.
#[derive(Default)]
pub(super) struct Colours([[Pixels; 4]; 8]);

impl Colours {
    pub(super) fn of(bus: &Bus) -> Self {
        let colour = |number: usize| EVERY_PIXEL * Pixels::from(bus.ppu_bus_peek(PALETTE_START + number as u16));
        let backdrop = colour(0);
        Self(std::array::from_fn(|at| [backdrop, colour(4 * at + 1), colour(4 * at + 2), colour(4 * at + 3)]))
    }

    /// `palette` is the number of its first colour.
    #[inline(always)]
    fn paint(&self, low: u8, high: u8, palette: u8) -> Pixels {
        let [first, second, third, fourth] = self.0[usize::from(palette / 4 % 8)];
        let low = MASKS[usize::from(low)];
        choose(MASKS[usize::from(high)], choose(low, fourth, third), choose(low, second, first))
    }
}

#[inline(always)]
fn choose(mask: Pixels, where_set: Pixels, elsewhere: Pixels) -> Pixels {
    elsewhere ^ (elsewhere ^ where_set) & mask
}

/// A byte for each pixel of a line, with room to read eight from any of them.
struct Row([u8; TILES * 8]);

impl Row {
    #[inline(always)]
    fn get(&self, at: usize) -> Pixels {
        Pixels::from_le_bytes(*self.0[at..].first_chunk().expect("there is a spare tile"))
    }

    #[inline(always)]
    fn set(&mut self, at: usize, pixels: Pixels) {
        self.0[at..at + 8].copy_from_slice(&pixels.to_le_bytes());
    }
}

/// Draws the line whose visible dots are next, and finds its sprite 0 hit. It changes nothing else.
#[inline(never)]
pub(super) fn line(ppu: &mut Ppu, memory: &Memory, colours: &Colours) {
    // Both rows start at the first tile's left edge, which is this far left of the picture's.
    let fine_x = usize::from(ppu.scroll.fine_x % 8);
    let (mut row, mut opaque) = (Row([0; _]), Row([0; _]));
    let mut put = |at: usize, tile: TileRow| {
        row.set(8 * at, colours.paint(tile.low, tile.high, tile.palette));
        opaque.set(8 * at, MASKS[usize::from(tile.opaque())]);
    };
    // The first two tiles were fetched before this line, perhaps from other banks, and wait in the shifters and latches.
    let ([low_1, low_0], [high_1, high_0]) = (ppu.tile_shift_lo.to_le_bytes(), ppu.tile_shift_hi.to_le_bytes());
    put(0, TileRow { low: low_0, high: high_0, palette: ppu.curr_palette });
    put(1, TileRow { low: low_1 | ppu.tile_lo, high: high_1 | ppu.tile_hi, palette: ppu.next_palette });
    let mut scroll = ppu.scroll;
    for at in 2..TILES - 1 {
        put(at, TileRow::fetch(&scroll, ppu.ctrl_bg_select, memory));
        scroll.increment_x();
    }
    let hidden_pixels = usize::from(ppu.mask_min_draw_bg_cycle).min(WIDTH);
    for at in (fine_x..fine_x + hidden_pixels).step_by(8) {
        row.set(at, colours.paint(0, 0, 0));
        opaque.set(at, 0);
    }

    draw_sprites(ppu, colours, &mut row, &opaque, fine_x);
    let picture = &mut ppu.frame.buffer[usize::from(ppu.scanline) * WIDTH..][..WIDTH];
    for (pixel, &colour) in picture.iter_mut().zip(&row.0[fine_x..fine_x + WIDTH]) {
        *pixel = colour.into();
    }
}

/// At each pixel, the first slot that is opaque there decides, even if it is behind the background.
#[inline(always)]
fn draw_sprites(ppu: &mut Ppu, colours: &Colours, row: &mut Row, opaque_background: &Row, fine_x: usize) {
    let slots_in_use = ppu.spr_cover.iter().fold(0, |slots, dot| slots | dot);
    if slots_in_use == 0 || !ppu.show_spr() {
        return;
    }
    // For each pixel, a bit for each slot that may still draw there. Pixel x is drawn on dot x + 1, which wraps.
    let mut slots_at = Row([0; _]);
    slots_at.0[..WIDTH - 1].copy_from_slice(&ppu.spr_cover[1..WIDTH]);
    slots_at.0[WIDTH - 1] = ppu.spr_cover[0];
    if !ppu.show_left_spr() {
        slots_at.set(0, 0);
    }
    for (slot, sprite) in ppu.sprites.iter().enumerate().filter(|(slot, _)| slots_in_use >> slot & 1 == 1) {
        let (x, (low, high)) = (usize::from(sprite.x) % WIDTH, sprite_fetch::planes(sprite));
        let decided = ((slots_at.get(x) >> slot & EVERY_PIXEL) * 0xFF) & MASKS[usize::from(low | high)];
        slots_at.set(x, slots_at.get(x) & !decided);
        let over_background = decided & opaque_background.get(x + fine_x);
        if slot == 0 && ppu.spr_zero_visible && over_background != 0 {
            // The line's last pixel makes no hit.
            ppu.status_spr_zero_hit |= x + (over_background.trailing_zeros() / 8) as usize != WIDTH - 1;
        }
        let shown = if sprite.bg_priority { decided & !over_background } else { decided };
        row.set(x + fine_x, choose(shown, colours.paint(low, high, sprite.palette), row.get(x + fine_x)));
    }
}

/// Draws the dots after `from`, up to `to`, with rendering off: in the backdrop's colour, unless the VRAM address is that
/// of another.
pub(super) fn blank_dots(bus: &mut Bus, from: u16, to: u16) {
    let colour = bus.ppu_bus_peek(bus.ppu.scroll.addr().max(PALETTE_START));
    let pixel_after = |dot: u16| usize::from(bus.ppu.scanline) * WIDTH + usize::from(dot.min(LAST_VISIBLE_DOT));
    let pixels = pixel_after(from)..pixel_after(to);
    bus.ppu.frame.buffer[pixels].fill(colour.into());
}
