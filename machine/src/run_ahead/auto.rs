//! How many frames Auto takes.
//!
//! Before it shows a frame on which the buttons have changed, Auto *checks* that the frames which it would leave out show
//! nothing of that change. If one does, it takes fewer at once. So no frame of a reaction is skipped, even the first time
//! that a game answers sooner than it used to. It then *searches* on for the reaction, a frame at a time, to learn whether
//! it could take more.

use std::time::Duration;

use contra_netplay::{FrameCost, UNNOTICED_ROLLBACK};

use super::{lag_probe::LagProbe, recent_lags::RecentLags, setting::MAX_FRAMES_AHEAD};
use crate::{input::Controls, machine::Machine, picture::Picture};

/// A press that shows in none of this many frames counts as one that the game ignores.
const FRAMES_SEARCHED: usize = 6;
/// Each frame of a search puts the next search off by this many, which bounds their cost however fast the buttons change.
const WAIT_FOR_EACH_FRAME_SEARCHED: u32 = 3;
/// Taking more frames skips some, once. That waits for a press after the buttons have been steady for this many frames,
/// by when the last reaction is on screen and the next has not begun.
const STEADY_FRAMES: u32 = MAX_FRAMES_AHEAD as u32 + 1;
/// More frames are taken only if they fit in this share of the time, so that a computer at its limit doesn't waver.
const SHARE_TO_TAKE_MORE: f32 = 0.8;

/// How the buttons differ from those of the frame before.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    None,
    /// Some were let go, and none was pressed.
    Release,
    Press,
}

impl Change {
    fn between(before: &Controls, now: &Controls) -> Self {
        let mut pads = before.pads.iter().zip(&now.pads).map(|(before, now)| (before.pressed(), now.pressed()));
        if pads.clone().any(|(before, now)| now & !before != 0) {
            Self::Press
        } else if pads.any(|(before, now)| before != now) {
            Self::Release
        } else {
            Self::None
        }
    }
}

/// The most frames that can be taken in `time`, on a frame that also has a check and a rollback.
fn affordable_frames(cost: FrameCost, time: Duration) -> usize {
    let fits = |&frames: &u32| cost.hidden * (frames + UNNOTICED_ROLLBACK) + cost.shown * 2 * frames <= time;
    (1..=MAX_FRAMES_AHEAD as u32).take_while(fits).count()
}

pub(crate) struct Auto<M: Machine> {
    frames_taken: usize,
    lags: RecentLags,
    probe: LagProbe<M>,
    frames_since_change: u32,
    frames_until_next_search: u32,
}

impl<M: Machine> Auto<M> {
    /// `state` and `picture` only give the sizes of its memory.
    pub(crate) fn new(state: &M::State, picture: &Picture) -> Self {
        Self {
            frames_taken: 0,
            lags: RecentLags::default(),
            probe: LagProbe::new(state, picture),
            frames_since_change: 0,
            frames_until_next_search: 0,
        }
    }

    /// For a shown frame that Auto has no say in. It starts from 0 again afterwards.
    pub(crate) fn stand_by(&mut self) {
        self.frames_taken = 0;
        self.probe.stop();
    }

    /// Whether what it takes depends on the cost of a hidden frame, which it doesn't if shown ones rule run-ahead out.
    pub(crate) fn needs_hidden_cost(machine: &M, cost: FrameCost) -> bool {
        let time = cost.time_to_resimulate(machine.info().frame_period);
        affordable_frames(FrameCost { hidden: Duration::ZERO, ..cost }, time) > 0
    }

    /// Call this before each shown frame, with the controls of the frame before it and its own. The game is left as it was.
    pub(crate) fn choose_frames(&mut self, machine: &mut M, controls: [Controls; 2], cost: FrameCost) -> usize {
        let change = Change::between(&controls[0], &controls[1]);
        let was_steady = self.frames_since_change >= STEADY_FRAMES;
        self.frames_since_change = if change == Change::None { self.frames_since_change.saturating_add(1) } else { 0 };
        self.frames_until_next_search = self.frames_until_next_search.saturating_sub(1);
        self.lags.count_frame();

        let time = cost.time_to_resimulate(machine.info().frame_period);
        let affordable = affordable_frames(cost, time);
        if self.frames_taken > affordable {
            // With one less at a time, the picture stands still instead of going back.
            self.frames_taken -= 1;
        } else if change == Change::Press && was_steady {
            let easily_affordable = affordable_frames(cost, time.mul_f32(SHARE_TO_TAKE_MORE));
            self.frames_taken = self.frames_taken.max(self.lags.least().min(easily_affordable));
        }

        let frames_to_compare = self.frames_to_compare(change, affordable > 0);
        if frames_to_compare > 0 {
            self.probe.start(machine, controls, frames_to_compare);
            for _ in 0..self.frames_taken {
                self.compare_next_frame(machine);
            }
        } else if self.probe.is_measuring() {
            self.frames_until_next_search += WAIT_FOR_EACH_FRAME_SEARCHED;
            self.compare_next_frame(machine);
        }
        self.frames_taken
    }

    /// How far to follow a change: through the check, and through a search if one is due.
    fn frames_to_compare(&self, change: Change, can_afford_search: bool) -> usize {
        let may_search = can_afford_search && self.frames_until_next_search == 0;
        match change {
            Change::None => 0,
            Change::Press if may_search => FRAMES_SEARCHED,
            // Games ignore most releases, so this looks only for one that would stop Auto from taking more.
            Change::Release if may_search => self.frames_taken + 1,
            Change::Press | Change::Release => self.frames_taken,
        }
    }

    fn compare_next_frame(&mut self, machine: &mut M) {
        if let Some(lag) = self.probe.compare_next_frame(machine) {
            self.lags.add(lag);
            self.frames_taken = self.frames_taken.min(lag);
        }
    }
}
