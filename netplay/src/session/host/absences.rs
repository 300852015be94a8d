//! Guests who are paused, lost or gone: telling the others, and going on without them.

use web_time::Instant;

use super::state::{Away, Host};
use crate::{
    Peer,
    session::{HoldReason, exchange::MAX_AHEAD, match_state::MatchState},
    wire::{Change, Control},
};

/// How many frames of a departed seat's last input are sent to the other guests. None of them lacks more than this.
const TAIL: u32 = 2 * MAX_AHEAD;

impl Host {
    /// Frees the seats of those who are gone for good, and forgets them.
    pub(in crate::session) fn remove_gone_guests(&mut self, match_state: &mut MatchState, now: Instant) {
        while let Some(gone) = match_state.peer_states.iter().find(|guest| guest.is_gone) {
            let peer = gone.peer;
            self.unseat(match_state, now, peer);
            self.guests.retain(|guest| guest.peer != peer);
            match_state.peer_states.retain(|guest| guest.peer != peer);
        }
    }

    /// Ends a guest's input where the host's copy of it ends. No one has confirmed any more of it than that.
    pub(super) fn unseat(&mut self, match_state: &mut MatchState, now: Instant, peer: Peer) {
        let seats = match_state.seating.seats_of(peer);
        if seats.is_empty() {
            return;
        }
        // The host's game goes on without it, so its own must not arrive to replace that.
        if let Some(guest) = self.guest(peer) {
            guest.asked_for_game_on = None;
        }
        let timeline = &match_state.timeline;
        let end = timeline.end_of(seats).max(timeline.confirmed);
        let tail = |seat| end.back(TAIL).until(end).map(|frame| timeline.log(seat).get_or_predict(frame)).collect();
        let tails = seats.iter().map(tail).collect();
        self.announce(match_state, now, end, Change::Vacate { peer, tails });
    }

    /// The seated guests who are lost, or have been paused for so long that the host may play on without them.
    pub(in crate::session) fn overdue_guests(match_state: &MatchState, now: Instant) -> impl Iterator<Item = Peer> {
        match_state.seating.peers().filter(move |&peer| {
            matches!(match_state.absence_of(peer, now), Some(HoldReason::Lost(_)))
                || match_state.is_paused_too_long(peer, now)
        })
    }

    pub(in crate::session) fn play_on(&mut self, match_state: &mut MatchState, now: Instant) {
        for peer in Vec::from_iter(Self::overdue_guests(match_state, now)) {
            self.unseat(match_state, now, peer);
            // When the guest is back, its answer gets it a new welcome.
            match_state.send(peer, Control::Rollcall);
        }
    }

    pub(super) fn tell_who_is_away(&mut self, match_state: &mut MatchState, now: Instant) {
        let mut away = Away::default();
        for peer in match_state.seating.peers() {
            let seats = match_state.seating.seats_of(peer);
            match match_state.absence_of(peer, now) {
                Some(HoldReason::Lost(_)) => away.lost = away.lost | seats,
                Some(_) => away.paused = away.paused | seats,
                None => {}
            }
        }
        if away != self.away {
            self.away = away;
            for guest in &self.guests {
                match_state.send(guest.peer, away.message());
            }
        }
    }
}
