//! Counts the frames on which the game holds, to tell when the delay is too short and what to name as the cause.

use std::time::Duration;

use web_time::Instant;

use super::{Culprit, HoldReason};

const WINDOW: Duration = Duration::from_secs(5);
/// Holds aren't counted for this long after a join, a pause or a lost link, while the games get back in step.
const GRACE: Duration = Duration::from_secs(1);
/// The player is told of this many holds in one window, which is about 5% of its frames.
const OFTEN: u32 = 15;
const BLAME_EVERY: Duration = Duration::from_secs(30);

pub(super) struct Holds {
    excused_until: Instant,
    /// Frames for which the game has been standing still, for any reason.
    pub(super) in_a_row: u32,
    /// The hold in progress is for late input, as far as is known yet.
    waiting: bool,
    /// When a hold for late input last ended.
    last_late: Option<Instant>,
    window_start: Instant,
    /// The frames held in this window, here and in the next two fields, by reason.
    for_input: u32,
    for_clock_sync: u32,
    for_resimulation: u32,
    last_blame: Option<Instant>,
}

impl Holds {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            excused_until: now + GRACE,
            in_a_row: 0,
            waiting: false,
            last_late: None,
            window_start: now,
            for_input: 0,
            for_clock_sync: 0,
            for_resimulation: 0,
            last_blame: None,
        }
    }

    /// Forgets the holds so far, and counts none for the next [`GRACE`].
    pub(super) fn excuse(&mut self, now: Instant) {
        *self = Self { in_a_row: self.in_a_row, last_blame: self.last_blame, ..Self::new(now) };
    }

    pub(super) fn held(&mut self, now: Instant, reason: HoldReason) {
        self.in_a_row += 1;
        match reason {
            HoldReason::Paused(_) | HoldReason::Lost(_) => self.excuse(now),
            _ if now < self.excused_until => {}
            HoldReason::Input => {
                self.waiting = true;
                self.for_input += 1;
            }
            HoldReason::ClockSync => self.for_clock_sync += 1,
            HoldReason::Resimulation => self.for_resimulation += 1,
        }
    }

    /// The game has advanced. Returns whether this ends the second hold for late input in one [`WINDOW`], which is over
    /// 0.5% of its frames.
    pub(super) fn advanced(&mut self, now: Instant) -> bool {
        self.in_a_row = 0;
        if !std::mem::take(&mut self.waiting) {
            return false;
        }
        let too_often = self.last_late.is_some_and(|earlier| now - earlier <= WINDOW);
        self.last_late = (!too_often).then_some(now);
        too_often
    }

    /// At the end of a window, the cause to tell the player of, if any. Call it only when the game has advanced, so
    /// that a hold which turns out to be a lost link is never counted.
    pub(super) fn blame(&mut self, now: Instant, frames_are_slow: bool) -> Option<Culprit> {
        if now - self.window_start < WINDOW {
            return None;
        }
        let counts = [
            (std::mem::take(&mut self.for_input), Culprit::Link),
            (std::mem::take(&mut self.for_clock_sync), Culprit::TheirComputer),
            (
                std::mem::take(&mut self.for_resimulation) + if frames_are_slow { OFTEN } else { 0 },
                Culprit::OurComputer,
            ),
        ];
        self.window_start = now;
        let (_, culprit) = counts.into_iter().filter(|&(count, _)| count >= OFTEN).max_by_key(|&(count, _)| count)?;
        if self.last_blame.is_some_and(|last| now - last < BLAME_EVERY) {
            return None;
        }
        self.last_blame = Some(now);
        Some(culprit)
    }
}
