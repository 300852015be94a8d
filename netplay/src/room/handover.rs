//! After an election, each guest shows the new host the last roster that it had from the old one. The new host may have
//! been cut off while the old one changed the rules.

use crate::{Peer, wire::Roster};

pub(super) enum Handover {
    Done,
    /// For a guest.
    ToSend(Box<Roster>),
    /// For the new host: the guests who have yet to send theirs, and the `rule_changes` of its own last roster.
    Awaited {
        guests: Vec<Peer>,
        rule_changes: u32,
    },
}

impl Handover {
    /// For a guest: the roster to send, once.
    pub(super) fn take_roster_to_send(&mut self) -> Option<Roster> {
        match std::mem::replace(self, Self::Done) {
            Self::ToSend(roster) => Some(*roster),
            Self::Done | Self::Awaited { .. } => None,
        }
    }

    /// For a host: whether that guest's roster is awaited, and has later rules than the host had. Each guest has one
    /// say.
    pub(super) fn accepts(&mut self, from: Peer, last: &Roster) -> bool {
        let Self::Awaited { guests, rule_changes } = self else { return false };
        let is_awaited = guests.contains(&from);
        guests.retain(|&guest| guest != from);
        is_awaited && last.rule_changes > *rule_changes
    }
}
