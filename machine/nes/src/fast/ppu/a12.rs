//! Address line 12 as the MMC3 and its like see it. It is high for fetches from the second pattern table, and they count a
//! line when it rises after having been low for four CPU cycles.
//!
//! Such a mapper stamps each fall with its own count of CPU cycles. That count is at the CPU's time, so for each fetch of
//! a PPU that lags, it is wound back to what it was then.

use tetanes_core::{bus::Bus, common::NesRegion, mapper::Mapper, ppu::Ppu};

use super::{
    activity::{has_16th_address_bit, is_settled},
    position::{LAST_SPRITE_FETCH_DOT, LAST_VISIBLE_DOT, POST_RENDER_LINE, lines_a_frame, time_of},
    sprite_evaluation::{self, SLOTS, SpriteIndex},
    sprite_fetch::{self, SECOND_PATTERN_TABLE, TALL},
};
use crate::fast::{
    board,
    clock::{CpuClock, Time},
};

/// Each eight dots fetch from a nametable on their first, with A12 low. They fetch a sprite's pattern on their fourth, or a
/// background tile's on their fifth.
const SPRITE_PATTERN_DOT: u16 = 4;
const TILE_PATTERN_DOT: u16 = 5;
/// After the two tiles of dots 321 to 336, only nametables are fetched.
const DOTS_TO_LAST_FALL: u16 = 17;
/// An empty slot fetches this tile.
const UNUSED_TILE: u8 = 0xFF;
const ALL_SLOTS: u8 = 0xFF;
/// A deadline looks no further, since it is worked out again after each write to the PPU.
const LINES_TO_LOOK_AHEAD: u16 = 12;

/// The mapper takes a stamp of 0 for "not low", so as its count wraps round, a fetch that is otherwise left out may matter.
pub(super) fn clock_wraps_soon(mapper: &mut Mapper) -> bool {
    board::a12_clock(mapper).is_some_and(|clock| clock.wrapping_sub(1) > u32::MAX - u32::from(u16::MAX))
}

pub(super) fn set_clock(bus: &mut Bus, count: u32) {
    if let Some(clock) = board::a12_clock(&mut bus.mapper) {
        *clock = count;
    }
}

/// Sets the mapper's count, which is `count_now` at the CPU's time, to what it was that many dots after the PPU's.
#[inline(always)]
pub(super) fn wind_clock_back(bus: &mut Bus, clock: &CpuClock, count_now: u32, dots_ahead: u32) {
    let time = bus.ppu.master_clock + dots_ahead * Time::from(bus.ppu.clock_divider);
    set_clock(bus, count_now.wrapping_sub(clock.mapper_clocks_since(time, bus)));
}

/// Shows the mapper the fetches of the phase that starts at the PPU's next dot.
///
/// A fetch that leaves A12 as it was changes nothing. Nor does a dip between two high fetches, at most five dots apart: its
/// stamp is cleared again too soon to count. So only the others are shown.
pub(super) fn show_phase_to_mapper(bus: &mut Bus, clock: &CpuClock) {
    let Some(&mut count_now) = board::a12_clock(&mut bus.mapper) else { return };
    let (first_dot, are_tiles_high) = (bus.ppu.cycle, bus.ppu.ctrl_bg_select == SECOND_PATTERN_TABLE);
    let high_slots = if first_dot == LAST_VISIBLE_DOT { high_slots_now(&bus.ppu) } else { 0 };
    let mut fetch = |dots_ahead: u16, address: u16| {
        wind_clock_back(bus, clock, count_now, dots_ahead.into());
        bus.notify_ppu_bus(address);
    };
    fetch(1, 0);
    if first_dot == LAST_VISIBLE_DOT {
        for slot in slots_in(high_slots ^ high_slots << 1) {
            if high_slots >> slot & 1 == 1 {
                fetch(8 * slot + SPRITE_PATTERN_DOT, SECOND_PATTERN_TABLE);
            } else {
                fetch(8 * slot + 1, 0);
            }
        }
    } else if are_tiles_high {
        fetch(TILE_PATTERN_DOT, SECOND_PATTERN_TABLE);
        if first_dot == LAST_SPRITE_FETCH_DOT {
            fetch(DOTS_TO_LAST_FALL, 0);
        }
    }
    set_clock(bus, count_now);
}

/// A bit for each slot that fetches from the second pattern table, given the tiles of those that are in use.
fn high_slots(ppu: &Ppu, mut tiles: impl Iterator<Item = u8>) -> u8 {
    let is_high = |tile| sprite_fetch::pattern_table(tile, ppu) == SECOND_PATTERN_TABLE;
    let unused = if is_high(UNUSED_TILE) { ALL_SLOTS } else { 0 };
    if ppu.ctrl_spr_height != TALL {
        return unused;
    }
    (0..SLOTS).zip(&mut tiles).fold(unused, |slots, (slot, tile)| slots & !(u8::from(!is_high(tile)) << slot))
}

/// For a line whose search for sprites is over.
fn high_slots_now(ppu: &Ppu) -> u8 {
    high_slots(ppu, ppu.secondary_oamdata.chunks_exact(4).take(ppu.spr_count.into()).map(|entry| entry[1]))
}

fn slots_in(mut bits: u8) -> impl Iterator<Item = u16> {
    std::iter::from_fn(move || {
        let slot = (bits != 0).then_some(bits.trailing_zeros() as u16);
        bits &= bits.wrapping_sub(1);
        slot
    })
}

/// A time before which the mapper counts no more than that many rises.
pub(super) fn time_of_rise_after(mut rises: u32, ppu: &Ppu, index: &mut SpriteIndex) -> Time {
    if !is_settled(ppu) || has_16th_address_bit(ppu) {
        return 0;
    }
    if !ppu.mask_rendering_enabled {
        return Time::MAX;
    }
    if !ppu.is_render_scanline {
        return time_of(ppu, ppu.prerender_scanline, 0);
    }
    if ppu.ctrl_spr_height == TALL {
        index.refresh(ppu);
    }
    let are_tiles_high = ppu.ctrl_bg_select == SECOND_PATTERN_TABLE;
    // After a write, the next high fetch may count even where it usually wouldn't.
    let is_amid_sprites = (LAST_VISIBLE_DOT + SPRITE_PATTERN_DOT..LAST_SPRITE_FETCH_DOT).contains(&ppu.cycle);
    if are_tiles_high || ppu.tile_addr >= SECOND_PATTERN_TABLE || is_amid_sprites {
        let Some(fewer) = rises.checked_sub(1) else { return 0 };
        rises = fewer;
    }

    let first_usual_line = sprite_evaluation::first_usual_line(ppu);
    let line_0 = if ppu.is_prerender_scanline { lines_a_frame(ppu) } else { 0 };
    let end_line = (ppu.scanline + LINES_TO_LOOK_AHEAD).min(line_0 + POST_RENDER_LINE);
    for line in ppu.scanline..end_line {
        let is_usual = first_usual_line.is_some_and(|first| line >= first);
        let known_high_slots = if is_usual || ppu.ctrl_spr_height != TALL {
            Some(high_slots(ppu, index.chosen(line % lines_a_frame(ppu)).map(|number| index.entry(number)[1])))
        } else if line == ppu.scanline && (ppu.is_prerender_scanline || ppu.cycle >= LAST_VISIBLE_DOT) {
            Some(high_slots_now(ppu))
        } else {
            None
        };
        for dot in dots_that_may_count(known_high_slots, are_tiles_high, ppu.region) {
            if line == ppu.scanline && dot <= ppu.cycle {
                continue;
            }
            let Some(fewer) = rises.checked_sub(1) else { return time_of(ppu, line, dot) };
            rises = fewer;
        }
    }
    time_of(ppu, end_line, 0)
}

/// The dots of a line on which A12 may rise after having been low for long enough.
fn dots_that_may_count(high_slots: Option<u8>, are_tiles_high: bool, region: NesRegion) -> impl Iterator<Item = u16> {
    // A12 is low for nine dots between two lines' tiles. Only on Dendy can that span four of the mapper's counts.
    let at_first_tile = (are_tiles_high && region == NesRegion::Dendy).then_some(TILE_PATTERN_DOT);
    let rising_slots = high_slots.map_or(ALL_SLOTS, |high| high & !(high << 1 | u8::from(are_tiles_high)));
    let at_sprites = slots_in(rising_slots).map(|slot| LAST_VISIBLE_DOT + 8 * slot + SPRITE_PATTERN_DOT);
    let is_last_slot_high = high_slots.is_some_and(|high| high >> (SLOTS - 1) == 1);
    let after_sprites = (are_tiles_high && !is_last_slot_high).then_some(LAST_SPRITE_FETCH_DOT + TILE_PATTERN_DOT);
    at_first_tile.into_iter().chain(at_sprites).chain(after_sprites)
}
