//! Places in the PPU's frame, and when it reaches them.
//!
//! The engine's `scanline` and `cycle` name the last dot that has run. Dot 0 of each line does nothing.

use tetanes_core::ppu::Ppu;

use crate::fast::clock::Time;

/// The last dots of a line's three phases: its pixels, the fetch of the next line's sprites, and that of its first tiles.
pub(super) const LAST_VISIBLE_DOT: u16 = 256;
pub(super) const LAST_SPRITE_FETCH_DOT: u16 = 320;
pub(super) const LAST_DOT: u16 = 340;

/// The first line below the picture.
pub(super) const POST_RENDER_LINE: u16 = 240;
pub(super) const FIRST_PAL_EVALUATION_LINE: u16 = 265;
/// PAL and Dendy have this many, and NTSC has 262.
pub(super) const MAX_LINES: usize = 312;

pub(super) fn lines_a_frame(ppu: &Ppu) -> u16 {
    ppu.prerender_scanline + 1
}

/// On NTSC, the pre-render line of every other frame is a dot short while rendering is on.
pub(super) fn skips_a_dot(ppu: &Ppu) -> bool {
    ppu.is_prerender_scanline && ppu.frame.is_odd() && ppu.region.is_ntsc()
}

/// The next time that `line` starts, counted on from the current frame's lines as [`time_of`] takes it.
pub(super) fn next_visit(ppu: &Ppu, line: u16) -> u16 {
    if line > ppu.scanline { line } else { line + lines_a_frame(ppu) }
}

/// A time before which that dot doesn't run: one dot early, in case one is skipped on the way. The lines after the
/// pre-render line are the next frame's. A dot that has run gives the PPU's own time.
pub(super) fn time_of(ppu: &Ppu, line: u16, dot: u16) -> Time {
    let number = |line: u16, dot: u16| u32::from(line) * (u32::from(LAST_DOT) + 1) + u32::from(dot);
    let dots = number(line, dot).saturating_sub(number(ppu.scanline, ppu.cycle) + 1);
    ppu.master_clock + dots * Time::from(ppu.clock_divider)
}
