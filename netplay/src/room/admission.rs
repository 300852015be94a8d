//! Whom a host lets in, and to which seats.

use crate::{
    Peer, PlayerKey, Seats,
    wire::{CloseReason, SpectatorPlace, Spectators, Visitors},
};

/// As many as a home connection can feed beside the players. `docs/performance.md` has the sum.
pub const MAX_SPECTATORS: usize = 32;

/// Whose a seat is: a player's lasting key, and the slot that tells apart running copies with that key.
pub type Owner = (PlayerKey, u8);

/// A host's rules for newcomers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AdmissionRules {
    /// Every seat in the room.
    pub seats: Seats,
    /// No one gets in, unless the room expects or remembers them.
    pub is_locked: bool,
    /// The players for whom seats are kept, and those seats.
    pub expected: Vec<(PlayerKey, Seats)>,
    /// Those who have seats now. They may sit out even in a locked room.
    pub players: Vec<PlayerKey>,
    /// What spectators may do.
    pub spectators: Spectators,
    /// As in the host's roster.
    pub spectator_places: Vec<SpectatorPlace>,
    /// As in the host's roster.
    pub visitors: Visitors,
}

impl AdmissionRules {
    /// The seats for a newcomer with that many pads, or why it is refused. It gets fewer seats if fewer are free, and a
    /// newcomer with no pads is a spectator. `watching` is how many spectators there already are.
    pub fn seat(&self, key: PlayerKey, pads: usize, taken: Seats, watching: usize) -> Result<Seats, CloseReason> {
        let mut own = Seats::NONE;
        let mut free = self.seats - taken;
        for &(expected, kept) in &self.expected {
            if expected == key {
                own = own | kept;
            } else {
                free = free - kept;
            }
        }
        for &(unseated, had) in &self.visitors.unseated {
            if unseated == key {
                own = own | had;
            }
        }
        let is_stranger = own.is_empty();
        let wants_to_watch = pads == 0;
        let has_place = self.spectator_places.iter().any(|place| place.key == key);
        let has_watched = has_place || self.visitors.have_watched.contains(&key);

        if let Some(reason) = self.bars(key, wants_to_watch) {
            return Err(reason);
        }
        // A spectator whose link was cut comes back as a newcomer, and a lock must not keep it out.
        if self.is_locked && is_stranger && !(wants_to_watch && (has_watched || self.players.contains(&key))) {
            return Err(CloseReason::Locked);
        }
        if wants_to_watch {
            let places_taken = if has_place { watching } else { watching.max(self.spectator_places.len()) };
            return if places_taken < MAX_SPECTATORS { Ok(Seats::NONE) } else { Err(CloseReason::Full) };
        }
        if is_stranger && has_watched && !self.spectators.may_sit {
            return Err(CloseReason::NoSitting);
        }
        if free.is_empty() {
            return Err(CloseReason::Full);
        }
        let own = (own & free).take(pads);
        Ok(own | (free - own).take(pads - own.len()))
    }

    /// Why that player may not be in the room, even if they are in it already.
    pub fn bars(&self, key: PlayerKey, is_spectator: bool) -> Option<CloseReason> {
        if self.visitors.removed.contains(&key) {
            Some(CloseReason::Removed)
        } else if is_spectator && self.spectators.are_shut_out {
            Some(CloseReason::NoSpectators)
        } else {
            None
        }
    }

    /// The spectators who are sent voice. One who comes while the host is paused is not among them yet, since the
    /// players have not been told of it.
    pub fn listeners(&self) -> Vec<Peer> {
        self.spectator_places.iter().filter(|_| self.spectators.may_listen).filter_map(|place| place.peer).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(number: usize) -> PlayerKey {
        PlayerKey([number as u8; 32])
    }

    #[test]
    fn a_stranger_cannot_take_a_place_that_is_kept_for_a_spectator() {
        let kept = |number| SpectatorPlace { key: key(number), ..SpectatorPlace::default() };
        let mut rules =
            AdmissionRules { spectator_places: (0..MAX_SPECTATORS).map(kept).collect(), ..AdmissionRules::default() };
        assert_eq!(rules.seat(key(99), 0, Seats::NONE, 0), Err(CloseReason::Full));
        assert_eq!(rules.seat(key(7), 0, Seats::NONE, MAX_SPECTATORS - 1), Ok(Seats::NONE));
        assert_eq!(rules.seat(key(7), 0, Seats::NONE, MAX_SPECTATORS), Err(CloseReason::Full));
        rules.spectator_places.pop();
        assert_eq!(rules.seat(key(99), 0, Seats::NONE, 0), Ok(Seats::NONE));
    }
}
