//! Whether the guests may have replaced a paused host.
//!
//! That host's session runs no frames, so its transport has to find the successor and give the room up by itself.

use std::time::Duration;

use web_time::Instant;

use crate::session::{PAUSE_RESPECTED, Pauses};

/// The pauses of a room's host, as a transport sees them: the host's own, or a guest's.
#[derive(Default)]
pub struct HostPauses {
    pauses: Pauses,
    last_replaceable: Option<Instant>,
}

impl HostPauses {
    /// Call it several times a second.
    pub fn note(&mut self, now: Instant, is_paused: bool) {
        self.pauses.note(now, is_paused);
        if self.is_replaceable(now) {
            self.last_replaceable = Some(now);
        }
    }

    /// Whether an election may be under way, or soon. That is so from halfway through the guests' wait, since each
    /// computer times the pause by itself, and the guests must say where they are before one of them takes over.
    pub fn is_replaceable(&self, now: Instant) -> bool {
        self.pauses.began(now).is_some_and(|began| now >= began + PAUSE_RESPECTED / 2)
    }

    /// Whether a link that has been silent for this long may have ended with such an election.
    pub fn could_explain(&self, silence: Duration, now: Instant) -> bool {
        self.last_replaceable.is_some_and(|at| now.saturating_duration_since(at) <= silence)
    }
}
