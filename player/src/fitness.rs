//! Whether a computer can keep up with a match.

use std::time::Duration;

use contra_netplay::{FrameCost, UNNOTICED_ROLLBACK};

/// Whether a player's computer is fast enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Fitness {
    Good,
    SlowForRollback,
    TooSlow,
}

impl Fitness {
    pub(crate) fn of(frame_cost: FrameCost, frame_period: Duration) -> Self {
        if frame_cost.shown > frame_period {
            Self::TooSlow
        } else if frame_cost.affordable_rollback(frame_period) < UNNOTICED_ROLLBACK {
            Self::SlowForRollback
        } else {
            Self::Good
        }
    }
}
