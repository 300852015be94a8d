//! Whether this computer's frontend runs enough frames to count as playing.

use std::time::Duration;

use web_time::Instant;

use super::timeouts::{PASSED_OVER_AFTER, PAUSED_AFTER};

/// A frontend whose frames are this far apart on average *crawls*, as in a throttled window, and counts as paused. It
/// is under a quarter of full speed, so a slow computer and RetroArch's usual slow motion still play.
const CRAWLING_GAP: Duration = Duration::from_millis(70);
/// Each gap is one part in this many of the mean, so it takes at least this many slow frames to crawl.
const SMOOTHING: u32 = 8;

/// The pace of this computer's frames.
#[derive(Default)]
pub struct FramePace {
    last_frame: Option<Instant>,
    /// A gap counts as [`PAUSED_AFTER`] at most, so that one long pause is not a crawl.
    mean_gap: Duration,
    /// Since when it has neither crawled nor stopped for [`PASSED_OVER_AFTER`].
    steady_since: Option<Instant>,
}

impl FramePace {
    /// A frame has begun.
    pub fn note_frame(&mut self, now: Instant) {
        let gap = now.saturating_duration_since(self.last_frame.replace(now).unwrap_or(now));
        self.mean_gap = (self.mean_gap * (SMOOTHING - 1) + gap.min(PAUSED_AFTER)) / SMOOTHING;
        if self.steady_since.is_none() || gap >= PASSED_OVER_AFTER || self.is_crawling() {
            self.steady_since = Some(now);
        }
    }

    /// Whether frames come so seldom that this computer counts as paused, even while it runs one.
    pub fn is_crawling(&self) -> bool {
        self.mean_gap >= CRAWLING_GAP
    }

    /// For how long the other computers have had no reason to pass this one over in an election.
    pub(super) fn steady_for(&self, now: Instant) -> Duration {
        now.saturating_duration_since(self.steady_since.unwrap_or(now))
    }
}
