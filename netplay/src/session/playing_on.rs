//! Going on without those who are missing, and coming back to them.

use web_time::Instant;

use super::{Game, HoldReason, Place, Role, Session, guest::Stage, host::Host};
use crate::{Epoch, Peer};

impl Session {
    /// Whether this player has waited long enough to [`Self::play_on`].
    pub fn may_play_on(&self, now: Instant) -> bool {
        let match_state = &self.match_state;
        match &self.role {
            Role::Host(_) => Host::overdue_guests(match_state, now).next().is_some(),
            Role::Guest(guest) if guest.may_leave_paused_host(match_state, now) => true,
            Role::Guest(_) | Role::Spectator(_) => {
                match_state.has_other_players()
                    && matches!(match_state.absence_of(match_state.host, now), Some(HoldReason::Lost(_)))
            }
        }
    }

    /// Whom [`Self::play_on`] would leave behind.
    pub fn would_play_on_without(&self, now: Instant) -> Vec<Peer> {
        match &self.role {
            Role::Host(_) => Host::overdue_guests(&self.match_state, now).collect(),
            Role::Guest(_) | Role::Spectator(_) => {
                Vec::from_iter(self.may_play_on(now).then_some(self.match_state.host))
            }
        }
    }

    /// Stops waiting. A host's game goes on with the absent pads at rest, and a guest's goes on alone. In a match of
    /// two, the guest takes its seat again as soon as it can. In a larger one it keeps its own game: see
    /// [`Self::is_forked`]. The guests of a host who is only paused go on together, under another host.
    pub fn play_on(&mut self, now: Instant) {
        if !self.may_play_on(now) {
            return;
        }
        match &mut self.role {
            Role::Host(host) => host.play_on(&mut self.match_state, now),
            Role::Guest(guest) if self.match_state.is_paused_too_long(self.match_state.host, now) => {
                guest.leave_paused_host(&mut self.match_state, now);
            }
            Role::Guest(guest) => guest.play_on(&mut self.match_state),
            Role::Spectator(_) => {}
        }
    }

    /// Whether this is a guest whose game goes on without its host.
    pub fn is_playing_on(&self) -> bool {
        matches!(&self.role, Role::Guest(guest) if guest.stage.plays_on())
    }

    /// Whether this guest has played on without several others, and keeps that game until it chooses to
    /// [`Self::take_seat`].
    pub fn is_forked(&self) -> bool {
        matches!(&self.role, Role::Guest(guest) if guest.stage == Stage::Forked)
    }

    /// Whether this guest [`Self::is_forked`] and has a link to the room's host, so that it could [`Self::take_seat`].
    pub fn is_offered_seat(&self, now: Instant) -> bool {
        let host = self.match_state.peer_state(self.match_state.host);
        self.is_forked() && host.is_some_and(|host| !host.is_gone && host.link.lost_for(now).is_none())
    }

    /// Asks for the seat that [`Self::is_offered_seat`]. The game goes on alone until the host's state arrives.
    pub fn take_seat(&mut self, now: Instant, game: &impl Game) {
        if self.is_offered_seat(now)
            && let Role::Guest(guest) = &mut self.role
        {
            guest.stage = Stage::PlayingAlone;
            self.reconnect(self.match_state.host, false, game);
        }
    }

    /// As [`Self::join`], for a guest who [`Self::is_forked`] and has found the room as a newcomer. Its game goes on, with the
    /// same pads even if its seats are now others.
    pub fn rejoin(&mut self, now: Instant, place: Place, (host, epoch): (Peer, Epoch), game: &mut impl Game) {
        let frame = self.confirmed();
        let earlier = self.wiring();
        let mut wiring = earlier;
        for (seat, earlier_seat) in place.seats.iter().zip(self.match_state.seats.iter()) {
            wiring.0[seat.index()] = earlier.0[earlier_seat.index()];
        }
        *self = Self::unseated(now, place, host, epoch, self.match_state.config);
        // The new session knows nothing of the predicted frames, so the game goes back to the confirmed one.
        if game.import(frame, &game.export(frame)).is_ok()
            && let Role::Guest(guest) = &mut self.role
        {
            guest.stage = Stage::Forked;
            self.match_state.start_alone_at(frame, wiring);
        }
        self.reconnect(host, true, game);
    }
}
