//! Brings a PPU that has been left behind up to the CPU's time.
//!
//! Nothing that the PPU depends on has changed since it was left, because the scheduler catches it up before any such
//! change. So a whole *phase* of a line, such as its 256 visible dots, can be run at once from one set of registers. A
//! phase that is only partly due, or that starts in an unusual state, runs by the engine's own dots instead.

mod a12;
mod activity;
mod background;
mod draw;
mod position;
mod sprite_evaluation;
mod sprite_fetch;
mod status;

use tetanes_core::{bus::Bus, ppu::Ppu};

pub(super) use self::{
    activity::idle_until,
    status::{StatusForecast, status_read_clears_something},
};
use self::{
    activity::{has_16th_address_bit, is_busy, is_settled},
    draw::Colours,
    position::{LAST_DOT, LAST_SPRITE_FETCH_DOT, LAST_VISIBLE_DOT, time_of},
    sprite_evaluation::SpriteIndex,
};
use super::{
    board::{self, Watch},
    clock::{CpuClock, Cycles, Time},
};
use crate::frame::{Frame, WantedLines};

/// The MMC5 counts a line when it sees one nametable address fetched three times, and fetches are two dots apart.
const LEAST_DOTS_AN_MMC5_LINE: u32 = 4;

pub(super) struct LaggingPpu {
    /// The board's own, unless this frame needs a closer one because the mapper's count of cycles is about to wrap.
    watch: Watch,
    sprite_index: SpriteIndex,
    colours: Colours,
    /// When the interpreter last read the status register, and the value that it was given, if the PPU has yet to know.
    status_read: Option<(Time, u8)>,
}

impl LaggingPpu {
    pub(super) fn new() -> Self {
        Self { watch: Watch::Nothing, sprite_index: SpriteIndex::new(), colours: Colours::default(), status_read: None }
    }

    pub(super) fn begin_frame(&mut self, bus: &mut Bus, watch: Watch) {
        self.watch = if a12::clock_wraps_soon(&mut bus.mapper) { watch.max(Watch::Fetches) } else { watch };
        self.status_read = None;
    }

    /// Until when the PPU can't end the frame, start the vertical blank, or make the mapper interrupt.
    pub(super) fn deadline(&mut self, bus: &Bus) -> Time {
        let ppu = &bus.ppu;
        let frame_end_line = ppu.vblank_scanline - 1;
        // On the dot before the blank starts, a read of the status already cancels it.
        let next_event_line = match (ppu.scanline, ppu.cycle) {
            (line, _) if line == frame_end_line => ppu.vblank_scanline,
            (line, 0) if line == ppu.vblank_scanline => return 0,
            _ => frame_end_line,
        };
        let own = time_of(ppu, position::next_visit(ppu, next_event_line), 0);
        if let Some(rises) = board::a12_rises_before_irq(&bus.mapper) {
            own.min(a12::time_of_rise_after(rises, ppu, &mut self.sprite_index))
        } else if let Some(lines) = board::mmc5_lines_before_irq(&bus.mapper) {
            own.min(ppu.master_clock + lines * LEAST_DOTS_AN_MMC5_LINE * Time::from(ppu.clock_divider))
        } else {
            own
        }
    }

    /// Call this with the PPU caught up.
    pub(super) fn forecast_status(&mut self, bus: &Bus) -> Option<StatusForecast> {
        // The forecast looks ahead at tiles, which such a mapper may switch by itself.
        (self.watch < Watch::Fetches).then(|| status::forecast(bus, &mut self.sprite_index)).flatten()
    }

    /// A read of a steady status only leaves its flags on the PPU's open bus, so the last read stands for all of them.
    pub(super) fn note_status_read(&mut self, time: Time, status: u8) {
        if status != 0 {
            self.status_read = Some((time, status));
        }
    }

    /// Runs every dot before the CPU's time, as the engine would have.
    #[inline]
    pub(super) fn catch_up(&mut self, frame: &mut Frame<'_>, clock: &CpuClock) {
        self.catch_up_roughly(frame, clock);
        self.run_before(frame.bus.cpu.master_clock, Precision::Dot, frame, clock);
    }

    /// Stops short of a line that is only partly due, which would have to run by slow dots.
    pub(super) fn catch_up_roughly(&mut self, frame: &mut Frame<'_>, clock: &CpuClock) {
        if let Some((time, status)) = self.status_read.take() {
            self.run_before(time, Precision::Dot, frame, clock);
            frame.bus.ppu.open_bus |= status;
        }
        self.run_before(frame.bus.cpu.master_clock, Precision::Phase, frame, clock);
    }

    fn run_before(&mut self, end: Time, precision: Precision, frame: &mut Frame<'_>, clock: &CpuClock) {
        let ppu = &frame.bus.ppu;
        let mut dots_due = end.saturating_sub(ppu.master_clock + 1) / Time::from(ppu.clock_divider);
        // The CPU may have changed sprites or colours since the last time.
        let mut are_tables_fresh = false;
        while dots_due > 0 {
            let ppu = &frame.bus.ppu;
            let dots = match self.next_step(ppu) {
                Step::Idle => run_idle_dots(frame, dots_due),
                Step::Phase { dots } if dots <= dots_due => {
                    if !std::mem::replace(&mut are_tables_fresh, true) {
                        self.sprite_index.refresh(ppu);
                        self.colours = Colours::of(frame.bus);
                    }
                    self.run_phase(frame, clock, dots_due);
                    dots
                }
                Step::Phase { .. } if precision == Precision::Phase => return,
                Step::Phase { .. } => run_engine_dots(frame, clock, dots_due),
                Step::EngineDots { dots } => {
                    // The pre-render line can overwrite sprites.
                    are_tables_fresh &= !ppu.is_prerender_scanline;
                    run_engine_dots(frame, clock, dots.min(dots_due))
                }
            };
            let ppu = &mut frame.bus.ppu;
            ppu.master_clock += dots * Time::from(ppu.clock_divider);
            dots_due -= dots;
        }
    }

    #[inline(always)]
    fn next_step(&self, ppu: &Ppu) -> Step {
        let dots_to = |last_dot: u16| u32::from(last_dot - ppu.cycle);
        if ppu.cycle >= LAST_DOT || !is_settled(ppu) {
            return Step::EngineDots { dots: 1 };
        }
        if !is_busy(ppu) {
            let changes_vblank = ppu.cycle == 0 && (ppu.scanline == ppu.vblank_scanline || ppu.is_prerender_scanline);
            return if changes_vblank { Step::EngineDots { dots: 1 } } else { Step::Idle };
        }
        let (first_dot, dots) = match ppu.cycle {
            ..LAST_VISIBLE_DOT => (0, dots_to(LAST_VISIBLE_DOT)),
            LAST_VISIBLE_DOT..LAST_SPRITE_FETCH_DOT => (LAST_VISIBLE_DOT, dots_to(LAST_SPRITE_FETCH_DOT)),
            _ => (LAST_SPRITE_FETCH_DOT, dots_to(LAST_DOT) - u32::from(position::skips_a_dot(ppu))),
        };
        // Sprite evaluation starts wherever OAMADDR points.
        let is_usual =
            (ppu.oamaddr == 0 || first_dot > 0) && !has_16th_address_bit(ppu) && ppu.mask_prev_rendering_enabled;
        if ppu.cycle == first_dot && is_usual && self.watch < Watch::Fetches {
            Step::Phase { dots }
        } else {
            Step::EngineDots { dots: dots.max(1) }
        }
    }

    /// Runs the phase that starts at the next dot. The PPU's clock is left for the caller to move.
    #[inline(always)]
    fn run_phase(&mut self, frame: &mut Frame<'_>, clock: &CpuClock, dots_due: u32) {
        let bus = &mut *frame.bus;
        let (ppu, memory) = (&mut bus.ppu, &bus.memory);
        let last_dot = match ppu.cycle {
            0 => {
                let may_hit_sprite_0 = ppu.spr_zero_visible && !ppu.status_spr_zero_hit;
                if ppu.is_visible_scanline && (may_hit_sprite_0 || frame.wanted_lines.contains(ppu.scanline)) {
                    draw::line(ppu, memory, &self.colours);
                }
                if ppu.is_prerender_scanline {
                    status::end_vertical_blank(ppu);
                } else {
                    sprite_evaluation::run(ppu, &self.sprite_index);
                }
                background::run_visible_dots(ppu, memory, dots_due >= LAST_DOT.into());
                LAST_VISIBLE_DOT
            }
            LAST_VISIBLE_DOT => {
                sprite_fetch::run(ppu, memory);
                LAST_SPRITE_FETCH_DOT
            }
            _ => {
                background::run_prefetch_dots(ppu, memory);
                LAST_DOT
            }
        };
        if self.watch == Watch::A12 && ppu.is_render_scanline {
            a12::show_phase_to_mapper(bus, clock);
        }
        bus.ppu.cycle = last_dot;
    }
}

/// Whether catching up may stop at the last whole phase, or must reach the very dot.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Precision {
    Phase,
    Dot,
}

/// The quickest exact way to run the PPU's next dots.
enum Step {
    /// Until the end of the line, nothing is fetched or evaluated.
    Idle,
    /// A phase of that many dots starts here.
    Phase { dots: u32 },
    /// No shortcut is exact for that many dots, so the engine runs them one by one.
    EngineDots { dots: u32 },
}

/// Runs up to `dots_due` dots of a line that isn't busy, and returns how many.
fn run_idle_dots(frame: &mut Frame<'_>, dots_due: u32) -> u32 {
    let bus = &mut *frame.bus;
    let from = bus.ppu.cycle;
    let dots = dots_due.min((LAST_DOT - from).into());
    let to = from + dots as u16;
    if bus.ppu.is_visible_scanline && frame.wanted_lines.contains(bus.ppu.scanline) {
        draw::blank_dots(bus, from, to);
    }
    background::shift_without_fetching(&mut bus.ppu, from, to);
    bus.ppu.cycle = to;
    dots
}

/// Has the engine run that many dots, all on one line or ending it, and returns how many. The PPU's clock is left for the
/// caller to move.
fn run_engine_dots(frame: &mut Frame<'_>, clock: &CpuClock, dots: u32) -> u32 {
    skip_unwanted_pixels(frame);
    let bus = &mut *frame.bus;
    let line = bus.ppu.scanline;
    let mapper_clock = board::a12_clock(&mut bus.mapper).copied();
    // The step from a line's last dot to the next line fetches nothing.
    if let Some(mapper_clock) = mapper_clock.filter(|_| bus.ppu.cycle < LAST_DOT) {
        for dots_ahead in 1..=dots {
            a12::wind_clock_back(bus, clock, mapper_clock, dots_ahead);
            bus.ppu_clock();
        }
        a12::set_clock(bus, mapper_clock);
    } else {
        for _ in 0..dots {
            bus.ppu_clock();
        }
    }
    frame.find_extra_sprites_after(line);
    dots
}

/// The engine finds sprite 0 hits by slightly different rules when it skips pixels, so it draws the lines that have that
/// sprite. Which lines do changes only after a line's last pixel.
fn skip_unwanted_pixels(frame: &mut Frame<'_>) {
    let ppu = &mut frame.bus.ppu;
    ppu.skip_rendering = frame.wanted_lines == WantedLines::None && !ppu.spr_zero_visible;
}

/// For a mapper that times the PPU's fetches: runs both through CPU cycles that the interpreter has run, in the engine's
/// order. Call it before the APU has counted them.
pub(super) fn run_with_mapper(frame: &mut Frame<'_>, clock: &CpuClock, cycles: Cycles) {
    for cycle in 1..=cycles {
        skip_unwanted_pixels(frame);
        let (line, cpu) = (frame.bus.ppu.scanline, &frame.bus.cpu);
        frame.bus.ppu_clock_to(cpu.master_clock + clock.ticks_before_access(cpu.cycle) - 1);
        board::clock_once(frame, cycle);
        clock.advance(frame.bus, 1);
        frame.bus.ppu_clock_to(frame.bus.cpu.master_clock - 1);
        frame.find_extra_sprites_after(line);
    }
}
