//! The background's tile fetches, and what they leave in the PPU's registers.

use tetanes_core::{
    memory::Memory,
    ppu::{Ppu, addr::NAMETABLE_START, scroll::Scroll},
};

use super::position::{LAST_DOT, LAST_SPRITE_FETCH_DOT, LAST_VISIBLE_DOT};

/// The visible dots fetch this many tiles. The line shows the two that were fetched before it, and all but the last of these.
pub(super) const TILES_A_LINE: u16 = 32;
/// A tile's second bit plane is this far after its first.
pub(super) const HIGH_PLANE: u16 = 8;
const LAST_PREFETCH_DOT: u16 = 336;

/// One row of one tile. The top bit of each plane is the leftmost pixel.
#[derive(Clone, Copy)]
pub(super) struct TileRow {
    pub(super) low: u8,
    pub(super) high: u8,
    /// The number of its palette's first colour: 0, 4, 8 or 12.
    pub(super) palette: u8,
}

impl TileRow {
    #[inline(always)]
    pub(super) fn fetch(scroll: &Scroll, pattern_table: u16, memory: &Memory) -> Self {
        let address = pattern_address(scroll, pattern_table, memory);
        Self {
            low: memory.chr_peek(address),
            high: memory.chr_peek(address + HIGH_PLANE),
            palette: palette(scroll, memory),
        }
    }

    /// A bit for each pixel that is not transparent.
    pub(super) fn opaque(self) -> u8 {
        self.low | self.high
    }
}

#[inline(always)]
pub(super) fn pattern_address(scroll: &Scroll, pattern_table: u16, memory: &Memory) -> u16 {
    let tile = memory.chr_peek(NAMETABLE_START | scroll.v & 0x0FFF);
    pattern_table | u16::from(tile) << 4 | scroll.v >> 12
}

#[inline(always)]
pub(super) fn palette(scroll: &Scroll, memory: &Memory) -> u8 {
    (memory.chr_peek(scroll.attr_addr()) >> scroll.attr_shift() & 3) << 2
}

/// The scroll position that many tiles to the right, which must be at most 64.
#[inline(always)]
pub(super) fn tiles_further(mut scroll: Scroll, tiles: u16) -> Scroll {
    let column = (scroll.v & Scroll::COARSE_X_MASK) + tiles;
    let other_nametable = if column / TILES_A_LINE % 2 == 1 { Scroll::NT_X_MASK } else { 0 };
    scroll.v = (scroll.v & !Scroll::COARSE_X_MASK | (column % TILES_A_LINE)) ^ other_nametable;
    scroll
}

/// Dots 1 to 256 of a busy line. Only the last three tiles leave anything in the registers, and the rest of the line
/// overwrites even that, so they are fetched only if the PPU is to stop before the line ends.
#[inline(always)]
pub(super) fn run_visible_dots(ppu: &mut Ppu, memory: &Memory, will_finish_line: bool) {
    if !ppu.is_render_scanline {
        return shift_without_fetching(ppu, 0, LAST_VISIBLE_DOT);
    }
    if !will_finish_line {
        ppu.curr_palette = palette(&tiles_further(ppu.scroll, TILES_A_LINE - 3), memory);
        fetch_two_tiles(ppu, tiles_further(ppu.scroll, TILES_A_LINE - 2), memory);
    }
    ppu.scroll = tiles_further(ppu.scroll, TILES_A_LINE);
    ppu.scroll.increment_y();
}

/// Dots 321 to 340 of a busy line: the next line's first two tiles, and the start of its third.
#[inline(always)]
pub(super) fn run_prefetch_dots(ppu: &mut Ppu, memory: &Memory) {
    if !ppu.is_render_scanline {
        return shift_without_fetching(ppu, LAST_SPRITE_FETCH_DOT, LAST_DOT);
    }
    ppu.curr_palette = ppu.next_palette;
    fetch_two_tiles(ppu, ppu.scroll, memory);
    ppu.scroll = tiles_further(ppu.scroll, 2);
    ppu.tile_addr = pattern_address(&ppu.scroll, ppu.ctrl_bg_select, memory);
    ppu.oam_fetch = ppu.secondary_oamdata[0];
}

/// Sixteen dots shift out all that the shifters held. The first tile ends in their upper halves, and the second in the
/// latches. `curr_palette` must be that of the tile before them.
#[inline(always)]
fn fetch_two_tiles(ppu: &mut Ppu, scroll: Scroll, memory: &Memory) {
    let first = TileRow::fetch(&scroll, ppu.ctrl_bg_select, memory);
    ppu.tile_shift_lo = u16::from(first.low) << 8;
    ppu.tile_shift_hi = u16::from(first.high) << 8;
    ppu.prev_palette = std::mem::replace(&mut ppu.curr_palette, first.palette);

    let scroll = tiles_further(scroll, 1);
    let second = TileRow::fetch(&scroll, ppu.ctrl_bg_select, memory);
    ppu.tile_addr = pattern_address(&scroll, ppu.ctrl_bg_select, memory);
    ppu.tile_lo = second.low;
    ppu.tile_hi = second.high;
    ppu.next_palette = second.palette;
}

/// The dots after `from`, up to `to`, of a line that fetches nothing. The engine shifts on the usual dots all the same.
pub(super) fn shift_without_fetching(ppu: &mut Ppu, from: u16, to: u16) {
    let shifts_by = |dot: u16| dot.min(LAST_VISIBLE_DOT) + dot.clamp(LAST_SPRITE_FETCH_DOT, LAST_PREFETCH_DOT);
    let shifts = (shifts_by(to) - shifts_by(from)).into();
    ppu.tile_shift_lo = ppu.tile_shift_lo.unbounded_shl(shifts);
    ppu.tile_shift_hi = ppu.tile_shift_hi.unbounded_shl(shifts);
}
