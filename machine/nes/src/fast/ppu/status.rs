//! Forecasts how long the status register will read the same, so that a game can poll it with the PPU left behind.

use tetanes_core::{bus::Bus, ppu::Ppu};

use super::{
    activity::{has_16th_address_bit, idle_until, is_busy, is_settled},
    background::{self, TileRow},
    position::{LAST_VISIBLE_DOT, POST_RENDER_LINE, lines_a_frame, time_of},
    sprite_evaluation::{self, SpriteIndex},
    sprite_fetch,
};
use crate::fast::clock::Time;

/// The status register's other bits are whatever was last on the PPU's bus.
const OPEN_BUS_BITS: u8 = 0x1F;
/// The pre-render line loads the vertical scroll up to this dot.
const LAST_SCROLL_RELOAD_DOT: u16 = 304;

/// Until then, and until the PPU's deadline, a read gives this status and leaves its flags on the PPU's open bus. It has no
/// other effect.
#[derive(Clone, Copy)]
pub(in crate::fast) struct StatusForecast {
    pub(in crate::fast) status: u8,
    pub(in crate::fast) until: Time,
}

/// What the first dot of the pre-render line does.
pub(super) fn end_vertical_blank(ppu: &mut Ppu) {
    ppu.status_in_vblank = false;
    ppu.status_spr_zero_hit = false;
    ppu.status_spr_overflow = false;
    ppu.nmi_pending = false;
    ppu.reset_signal = false;
    ppu.open_bus = 0;
}

pub(in crate::fast) fn status_read_clears_something(ppu: &Ppu) -> bool {
    ppu.status_in_vblank || ppu.nmi_pending || ppu.scroll.write_latch
}

pub(super) fn forecast(bus: &Bus, index: &mut SpriteIndex) -> Option<StatusForecast> {
    let ppu = &bus.ppu;
    if status_read_clears_something(ppu) || !is_settled(ppu) || ppu.is_prerender_scanline && ppu.cycle == 0 {
        return None;
    }
    let status = ppu.peek_status();
    let until = if is_busy(ppu) {
        // Each busy line clears the open bus.
        if status & OPEN_BUS_BITS != 0 || has_16th_address_bit(ppu) {
            return None;
        }
        index.refresh(ppu);
        next_sprite_flag(bus, index, sprite_evaluation::first_usual_line(ppu)?)
    } else if ppu.is_prerender_scanline {
        Time::MAX
    } else {
        idle_until(ppu)
    };
    Some(StatusForecast { status, until })
}

/// The earliest that sprite 0 can hit or a line overflow, or else the end of this run of busy lines.
fn next_sprite_flag(bus: &Bus, index: &SpriteIndex, first_usual_line: u16) -> Time {
    let ppu = &bus.ppu;
    // `time_of` counts the lines after the pre-render line on from it.
    let line_0 = if ppu.is_prerender_scanline { lines_a_frame(ppu) } else { 0 };
    let end_line = if ppu.is_render_scanline { POST_RENDER_LINE } else { ppu.prerender_scanline };
    let can_hit = !ppu.status_spr_zero_hit && ppu.show_bg() && ppu.show_spr() && ppu.is_render_scanline;
    let mut until = time_of(ppu, line_0 + end_line, 0);

    // An earlier search may have chosen sprite 0 already, for this line or the next.
    if can_hit && ppu.spr_zero_visible {
        let x = ppu.sprites[0].x;
        if ppu.is_prerender_scanline || ppu.cycle >= LAST_VISIBLE_DOT {
            return time_of(ppu, ppu.scanline + 1, 0);
        } else if ppu.cycle < x + 8 {
            until = time_of(ppu, ppu.scanline, x + 1);
        }
    }

    let mut scroll = ppu.scroll;
    if ppu.is_prerender_scanline && ppu.cycle < LAST_SCROLL_RELOAD_DOT {
        scroll.copy_y();
    }
    scroll.copy_x();
    for line in first_usual_line - line_0..end_line {
        if !ppu.status_spr_overflow && index.overflows(line) {
            return until.min(time_of(ppu, line_0 + line, sprite_evaluation::FIRST_DOT));
        }
        // What this line's search finds is drawn on the next.
        scroll.increment_y();
        if can_hit && index.finds_sprite_0(line) {
            let sprite = sprite_fetch::fetch(index.entry(0), line, ppu, &bus.memory);
            let column = sprite.x + scroll.fine_x;
            let tile =
                |tiles| TileRow::fetch(&background::tiles_further(scroll, tiles), ppu.ctrl_bg_select, &bus.memory);
            let two_tiles = u16::from_be_bytes([tile(column / 8).opaque(), tile(column / 8 + 1).opaque()]);
            let (low, high) = sprite_fetch::planes(&sprite);
            if (two_tiles << (column % 8) >> 8) as u8 & (low | high) != 0 {
                until = until.min(time_of(ppu, line_0 + line + 1, sprite.x + 1));
            }
        }
    }
    until
}
