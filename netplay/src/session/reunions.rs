//! Coming back to a room with a game of one's own: a guest gives it up for a seat, or the host goes on from it.

use web_time::Instant;

use super::{
    Game, Place, Role, Session,
    guest::{Apart, Stage, Wish},
};
use crate::{
    Epoch, Peer,
    wire::{Control, SaveRecord},
};

impl Session {
    fn apart(&self) -> Option<Apart> {
        if let Role::Guest(guest) = &self.role { guest.stage.apart() } else { None }
    }

    /// As [`Self::join`], for a host or guest who has a match's game, and has found the room as a newcomer. It keeps that
    /// game, with the same pads even if its seats are now others. If it was not playing alone, it [`Self::is_stranded`].
    pub fn rejoin(&mut self, now: Instant, place: Place, (host, epoch): (Peer, Epoch), game: &mut impl Game) {
        let plays_on = match &self.role {
            Role::Host(_) => !self.has_other_players(),
            Role::Guest(_) | Role::Spectator(_) => self.is_playing_on(),
        };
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
            guest.stage = Stage::Apart(Apart { plays_on, wish: Wish::KeepGame });
            self.match_state.start_alone_at(frame, wiring);
        }
        self.reconnect(host, true);
    }

    /// Whether this guest has no seat, and a game that stands still where its last match stopped.
    pub fn is_stranded(&self) -> bool {
        self.apart().is_some_and(|apart| !apart.plays_on)
    }

    fn may_take_seat(&self, now: Instant) -> bool {
        let host = self.match_state.peer_state(self.match_state.host);
        self.apart().is_some_and(|apart| apart.wish == Wish::KeepGame)
            && host.is_some_and(|host| !host.is_gone && host.link.lost_for(now).is_none())
    }

    /// Whether this guest plays on alone and has a link to the room's host, so that it could [`Self::take_seat`].
    pub fn is_offered_seat(&self, now: Instant) -> bool {
        self.is_playing_on() && self.may_take_seat(now)
    }

    /// For a guest who [`Self::is_offered_seat`] or [`Self::is_stranded`]: gives its game up. That goes on as it is until
    /// the host's state arrives.
    pub fn take_seat(&mut self, now: Instant) {
        if self.may_take_seat(now) {
            self.set_wish(Wish::TakeSeat);
            self.reconnect(self.match_state.host, false);
        }
    }

    /// Answers [`super::Event::GameRequested`].
    pub fn send_game(&mut self, now: Instant, save: SaveRecord, game: &impl Game) {
        if self.may_take_seat(now) {
            self.set_wish(Wish::SentGame);
            let state = game.export(self.confirmed());
            self.match_state.send(self.match_state.host, Control::Game { save, state });
        }
    }

    fn set_wish(&mut self, wish: Wish) {
        if let Role::Guest(guest) = &mut self.role
            && let Stage::Apart(apart) = &mut guest.stage
        {
            apart.wish = wish;
        }
    }

    /// For a host: whether that guest has neither a seat nor a wish for one.
    pub fn stays_apart(&self, peer: Peer) -> bool {
        matches!(&self.role, Role::Host(host) if !self.is_seated(peer) && !host.has_seat_request_from(peer))
    }

    /// For a host: asks that guest for the game that it keeps, which comes as [`super::Event::GameArrived`].
    pub fn ask_for_game(&mut self, peer: Peer) {
        if let Role::Host(host) = &mut self.role {
            host.ask_for_game(&mut self.match_state, peer);
        }
    }

    /// Whether such a request is on a link that is still up, and has not been answered.
    pub fn is_asking_for_game(&self, now: Instant) -> bool {
        matches!(&self.role, Role::Host(host) if host.is_asking_for_game(&self.match_state, now))
    }

    /// For a host: goes on from that guest's game, and seats the guest. Returns whether it has. It doesn't if anyone else
    /// has taken a seat meanwhile, or if the state is bad, which drops the guest.
    #[must_use]
    pub fn adopt(&mut self, now: Instant, peer: Peer, state: &[u8], game: &mut impl Game) -> bool {
        let Role::Host(host) = &mut self.role else { return false };
        host.adopt(&mut self.match_state, now, peer, state, game).unwrap_or_else(|violation| {
            self.match_state.report_violation(peer, violation);
            false
        })
    }
}
