//! Whom the player trusts with states, and what waits for their answer. `consent.rs` has the rules.

use contra_netplay::{Epoch, Peer, PlayerKey, room::Meeting, wire::Control};

#[derive(Default)]
pub(super) struct Trust {
    /// For as long as the player is in this room.
    pub(super) trusted: Vec<PlayerKey>,
    /// The player has chosen to join this room, and has yet to find its host.
    pub(super) trusts_next_host: bool,
    /// With the key that they have proved. The roster is theirs to write, so it doesn't count for this.
    pub(super) joined_host: Option<(Peer, PlayerKey)>,
    /// In the order of their arrival.
    pub(super) waiting: Vec<(Peer, Epoch, Control)>,
    /// For a host: the guest to ask for its game, after the Yes.
    pub(super) game_wanted_from: Option<Peer>,
}

impl Trust {
    pub(super) fn new(trusts_next_host: bool) -> Self {
        Self { trusts_next_host, ..Self::default() }
    }

    /// Peers are numbered anew under each host that is joined.
    pub(super) fn note_joined(&mut self, host: &Meeting) {
        if std::mem::take(&mut self.trusts_next_host) {
            self.trusted.push(host.profile.key);
        }
        self.joined_host = Some((host.peer, host.profile.key));
        self.waiting.clear();
        self.game_wanted_from = None;
    }

    pub(super) fn note_election(&mut self) {
        self.joined_host = None;
    }
}
