//! How far each computer may confirm, so that neither an election nor an unseating undoes a confirmed frame.

use super::state::Host;
use crate::{Frame, Peer, session::match_state::MatchState};

impl Host {
    /// Whether there are enough guests to elect another host.
    fn could_be_replaced(match_state: &MatchState) -> bool {
        match_state.has_other_players() && match_state.seating.guests_with_open_frames(match_state.me) >= 2
    }

    /// While it could be replaced, the host confirms only what some guest has confirmed. The next host starts from the
    /// guests' latest confirmed state, and so loses none of this host's frames.
    pub(in crate::session) fn limit_own_confirmation(&self, match_state: &mut MatchState) {
        match_state.timeline.confirmable_to = Self::could_be_replaced(match_state).then_some(self.guest_confirmed);
    }

    /// How far this guest may confirm, or `None` if it is the only one and needs no limit.
    ///
    /// That is as far as the host has everyone's input. But until another guest has heard that this one is seated, the
    /// others would hold an election without it, so it may confirm only what the host has confirmed.
    pub(in crate::session) fn confirm_limit(&self, match_state: &MatchState, guest: Peer) -> Option<Frame> {
        if !Self::could_be_replaced(match_state) {
            return None;
        }
        let seated_by = match_state.seating.last_change(match_state.seating.seats_of(guest));
        let mut others = self.guests.iter().filter(|other| other.peer != guest && match_state.seating.has(other.peer));
        let is_known = others.clone().next().is_none() || others.any(|other| other.decisions >= seated_by);
        Some(if is_known { match_state.timeline.known_to() } else { match_state.timeline.confirmed })
    }
}
