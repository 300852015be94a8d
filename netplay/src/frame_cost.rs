//! What emulating a frame costs a computer, and so how much rollback it can afford.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A rollback of up to this many frames goes unnoticed by the player, so Auto allows it instead of adding input delay.
pub const UNNOTICED_ROLLBACK: u32 = 3;

/// The measured time that one frame of the game takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FrameCost {
    /// With picture and sound.
    pub shown: Duration,
    /// With neither, as when it is resimulated.
    pub hidden: Duration,
}

impl FrameCost {
    /// The time in each frame's `period` that is left for resimulating. Emulation gets half of the period; the rest is
    /// for painting, for the frontend, and for frames that cost more than the last few did.
    pub fn time_to_resimulate(self, period: Duration) -> Duration {
        (period / 2).saturating_sub(self.shown)
    }

    /// How many frames of an unnoticed rollback fit in that time.
    pub fn affordable_rollback(self, period: Duration) -> u32 {
        let time = self.time_to_resimulate(period);
        (1..=UNNOTICED_ROLLBACK).take_while(|&frames| self.hidden <= time / frames && !time.is_zero()).count() as u32
    }

    /// The higher of each cost.
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        Self { shown: self.shown.max(other.shown), hidden: self.hidden.max(other.hidden) }
    }
}
