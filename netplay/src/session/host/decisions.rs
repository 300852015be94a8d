//! Making a decision, and sending it to the guests.

use web_time::Instant;

use super::state::Host;
use crate::{
    Frame,
    session::match_state::{MAX_OPEN_DECISIONS, MatchState},
    wire::{Change, Control, Decision},
};

impl Host {
    /// The host stops at half of the guests' limit, since they may confirm frames later than it does.
    pub(in crate::session) fn has_too_many_open_decisions(&self, match_state: &MatchState) -> bool {
        self.unacknowledged.len().max(match_state.timeline.unconfirmed_changes()) >= MAX_OPEN_DECISIONS / 2
    }

    /// Makes the change on the first frame that can still have one. Returns false if too many are under way.
    pub(in crate::session) fn decide(&mut self, match_state: &mut MatchState, now: Instant, change: Change) -> bool {
        let has_room = !self.has_too_many_open_decisions(match_state);
        if has_room {
            self.announce(match_state, now, next_open_frame(match_state), change);
        }
        has_room
    }

    /// Applies a change here, and sends it to the seated guests.
    pub(super) fn announce(&mut self, match_state: &mut MatchState, now: Instant, frame: Frame, change: Change) {
        match_state.apply(now, frame, &change);
        let decision = Decision { number: match_state.decisions, frame, change };
        for guest in &self.guests {
            // A newcomer gets a welcome in place of the decision that seats it.
            if match_state.seating.has(guest.peer) && !guest.wants_seat {
                match_state.send(guest.peer, Control::Decision(decision.clone()));
            }
        }
        self.unacknowledged.push_back(decision);
    }

    pub(in crate::session) fn input_was_late(&mut self, match_state: &mut MatchState, now: Instant, at_delay: u8) {
        if let Some(change) = self.tuning.after_late_input(match_state, now, at_delay) {
            self.decide(match_state, now, change);
        }
    }
}

/// The first frame that a new decision can be for. No guest can have confirmed a frame that the host has sent no input
/// for.
pub(in crate::session) fn next_open_frame(match_state: &MatchState) -> Frame {
    match_state.timeline.end_of(match_state.seats).max(match_state.timeline.first_frame_after_changes())
}
