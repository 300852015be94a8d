//! Whom a host lets in, and to which seats.

use crate::{
    PlayerKey, Seats,
    wire::{CloseReason, Spectators},
};

/// As many as a home connection can feed beside the players. `docs/performance.md` has the sum.
pub const MAX_SPECTATORS: usize = 32;
/// Bounds the lists of removed players and of spectators.
const MAX_REMEMBERED: usize = 256;

/// Whose a seat is: a player's lasting key, and the slot that tells apart running copies with that key.
pub type Owner = (PlayerKey, u8);

/// A host's rules for newcomers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AdmissionRules {
    /// Every seat in the room.
    pub seats: Seats,
    /// No one gets in, unless seats are kept for them.
    pub is_locked: bool,
    /// The players for whom seats are kept, and those seats.
    pub expected: Vec<(PlayerKey, Seats)>,
    /// What spectators may do.
    pub spectators: Spectators,
}

/// Decides who gets in, from the host's rules and from what it remembers of earlier visitors.
#[derive(Default)]
pub struct Admission {
    /// The rules that apply now.
    pub rules: AdmissionRules,
    removed: Vec<Owner>,
    watched: Vec<Owner>,
    /// Those who were in the match under the last host. They get their seats back if those are still free.
    pub former: Vec<(Owner, Seats)>,
}

fn remember(list: &mut Vec<Owner>, owner: Owner) {
    if !list.contains(&owner) && list.len() < MAX_REMEMBERED {
        list.push(owner);
    }
}

impl Admission {
    /// The host has removed this player, who is refused from now on.
    pub fn note_removed(&mut self, owner: Owner) {
        remember(&mut self.removed, owner);
    }

    /// This player has been let in to watch. They may come back to a locked room, and sit only if spectators may.
    pub fn note_watching(&mut self, owner: Owner) {
        remember(&mut self.watched, owner);
    }

    /// The seats for a newcomer with that many pads, or why it is refused. It gets fewer seats if fewer are free, and a
    /// newcomer with no pads is a spectator. `watching` is how many spectators there already are.
    pub fn seat(&self, owner: Owner, pads: usize, taken: Seats, watching: usize) -> Result<Seats, CloseReason> {
        let AdmissionRules { seats, is_locked, expected, spectators } = &self.rules;
        let mut own = Seats::NONE;
        let mut free = *seats - taken;
        for &(key, kept) in expected {
            if key == owner.0 {
                own = own | kept;
            } else {
                free = free - kept;
            }
        }
        for &(former, had) in &self.former {
            if former == owner {
                own = own | had;
            }
        }
        let is_stranger = own.is_empty();
        let wants_to_watch = pads == 0;
        let has_watched = self.watched.contains(&owner);

        if self.removed.contains(&owner) {
            return Err(CloseReason::Removed);
        }
        if wants_to_watch && spectators.are_shut_out {
            return Err(CloseReason::NoSpectators);
        }
        // A spectator whose link was cut comes back as a newcomer, and a lock must not keep it out.
        if *is_locked && is_stranger && !(wants_to_watch && has_watched) {
            return Err(CloseReason::Locked);
        }
        if wants_to_watch {
            return if watching < MAX_SPECTATORS { Ok(Seats::NONE) } else { Err(CloseReason::Full) };
        }
        if is_stranger && has_watched && !spectators.may_sit {
            return Err(CloseReason::NoSitting);
        }
        if free.is_empty() {
            return Err(CloseReason::Full);
        }
        let own = (own & free).take(pads);
        Ok(own | (free - own).take(pads - own.len()))
    }
}
