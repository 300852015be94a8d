//! Which computer has which seats, once every decision in hand has taken effect.

use crate::{Frame, Peer, SEATS, Seat, Seats, wire::Occupant};

#[derive(Default)]
pub(super) struct Seating {
    pub(super) occupants: [Option<Occupant>; SEATS],
    /// For each seat, the number of the decision by which it last changed hands. Datagrams that count fewer are stale.
    changed_by: [u32; SEATS],
    /// The unseated guests whose input ends at a frame that is not confirmed yet, each with that frame.
    pub(super) departed: Vec<(Peer, Frame)>,
}

impl Seating {
    pub(super) fn new(occupants: [Option<Occupant>; SEATS], decisions: u32) -> Self {
        Self { occupants, changed_by: [decisions; SEATS], departed: Vec::new() }
    }

    pub(super) fn peer_in(&self, seat: Seat) -> Option<Peer> {
        self.occupants[seat.index()].map(|occupant| occupant.peer)
    }

    pub(super) fn seats_of(&self, peer: Peer) -> Seats {
        Seats::ALL.iter().filter(|&seat| self.peer_in(seat) == Some(peer)).collect()
    }

    /// The frame of this computer's first input since it was last seated.
    pub(super) fn since(&self, peer: Peer) -> Option<Frame> {
        self.occupants.iter().flatten().find(|occupant| occupant.peer == peer).map(|occupant| occupant.since)
    }

    pub(super) fn has(&self, peer: Peer) -> bool {
        !self.seats_of(peer).is_empty()
    }

    pub(super) fn taken(&self) -> Seats {
        Seats::ALL.iter().filter(|&seat| self.peer_in(seat).is_some()).collect()
    }

    /// The seated computers, each once however many seats it has.
    pub(super) fn peers(&self) -> impl Iterator<Item = Peer> {
        Seats::ALL
            .iter()
            .filter_map(|seat| self.peer_in(seat).filter(|&peer| self.seats_of(peer).first() == Some(seat)))
    }

    /// How many guests may have confirmed frames that this computer has not: the seated ones, and those who have just
    /// left.
    pub(super) fn guests_with_open_frames(&self, host: Peer) -> usize {
        self.peers().chain(self.departed.iter().map(|&(peer, _)| peer)).filter(|&peer| peer != host).count()
    }

    /// The number of the latest decision by which any of these seats changed hands.
    pub(super) fn last_change(&self, seats: Seats) -> u32 {
        seats.iter().map(|seat| self.changed_by[seat.index()]).max().unwrap_or(0)
    }

    pub(super) fn assign(&mut self, seats: Seats, occupant: Option<Occupant>, decision: u32) {
        for seat in seats.iter() {
            self.occupants[seat.index()] = occupant;
            self.changed_by[seat.index()] = decision;
        }
    }
}
