//! The lags that a game has lately shown.

use super::setting::MAX_FRAMES_AHEAD;

/// Fewer measurements than this say too little about a game.
const LEAST_MEASUREMENTS: u64 = 3;
/// A lag is forgotten once this many frames have passed without it, and this many measurements. A player who rests thus
/// keeps what was measured, and a game whose actions differ in lag isn't shown now sooner and now later.
const FRAMES_REMEMBERED: u64 = 480;
const MEASUREMENTS_REMEMBERED: u64 = 8;

/// A point in play, as counts of all that came before it.
#[derive(Clone, Copy, Default)]
struct Moment {
    frames: u64,
    measurements: u64,
}

#[derive(Default)]
pub(super) struct RecentLags {
    now: Moment,
    /// When each lag was last measured. The last also stands for all longer ones.
    last_seen: [Option<Moment>; MAX_FRAMES_AHEAD + 1],
}

impl RecentLags {
    pub(super) fn count_frame(&mut self) {
        self.now.frames += 1;
    }

    pub(super) fn add(&mut self, lag: usize) {
        self.now.measurements += 1;
        self.last_seen[lag.min(MAX_FRAMES_AHEAD)] = Some(self.now);
    }

    /// It is 0 until enough is known.
    pub(super) fn least(&self) -> usize {
        if self.now.measurements < LEAST_MEASUREMENTS {
            return 0;
        }
        let is_recent = |seen: Moment| {
            self.now.frames - seen.frames < FRAMES_REMEMBERED
                || self.now.measurements - seen.measurements < MEASUREMENTS_REMEMBERED
        };
        self.last_seen.iter().position(|seen| seen.is_some_and(is_recent)).unwrap_or(0)
    }
}
