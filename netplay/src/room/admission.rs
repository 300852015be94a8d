//! Whom a host lets in, and to which seats.

use crate::{
    PlayerKey, Seats,
    wire::{CloseReason, Spectators},
};

/// What one home uplink carries beside the players. `docs/performance.md` has the sum.
pub const MAX_SPECTATORS: usize = 32;
const MAX_REMEMBERED: usize = 256;

/// A lasting key and a slot. They own a seat.
pub type Owner = (PlayerKey, u8);

/// A host's rules for newcomers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AdmissionRules {
    /// Every seat in the room.
    pub seats: Seats,
    /// No one gets in, unless seats are kept for them.
    pub is_locked: bool,
    /// Those for whom seats are kept.
    pub expected: Vec<(PlayerKey, Seats)>,
    /// What spectators may do.
    pub spectators: Spectators,
}

/// Decides who gets in, from the host's rules and from what it remembers of earlier visitors.
#[derive(Default)]
pub struct Admission {
    /// The rules that apply now.
    pub admission: AdmissionRules,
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

    /// The seats for a newcomer with that many pads. It gets fewer if fewer are free.
    pub fn seat(&self, owner: Owner, pads: usize, taken: Seats, watching: usize) -> Result<Seats, CloseReason> {
        let AdmissionRules { seats, is_locked, expected, spectators } = &self.admission;
        let kept = |is_own: bool| {
            let kept = expected.iter().filter(|(key, _)| (*key == owner.0) == is_own);
            kept.fold(Seats::NONE, |all, (_, seats)| all | *seats)
        };
        let own = self.former.iter().filter(|(former, _)| *former == owner).fold(kept(true), |all, had| all | had.1);
        let (free, is_stranger) = (*seats - taken - kept(false), own.is_empty());
        let has_watched = self.watched.contains(&owner);
        match pads {
            _ if self.removed.contains(&owner) => Err(CloseReason::Removed),
            0 if spectators.are_shut_out => Err(CloseReason::NoSpectators),
            // A spectator whose link was cut comes back as a newcomer.
            _ if is_stranger && *is_locked && !(has_watched && pads == 0) => Err(CloseReason::Locked),
            1.. if is_stranger && has_watched && !spectators.may_sit => Err(CloseReason::NoSitting),
            0 if watching < MAX_SPECTATORS => Ok(Seats::NONE),
            _ if pads == 0 || free.is_empty() => Err(CloseReason::Full),
            _ => {
                let own = (own & free).take(pads);
                Ok(own | (free - own).take(pads - own.len()))
            }
        }
    }
}
