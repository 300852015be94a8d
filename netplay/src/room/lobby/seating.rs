//! Which seats a room has, who sits out, and the queue for the next free one.

use super::state::Lobby;
use crate::{
    ids::{Peer, SEATS, Seat, Seats, Wiring},
    text::Name,
    wire::{PlayerStatus, SpectatorPlace},
};

/// Someone in the queue: a spectator, or a host who sits out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Waiting {
    /// Their number.
    pub peer: Peer,
    /// What to call them.
    pub name: Name,
}

impl Lobby {
    /// The seats whose presses reach the game, taken or not.
    pub fn playing_seats(&self) -> Seats {
        self.roster.open_seats - self.seats_sitting_out()
    }

    /// The host's, if the host sits out.
    pub fn seats_sitting_out(&self) -> Seats {
        if self.roster.is_host_sitting_out { self.seats_of(self.host) } else { Seats::NONE }
    }

    /// Those that no one is in.
    pub fn free_seats(&self) -> Seats {
        self.roster.members.iter().fold(self.roster.open_seats, |free, member| free - member.seats)
    }

    /// Whether the room's rules let that spectator take a seat.
    pub fn may_sit(&self, place: &SpectatorPlace) -> bool {
        place.has_sat || self.roster.spectators.may_sit && !self.roster.is_locked
    }

    fn tickets(&self) -> impl Iterator<Item = (u32, Peer)> {
        let can_play =
            |(peer, place): &(Peer, &SpectatorPlace)| self.may_sit(place) && self.has_rooms_game(*peer) != Some(false);
        let spectators =
            self.roster.watching().filter(can_play).filter_map(|(peer, place)| Some((place.ticket?, peer)));
        spectators.chain(self.roster.hosts_ticket.map(|ticket| (ticket, self.host)))
    }

    /// Who gets the next free seat. Anyone who lacks the game is passed over, and keeps their place.
    pub fn next_up(&self) -> Option<Peer> {
        self.tickets().min().map(|(_, peer)| peer)
    }

    /// Next up first.
    pub fn queue(&self) -> Vec<Waiting> {
        let mut tickets = Vec::from_iter(self.tickets());
        tickets.sort_unstable();
        tickets.into_iter().filter_map(|(_, peer)| Some(Waiting { peer, name: self.name_of_anyone(peer)? })).collect()
    }

    fn next_ticket(&self) -> u32 {
        let spectators = self.roster.spectator_places.iter().filter_map(|place| place.ticket);
        spectators.chain(self.roster.hosts_ticket).max().map_or(0, |last| last.saturating_add(1))
    }

    /// Whether this player has asked for the next free seat.
    pub fn wants_seat(&self) -> bool {
        if self.is_hosting() { self.roster.hosts_ticket.is_some() } else { self.status.wants_seat }
    }

    /// Puts this player at the end of the queue, or takes them out of it. A guest's wish counts once they watch.
    pub fn set_wants_seat(&mut self, wants_seat: bool) {
        if self.is_hosting() {
            self.roster.hosts_ticket = wants_seat.then(|| self.roster.hosts_ticket.unwrap_or(self.next_ticket()));
        } else {
            self.status.wants_seat = wants_seat;
        }
        self.send_again();
    }

    /// For a host: a spectator who has not taken the seat that was kept for them goes to the end of the queue.
    pub fn pass_over(&mut self, peer: Peer) {
        let last = self.next_ticket();
        for place in self.roster.spectator_places.iter_mut().filter(|place| place.peer == Some(peer)) {
            place.ticket = place.ticket.map(|_| last);
        }
        self.send_again();
    }

    pub(super) fn set_spectators_status(&mut self, peer: Peer, status: &PlayerStatus) {
        let last = self.next_ticket();
        let Some(place) = self.roster.spectator_places.iter_mut().find(|place| place.peer == Some(peer)) else {
            return;
        };
        let ticket = status.wants_seat.then(|| place.ticket.unwrap_or(last));
        self.must_send |= (place.ticket, place.answers) != (ticket, status.answers);
        place.ticket = ticket;
        place.answers = status.answers;
    }

    /// For a host: lets that many play at once. Free seats are closed first, and then those of the latest pads, whose
    /// players go to the queue.
    pub fn set_seats(&mut self, seats: u8) {
        let wanted = SEATS.min(usize::from(seats) + self.seats_sitting_out().len());
        let (own, free, wiring) = (self.own_seats(), self.free_seats(), self.roster.wiring);
        let mut open = self.roster.open_seats | own;
        let mut closable = Vec::from_iter((open - own).iter());
        closable.sort_by_key(|&seat| (free.contains(seat), wiring.0[seat.index()], seat.index()));
        open = open - closable.into_iter().rev().take(open.len().saturating_sub(wanted)).collect();
        open = open | (Seats::ALL - open).take(wanted.saturating_sub(open.len()));
        self.update_rules(|roster| {
            roster.seats = seats;
            roster.open_seats = open;
        });
    }

    /// For a host: sits out, which opens another seat in place of their own if there is one, or plays again.
    pub fn set_host_sitting_out(&mut self, is_sitting_out: bool) {
        self.roster.is_host_sitting_out = is_sitting_out;
        self.roster.hosts_ticket = None;
        self.set_seats(self.roster.seats);
    }

    /// Whether a host who sits out could play again without taking anyone's seat. `kept` are not free for that.
    pub fn has_seat_for_host(&self, kept: Seats) -> bool {
        let too_many = self.roster.open_seats.len().saturating_sub(self.roster.seats.into());
        too_many <= (self.free_seats() - kept).len()
    }

    /// That wiring, with the pads that no guest plays dealt out afresh, the lowest first: to the host unless they sit out,
    /// to the free seats, and then to the rest.
    pub fn with_pads_dealt(&self, mut wiring: Wiring, is_host_back: bool) -> Wiring {
        let own = if is_host_back { self.own_seats() } else { Seats::NONE };
        let groups = [own, self.free_seats(), self.seats_sitting_out(), Seats::ALL - self.roster.open_seats];
        let seats: Vec<Seat> = groups.into_iter().flat_map(Seats::iter).collect();
        let mut pads = Vec::from_iter(seats.iter().map(|seat| wiring.0[seat.index()]));
        pads.sort_unstable();
        for (seat, pad) in seats.into_iter().zip(pads) {
            wiring.0[seat.index()] = pad;
        }
        wiring
    }

    /// The player whose seat comes after that one's, going round, if they play another pad.
    pub fn player_after(&self, peer: Peer) -> Option<Peer> {
        let own = self.seats_of(peer).first()?.index();
        let playing = self
            .roster
            .members
            .iter()
            .filter_map(|member| Some(((member.seats & self.playing_seats()).first()?, member)));
        let pad_of = |seat: usize| self.roster.wiring.0[seat];
        let others = playing.filter(|(seat, member)| member.peer != peer && pad_of(seat.index()) != pad_of(own));
        others.min_by_key(|(seat, _)| (seat.index() + SEATS - own) % SEATS).map(|(_, member)| member.peer)
    }
}
