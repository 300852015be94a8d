//! Tells the player and the other computers which of them runs slower than real time.

use web_time::Instant;

use super::{Culprit, Event, match_state::MatchState};
use crate::{Peer, wire::Control};

impl MatchState {
    /// Call it for each frame that this computer has played, or has held for a reason other than its own resimulation.
    pub(super) fn keep_pace(&mut self, now: Instant) {
        if self.slowness.count_frame(now, self.config.frame_period) && self.has_other_players() {
            self.note_slow(now, self.me);
            if self.me != self.host {
                self.send(self.host, Control::Slow(self.me));
            }
        }
    }

    /// That player's computer has said that it is slow. A host passes this on.
    pub(super) fn note_slow(&mut self, now: Instant, slow: Peer) {
        if !self.seating.has(slow) {
            return;
        }
        if self.slowness.note_slow(now, slow) {
            let culprit = if slow == self.me { Culprit::OurComputer } else { Culprit::TheirComputer };
            self.events.push_back((slow, Event::Slowed(culprit)));
        }
        if self.me == self.host && self.slowness.is_announcement_due(now, slow) {
            for guest in Vec::from_iter(self.seating.peers().filter(|&peer| peer != slow)) {
                self.send(guest, Control::Slow(slow));
            }
        }
    }
}
