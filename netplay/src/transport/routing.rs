//! Which links a message or a voice packet is for.

use std::{sync::Arc, time::Duration};

use web_time::Instant;

use super::sender::LinkSender;
use crate::{Epoch, Peer, Seat, Seats, wire::Voice};

/// A spectator who has been paused for longer is sent no frames, and asks for a new state when it is back.
const MAX_SPECTATOR_PAUSE: Duration = Duration::from_secs(8);

#[derive(Clone, Copy)]
pub(super) enum Recipients {
    /// That peer, unless the link with that epoch is gone.
    Link(Peer, Epoch),
    /// That peer, on whichever link it has.
    Peer(Peer),
    Spectators,
    Everyone,
}

impl Recipients {
    pub(super) fn include(self, link: &LinkSender) -> bool {
        match self {
            Self::Link(peer, epoch) => link.peer == peer && link.epoch == epoch,
            Self::Peer(peer) => link.peer == peer,
            Self::Spectators => {
                link.is_spectator_link
                    && link.pings().peer_paused_since.is_none_or(|since| since.elapsed() < MAX_SPECTATOR_PAUSE)
            }
            Self::Everyone => true,
        }
    }
}

/// The current link to each peer, and what decides where voice goes.
#[derive(Default)]
pub(super) struct Routing {
    pub(super) links: Vec<Arc<LinkSender>>,
    pub(super) own_seats: Seats,
    /// None at the host itself.
    pub(super) host: Option<Peer>,
    pub(super) listening_spectators: Vec<Peer>,
}

impl Routing {
    /// The seats of the players to whom this computer has a working link.
    pub(super) fn reachable_seats(&self) -> Seats {
        let working = self.links.iter().filter(|link| !link.peer_seats.is_empty() && !link.is_silent());
        working.fold(Seats::NONE, |seats, link| seats | link.peer_seats)
    }

    /// The links that may carry voice.
    pub(super) fn voice_links(&self) -> impl Iterator<Item = &Arc<LinkSender>> {
        self.links.iter().filter(|link| !link.is_spectator_link || self.listening_spectators.contains(&link.peer))
    }

    /// Whose voice a packet on this link is. Only the host is believed when it names a seat, since it forwards voice.
    pub(super) fn speaker(&self, from: &LinkSender, claimed: Seat) -> Option<Seat> {
        if self.host == Some(from.peer) { Some(claimed) } else { from.peer_seats.first() }
    }

    /// At the host, sends a guest's voice on to each peer who has no working link to that guest.
    pub(super) fn forward_voice(&self, from: &LinkSender, speaker: Seat, voice: &Voice, now: Instant) {
        if self.host.is_some() {
            return;
        }
        for link in self.voice_links() {
            if link.peer != from.peer && !link.pings().peer_reaches.contains(speaker) {
                link.send_voice(now, speaker, voice);
            }
        }
    }
}
