//! A party that takes turns: sitting out, the queue, passing the pad, and the number of seats.
//!
//! A guest who sits out becomes a spectator, and so holds no one up. A host can't, so their seat stays theirs and plays
//! nothing, and another seat is opened in its place.

use std::time::Duration;

use contra_machine::Machine;
use contra_netplay::{
    Peer, SEATS, Seats, Wiring,
    room::{NetCommand, Refusal, Role},
    wire::Request,
};

use super::state::Room;
use crate::{context::Context, notice::Notice};

/// A spectator who has not taken the seat that is kept for them in this time goes to the end of the queue.
const TIME_TO_TAKE_SEAT: Duration = Duration::from_secs(10);
/// A change of place that has come to nothing is asked for again no sooner than this.
const TIME_BETWEEN_CHANGES: Duration = Duration::from_secs(2);

impl<M: Machine> Room<M> {
    /// Gives this player's seats up, and with `wants_seat` goes to the end of the queue.
    pub(crate) fn sit_out(&mut self, context: &mut Context<M>, wants_seat: bool) {
        match self.role() {
            Role::Host => {
                self.lobby.set_host_sitting_out(true);
                self.deal_pads(context, false);
            }
            Role::Guest => self.ask_for_seats(context, 0),
            Role::Spectator => return,
        }
        self.lobby.set_wants_seat(wants_seat);
    }

    pub(crate) fn is_sitting_out(&self) -> bool {
        self.role() == Role::Spectator || self.lobby.is_hosting() && self.lobby.roster().is_host_sitting_out
    }

    /// For someone who sits out.
    pub(crate) fn set_wants_seat(&mut self, wants_seat: bool) {
        if self.is_sitting_out() {
            self.lobby.set_wants_seat(wants_seat);
        }
    }

    /// Who would get this player's pad: whoever is next up, or else the next player.
    pub(super) fn pad_would_go_to(&self) -> Option<Peer> {
        let roster = self.lobby.roster();
        let can_make_way = match self.role() {
            Role::Host => roster.open_seats != Seats::ALL,
            Role::Guest => !roster.spectators.are_shut_out,
            Role::Spectator => false,
        };
        let next = self.lobby.next_up().filter(|_| can_make_way).or(self.lobby.player_after(self.lobby.me()));
        next.filter(|_| !self.is_sitting_out())
    }

    pub(crate) fn pass_pad(&mut self, context: &mut Context<M>) {
        match self.pad_would_go_to() {
            Some(next) if Some(next) == self.lobby.next_up() => self.sit_out(context, true),
            Some(_) => self.request(context, Request::PassPad),
            None => {}
        }
    }

    /// For a host. No one can take a pad by passing one that they don't have.
    pub(super) fn swap_pads_with_next(&mut self, context: &mut Context<M>, from: Peer) {
        let seat_of = |peer| Some(self.lobby.seats_of(peer).first()?.index());
        let mut wiring = self.wiring();
        if let Some((own, next)) = seat_of(from).zip(self.lobby.player_after(from).and_then(seat_of))
            && usize::from(wiring.0[own]) < SEATS
        {
            wiring.0.swap(own, next);
            self.rewire(context, wiring);
        }
    }

    /// For a host: lets that many play at once, from now on.
    pub(crate) fn set_seats(&mut self, context: &mut Context<M>, seats: u8) {
        if self.lobby.is_hosting() {
            self.lobby.set_seats(seats.clamp(2, SEATS as u8));
            self.deal_pads(context, false);
            let pads = self.pads_in_play();
            if let Some(current) = self.hosted_match() {
                current.plug_in_for(context, pads);
            } else {
                context.runner.machine_mut().plug_in_for(pads);
            }
        }
    }

    /// How many pads the console needs.
    pub(super) fn pads_in_play(&self) -> u8 {
        let wiring = self.wiring();
        let pads = self.lobby.playing_seats().iter().map(|seat| wiring.0[seat.index()].saturating_add(1));
        pads.filter(|&count| usize::from(count) <= SEATS).fold(self.lobby.roster().seats, u8::max)
    }

    fn wiring(&self) -> Wiring {
        self.match_on_screen().map_or(self.lobby.roster().wiring, |current| current.session.wiring())
    }

    fn deal_pads(&mut self, context: &mut Context<M>, is_host_back: bool) {
        self.rewire(context, self.lobby.with_pads_dealt(self.wiring(), is_host_back));
    }

    /// For a host, in a match or alone.
    pub(super) fn rewire(&mut self, context: &mut Context<M>, wiring: Wiring) {
        match self.hosted_match() {
            Some(current) if current.session.wiring() != wiring => current.rewire(context, wiring),
            Some(_) => {}
            None => self.lobby.show_wiring(wiring),
        }
    }

    fn ask_for_seats(&mut self, context: &mut Context<M>, pads: u8) {
        self.asked_for_seats_at = Some(context.now());
        context.network.send(NetCommand::AskForSeats(pads));
    }

    pub(super) fn take_place_refusal(&mut self, context: &mut Context<M>, refusal: Refusal) {
        // Someone else has been quicker, and this player keeps their turn.
        if refusal == Refusal::Full && self.role() == Role::Spectator {
            return;
        }
        let asked_role = if self.role() == Role::Spectator { Role::Guest } else { Role::Spectator };
        self.lobby.set_wants_seat(false);
        self.notify_once(context, Notice::Refused { role: asked_role, code: self.code, refusal });
    }

    /// The seats that are kept for those who are loading a game.
    fn kept_seats(&self) -> Seats {
        self.party
            .iter()
            .flat_map(|party| party.seats.iter().skip(1))
            .fold(Seats::NONE, |kept, &seats| kept | seats.into())
    }

    /// The seats that whoever is next up may take.
    pub(super) fn seats_for_queue(&self) -> Seats {
        self.lobby.free_seats() - self.kept_seats()
    }

    /// Call this on every frame of a match, before the lobby transmits.
    pub(super) fn update_rotation(&mut self, context: &mut Context<M>) {
        if self.lobby.is_hosting() {
            self.call_next_up(context);
        } else {
            self.change_place_if_told(context);
        }
        let next_up = self.lobby.next_up().filter(|&peer| self.lobby.roster().called != Some(peer));
        if std::mem::replace(&mut self.told_next_up, next_up) != next_up
            && let Some(peer) = next_up
        {
            let name = self.lobby.name_of_anyone(peer).filter(|_| peer != self.lobby.me());
            if self.queue_notices.allows(context.now(), &Notice::NextUp(name.clone())) {
                context.notify(Notice::NextUp(name));
            }
        }
    }

    fn call_next_up(&mut self, context: &mut Context<M>) {
        let (roster, me) = (self.lobby.roster(), self.lobby.me());
        let needs_no_seat = roster.open_seats.len() <= roster.seats.into();
        let is_hosts_turn = self.lobby.next_up() == Some(me) && self.lobby.has_seat_for_host(self.kept_seats());
        if self.lobby.wants_seat() && (needs_no_seat || is_hosts_turn) {
            self.lobby.set_host_sitting_out(false);
            self.deal_pads(context, true);
        }

        let now = context.now();
        if let Some(late) = self.lobby.roster().called.filter(|_| now >= self.called_at + TIME_TO_TAKE_SEAT) {
            self.lobby.pass_over(late);
            self.called_at = now;
        }
        let called = self.lobby.next_up().filter(|&peer| peer != me && !self.seats_for_queue().is_empty());
        if called != self.lobby.roster().called {
            self.called_at = now;
            self.lobby.change_roster(|roster| roster.called = called);
            self.publish_admission(context);
        }
    }

    fn change_place_if_told(&mut self, context: &mut Context<M>) {
        let (roster, now) = (self.lobby.roster(), context.now());
        let plays_on = self.current_match().is_some_and(|current| current.session.is_playing_on());
        // Watching would now cost them the game that they play alone.
        if plays_on && self.asked_for_seats_at.take().is_some() {
            context.network.send(NetCommand::AskForSeats(self.lobby.own_seats().len() as u8));
        }
        if roster.played.is_none()
            || plays_on
            || self.asked_for_seats_at.is_some_and(|at| now - at < TIME_BETWEEN_CHANGES)
        {
            return;
        }
        if roster.called == Some(self.lobby.me()) && self.role() == Role::Spectator && self.lobby.wants_seat() {
            self.ask_for_seats(context, context.settings.seats_wanted(Role::Guest));
        } else if !(self.lobby.own_seats() - roster.open_seats).is_empty() && !roster.spectators.are_shut_out {
            self.sit_out(context, true);
            self.notify_once(context, Notice::SeatRemoved { host: self.lobby.host_name() });
        }
    }
}
