//! Counts the frames on which the game holds, to tell when the delay is too short and when a link is to blame.

use std::time::Duration;

use web_time::Instant;

use super::HoldReason;

const WINDOW: Duration = Duration::from_secs(5);
/// Holds aren't counted for this long after a join, a pause or a lost link, while the games get back in step.
const GRACE: Duration = Duration::from_secs(1);
/// A hold of this many frames is a cut or a frozen process, which no delay would have covered.
const OUTAGE: u32 = 15;
/// The player is told of this many holds, which is about 5% of the frames, in each of two windows in a row.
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
    /// Holds until then follow from the last one, and don't show that the delay is too short.
    settling_until: Instant,
    window_start: Instant,
    /// The frames held for late input in this window, and in the one before.
    for_input: u32,
    for_input_before: u32,
    last_blame: Option<Instant>,
}

impl Holds {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            excused_until: now + GRACE,
            in_a_row: 0,
            waiting: false,
            last_late: None,
            settling_until: now,
            window_start: now,
            for_input: 0,
            for_input_before: 0,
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
            HoldReason::ClockSync | HoldReason::Resimulation => {}
        }
    }

    /// The game has advanced. Returns whether this ends the second hold for late input in one [`WINDOW`], which is over
    /// 0.5% of its frames.
    pub(super) fn advanced(&mut self, now: Instant) -> bool {
        let was_outage = std::mem::take(&mut self.in_a_row) >= OUTAGE;
        if !std::mem::take(&mut self.waiting) || now < self.settling_until && !was_outage {
            return false;
        }
        self.settling_until = now + GRACE;
        if was_outage {
            self.last_late = None;
            return false;
        }
        let too_often = self.last_late.is_some_and(|earlier| now - earlier <= WINDOW);
        self.last_late = (!too_often).then_some(now);
        too_often
    }

    /// At the end of a window, whether to tell the player that input keeps coming late. Call it only when the game has
    /// advanced, so that a hold which turns out to be a lost link is never counted.
    pub(super) fn blames_link(&mut self, now: Instant, is_anyone_slow: bool) -> bool {
        if is_anyone_slow {
            self.for_input = 0;
        }
        if now - self.window_start < WINDOW {
            return false;
        }
        self.window_start = now;
        let is_often = self.for_input.min(self.for_input_before) >= OFTEN;
        self.for_input_before = std::mem::take(&mut self.for_input);
        let is_due = is_often && self.last_blame.is_none_or(|last| now - last >= BLAME_EVERY);
        if is_due {
            self.last_blame = Some(now);
        }
        is_due
    }
}
