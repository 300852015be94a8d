//! What a computer has only while it is the host.

use iroh::PublicKey;

use super::{listener::Listener, rendezvous::Rendezvous};
use crate::{Peer, room::AdmissionRules, wire::GuestInfo};

pub(super) struct HostState {
    pub(super) admission: AdmissionRules,
    /// The number that the last newcomer got.
    last_peer: Peer,
    pub(super) rendezvous: Option<Rendezvous>,
    /// Spectators have a listener of their own, so that their handshakes can't crowd out a player's.
    pub(super) spectator_listener: Option<Listener>,
    /// The list of guests that was last sent.
    pub(super) announced_guests: Vec<GuestInfo>,
    /// The key of the listener that the guests know to dial.
    pub(super) announced_listener: Option<PublicKey>,
}

impl HostState {
    pub(super) fn new(last_peer: Peer) -> Box<Self> {
        Box::new(Self {
            admission: AdmissionRules::default(),
            last_peer,
            rendezvous: None,
            spectator_listener: None,
            announced_guests: Vec::new(),
            announced_listener: None,
        })
    }

    pub(super) fn next_peer(&mut self) -> Peer {
        self.last_peer.0 = self.last_peer.0.wrapping_add(1);
        self.last_peer
    }
}

impl Drop for HostState {
    fn drop(&mut self) {
        if let Some(listener) = self.spectator_listener.take() {
            listener.close();
        }
    }
}
