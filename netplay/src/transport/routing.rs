//! Which links a message or a voice is for.

use std::{sync::Arc, time::Instant};

use super::outlet::Outlet;
use crate::{Epoch, Peer, Seat, Seats, wire::Voice};

#[derive(Clone, Copy)]
pub(super) enum To {
    Link(Peer, Epoch),
    Peer(Peer),
    Spectators,
    Everyone,
}

/// The links that are up, and what decides where voice goes.
#[derive(Default)]
pub(super) struct Routing {
    pub(super) outlets: Vec<Arc<Outlet>>,
    pub(super) own_seats: Seats,
    /// None at the host itself.
    pub(super) host: Option<Peer>,
    pub(super) spectators_listen: bool,
}

impl Routing {
    pub(super) fn reaches(&self) -> Seats {
        let working = self.outlets.iter().filter(|outlet| !outlet.seats.is_empty() && !outlet.is_silent());
        working.fold(Seats::NONE, |seats, outlet| seats | outlet.seats)
    }

    pub(super) fn listeners(&self) -> impl Iterator<Item = &Arc<Outlet>> {
        self.outlets.iter().filter(|outlet| !outlet.is_for_watching || self.spectators_listen)
    }

    /// Returns whose voice it is. Only the host may speak for another, which it does where two have no link.
    pub(super) fn pass_on(&self, from: &Outlet, claimed: Seat, voice: &Voice, now: Instant) -> Option<Seat> {
        let seat = if self.host == Some(from.peer) { claimed } else { from.seats.first()? };
        if self.host.is_none() {
            let is_deaf = |to: &&Arc<Outlet>| to.peer != from.peer && !to.flow().peer_reaches.contains(seat);
            self.listeners().filter(is_deaf).for_each(|to| to.send_voice(now, seat, voice));
        }
        (!self.own_seats.contains(seat)).then_some(seat)
    }
}
