//! Dots 257 to 320, which fetch the patterns of the next line's sprites.

use tetanes_core::{
    memory::Memory,
    ppu::{Ppu, sprite::Sprite},
};

use super::{
    background::{self, HIGH_PLANE},
    sprite_evaluation::OamEntry,
};
use crate::constants::WIDTH;

const PALETTE_BITS: u8 = 0x03;
const BEHIND_BACKGROUND: u8 = 0x20;
const FLIP_HORIZONTAL: u8 = 0x40;
const FLIP_VERTICAL: u8 = 0x80;
/// Sprites use the second half of the palette.
const FIRST_SPRITE_COLOUR: u8 = 0x10;
pub(super) const TALL: u16 = 16;
/// Address line 12, which is set for the second pattern table.
pub(super) const SECOND_PATTERN_TABLE: u16 = 0x1000;

/// Fills the sprite units from whatever the slots hold, as the engine does, even on the pre-render line.
#[inline(always)]
pub(super) fn run(ppu: &mut Ppu, memory: &Memory) {
    ppu.oamaddr = 0;
    ppu.open_bus = 0;
    if !ppu.is_render_scanline {
        return;
    }
    ppu.scroll.copy_x();
    if ppu.is_prerender_scanline {
        ppu.scroll.copy_y();
    }
    // Between sprites the PPU fetches a tile's number and palette, and makes no use of them.
    ppu.tile_addr = background::pattern_address(&ppu.scroll, ppu.ctrl_bg_select, memory);
    ppu.next_palette = background::palette(&ppu.scroll, memory);

    *ppu.spr_cover = [0; WIDTH];
    for slot in 0..usize::from(ppu.spr_count) {
        let sprite = fetch(ppu.secondary_oamdata.as_chunks().0[slot], ppu.scanline, ppu, memory);
        cover(&mut ppu.spr_cover, sprite.x.into(), 1 << slot);
        ppu.sprites[slot] = sprite;
    }
}

/// The row of a sprite that the search of `line` would find, or its first row if that search wouldn't find it.
#[inline(always)]
pub(super) fn fetch([y, tile, attributes, x]: OamEntry, line: u16, ppu: &Ppu, memory: &Memory) -> Sprite {
    let height = ppu.ctrl_spr_height;
    let row = Some(line.wrapping_sub(y.into())).filter(|&row| row < height).unwrap_or(0);
    let row = if attributes & FLIP_VERTICAL != 0 { height - 1 - row } else { row };
    // A tall sprite is an even tile above the next.
    let top_tile = if height == TALL { tile & !1 } else { tile };
    let tile_addr = pattern_table(tile, ppu) | (u16::from(top_tile) + row / 8) << 4 | (row % 8);
    Sprite {
        x: x.into(),
        y: y.into(),
        tile_addr,
        tile_lo: memory.chr_peek(tile_addr),
        tile_hi: memory.chr_peek(tile_addr + HIGH_PLANE),
        palette: FIRST_SPRITE_COLOUR | (attributes & PALETTE_BITS) << 2,
        bg_priority: attributes & BEHIND_BACKGROUND != 0,
        flip_horizontal: attributes & FLIP_HORIZONTAL != 0,
    }
}

/// A tall sprite names its table in its tile's lowest bit.
#[inline(always)]
pub(super) fn pattern_table(tile: u8, ppu: &Ppu) -> u16 {
    if ppu.ctrl_spr_height == TALL { u16::from(tile & 1) * SECOND_PATTERN_TABLE } else { ppu.ctrl_spr_select }
}

/// Marks the dots on which the engine looks at a sprite. Pixel x is drawn on dot x + 1.
#[inline(always)]
fn cover(dots: &mut [u8; WIDTH], x: usize, slot_bit: u8) {
    if let Some(eight_dots) = dots[x + 1..].first_chunk_mut() {
        *eight_dots = (u64::from_ne_bytes(*eight_dots) | u64::from_ne_bytes([slot_bit; 8])).to_ne_bytes();
        return;
    }
    // The engine's first dot wraps round to 0 for a sprite at x = 255, which so covers the whole line.
    for dot in &mut dots[(x + 1) % WIDTH..] {
        *dot |= slot_bit;
    }
}

/// A sprite's two bit planes, with its leftmost pixel in the top bit.
#[inline(always)]
pub(super) fn planes(sprite: &Sprite) -> (u8, u8) {
    if sprite.flip_horizontal {
        (sprite.tile_lo.reverse_bits(), sprite.tile_hi.reverse_bits())
    } else {
        (sprite.tile_lo, sprite.tile_hi)
    }
}
