//! Going on without those who are missing, and coming back to them.

use web_time::Instant;

use super::{Game, HoldReason, Place, Role, Session, guest::Stage, host::Host};
use crate::{Epoch, Peer};

impl Session {
    /// Whether this player has waited long enough to [`Self::play_on`].
    pub fn may_play_on(&self, now: Instant) -> bool {
        let match_state = &self.match_state;
        match &self.role {
            Role::Host(_) => match_state.seating.peers().any(|peer| Host::may_do_without(match_state, peer, now)),
            _ => {
                match_state.has_other_players()
                    && matches!(match_state.absence_of(match_state.host, now), Some(HoldReason::Lost(_)))
            }
        }
    }

    /// Stops waiting. A host's game goes on with the absent pads at rest, and a guest's goes on alone. Two are
    /// back together as soon as they can be. A guest among more [`Self::is_apart`].
    pub fn play_on(&mut self, now: Instant) {
        match (self.may_play_on(now), &mut self.role) {
            (true, Role::Host(host)) => host.play_on(&mut self.match_state, now),
            (true, Role::Guest(guest)) => guest.play_on(&mut self.match_state),
            _ => {}
        }
    }

    /// Whether this is a guest whose game goes on without its host.
    pub fn is_playing_on(&self) -> bool {
        matches!(&self.role, Role::Guest(guest) if guest.stage.plays_on())
    }

    /// Whether this guest has played on without several others, and keeps that game until it chooses to
    /// [`Self::take_seat`].
    pub fn is_apart(&self) -> bool {
        matches!(&self.role, Role::Guest(guest) if guest.stage == Stage::Forked)
    }

    /// Whether it is apart, and has the room's host within reach.
    pub fn is_offered_seat(&self, now: Instant) -> bool {
        let host = self.match_state.peer_state(self.match_state.host);
        self.is_apart() && host.is_some_and(|host| !host.is_gone && host.link.lost_for(now).is_none())
    }

    /// Takes up the offer. The game goes on alone until the host's state arrives.
    pub fn take_seat(&mut self, now: Instant, game: &impl Game) {
        if let (true, Role::Guest(guest)) = (self.is_offered_seat(now), &mut self.role) {
            guest.stage = Stage::PlayingAlone;
            self.reconnect(self.match_state.host, false, game);
        }
    }

    /// As [`Self::join`], for a guest who is apart and has found the room as a newcomer. Its game goes on, with the
    /// same pads even if its seats are now others.
    pub fn rejoin(&mut self, now: Instant, place: Place, link: (Peer, Epoch), game: &mut impl Game) {
        let (frame, earlier) = (self.confirmed(), self.wiring());
        let mut wiring = earlier;
        for (seat, earlier_seat) in place.seats.iter().zip(self.match_state.seats.iter()) {
            wiring.0[seat.index()] = earlier.0[earlier_seat.index()];
        }
        *self = Self::unseated(now, place, link, self.match_state.config);
        if let (Role::Guest(guest), Ok(())) = (&mut self.role, game.import(frame, &game.export(frame))) {
            guest.stage = Stage::Forked;
            self.match_state.start_alone_at(frame, wiring);
        }
        self.reconnect(link.0, true, game);
    }
}
