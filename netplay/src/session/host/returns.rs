//! A guest who is back: it resumes, brings the game that it played alone, or starts over.

use web_time::Instant;

use super::state::Host;
use crate::{
    Frame, Peer,
    session::{
        Event, Game,
        event::{Violation, import},
        hashes::{self, HASH_EVERY},
        match_state::MatchState,
    },
    wire::{Control, Standing},
};

impl Host {
    /// For a seated guest whose game follows from the latest state that it was sent.
    pub(super) fn handle_seated_guests_standing(
        &mut self,
        match_state: &mut MatchState,
        now: Instant,
        peer: Peer,
        standing: Standing,
    ) {
        let Some(guest) = self.guest(peer) else { return };
        let may_adopt = guest.was_lost && match_state.config.adopts_states && match_state.seating.peers().count() == 2;
        match standing {
            Standing::Seated { confirmed, decisions } => {
                guest.was_lost = false;
                guest.decisions = guest.decisions.max(decisions);
                self.resume(match_state, peer, confirmed, decisions);
            }
            // It stays seated meanwhile, so the host's game still waits.
            Standing::Forked if may_adopt => self.ask_for_game(match_state, peer),
            Standing::Unseated | Standing::Voted | Standing::Forked => {
                self.start_over_with(match_state, now, peer, &standing);
            }
        }
    }

    pub(in crate::session) fn ask_for_game(&mut self, match_state: &mut MatchState, peer: Peer) {
        if let (Some(guest), Some(peer_state)) = (self.guest(peer), match_state.peer_state(peer)) {
            guest.asked_for_game_on = Some(peer_state.link.epoch);
            match_state.send(peer, Control::GameRequest);
        }
    }

    pub(in crate::session) fn is_asking_for_game(&self, match_state: &MatchState, now: Instant) -> bool {
        self.guests.iter().any(|guest| {
            let link = match_state.peer_state(guest.peer).map(|peer_state| &peer_state.link);
            link.is_some_and(|link| guest.asked_for_game_on == Some(link.epoch) && link.lost_for(now).is_none())
        })
    }

    /// Goes on from a guest's own game, unless another guest is playing this one. Returns whether it has.
    pub(in crate::session) fn adopt(
        &mut self,
        match_state: &mut MatchState,
        now: Instant,
        peer: Peer,
        state: &[u8],
        game: &mut impl Game,
    ) -> Result<bool, Violation> {
        if match_state.seating.peers().any(|seated| seated != match_state.me && seated != peer) {
            self.start_over_with(match_state, now, peer, &Standing::Forked);
            // This ends the guest's wait for a welcome, so that it is offered a seat again.
            match_state.send(peer, Control::Rollcall);
            return Ok(false);
        }
        let frame = match_state.timeline.frame;
        import(game, frame, state)?;
        self.start_over_with(match_state, now, peer, &Standing::Unseated);
        match_state.timeline.restart_at(frame);
        self.spectator_feed.restart();
        Ok(true)
    }

    /// Unseats a guest who can't resume. It is welcomed again, unless it prefers to keep its own game.
    pub(super) fn start_over_with(
        &mut self,
        match_state: &mut MatchState,
        now: Instant,
        peer: Peer,
        standing: &Standing,
    ) {
        let keeps_own_game = *standing == Standing::Forked;
        if keeps_own_game && match_state.seating.has(peer) {
            match_state.events.push_back((peer, Event::PlayedOn));
        }
        self.unseat(match_state, now, peer);
        if let Some(guest) = self.guest(peer) {
            guest.wants_seat = !keeps_own_game;
            guest.asked_for_game_on.take_if(|_| !keeps_own_game);
        }
    }

    /// Goes on with a guest who has reconnected, and sends it what may have died with its last link.
    fn resume(&mut self, match_state: &mut MatchState, peer: Peer, guest_confirmed: Frame, guest_decisions: u32) {
        let timeline = &match_state.timeline;
        let confirmed = guest_confirmed.min(timeline.end_of(match_state.seats)).max(timeline.confirmed);
        let barrier = hashes::last_hash_frame(confirmed + match_state.delay().into()) + HASH_EVERY;
        if let Some(guest) = match_state.peer_state_mut(peer) {
            guest.hash_history.barrier = Some(barrier);
        }
        match_state.send(peer, Control::Resume { barrier });
        for decision in self.unacknowledged.iter().filter(|decision| decision.number > guest_decisions) {
            match_state.send(peer, Control::Decision(decision.clone()));
        }
        match_state.send(peer, self.away.message());
    }
}
