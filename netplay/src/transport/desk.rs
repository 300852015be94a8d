//! What a switchboard has only while it is a host's.

use iroh::PublicKey;
use tokio::task::JoinSet;

use super::door::Door;
use crate::{Peer, room::Admission, wire::GuestInfo};

#[derive(Default)]
pub(super) struct Desk {
    pub(super) usher: Admission,
    pub(super) last_peer: Peer,
    /// With the task that issues invites to it.
    pub(super) rendezvous: Option<(Door, JoinSet<()>)>,
    /// Spectators have a door of their own, so that their handshakes can't crowd out a player's.
    pub(super) gallery: Option<Door>,
    /// What the guests were last told: who they all are, and which door to dial.
    pub(super) fellows: Vec<GuestInfo>,
    pub(super) door: Option<PublicKey>,
}

impl Drop for Desk {
    fn drop(&mut self) {
        self.rendezvous.take().map(|(door, _)| door).into_iter().chain(self.gallery.take()).for_each(Door::shut);
    }
}
