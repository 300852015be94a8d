//! How a roster's rules change as people come and go. Every list in them is bounded.

use super::admission::MAX_SPECTATORS;
use crate::{
    Name, Peer, PlayerKey, Seats,
    wire::{Roster, SpectatorPlace, Spectators, Visitors},
};

const MAX_REMOVED: usize = 256;
/// Anyone with the code can add to this list and the next, so they are short enough to send with every roster.
const MAX_HAVE_WATCHED: usize = 2 * MAX_SPECTATORS;
const MAX_UNSEATED: usize = 16;

/// Makes it the list's latest entry. The earliest makes way if the list is full.
fn remember<T: PartialEq>(list: &mut Vec<T>, entry: T, max_len: usize) {
    list.retain(|known| *known != entry);
    list.push(entry);
    keep_latest(list, max_len);
}

fn keep_latest<T>(list: &mut Vec<T>, max_len: usize) {
    list.drain(..list.len().saturating_sub(max_len));
}

impl Spectators {
    /// What a new room allows.
    pub const AT_FIRST: Self = Self { are_shut_out: false, may_sit: true, may_listen: false };

    /// Whether anyone who watches would hear the players.
    pub fn can_hear(self) -> bool {
        self.may_listen && !self.are_shut_out
    }
}

impl SpectatorPlace {
    /// Their name, or else "a spectator".
    pub fn shown_name(&self) -> Name {
        if self.name.as_str().is_empty() { "a spectator".to_owned().into() } else { self.name.clone() }
    }
}

impl Visitors {
    /// That player has been let in to watch.
    pub fn note_watching(&mut self, key: PlayerKey) {
        remember(&mut self.have_watched, key, MAX_HAVE_WATCHED);
    }

    /// That player is out of those seats through no choice of their own, or would be if the host went now.
    pub fn note_unseated(&mut self, key: PlayerKey, seats: Seats) {
        remember(&mut self.unseated, (key, seats), MAX_UNSEATED);
    }

    /// That player is in the match, in those seats.
    pub(super) fn note_seated(&mut self, key: PlayerKey, seats: Seats) {
        self.have_watched.retain(|&known| known != key);
        // Each running copy with that key has an entry of its own.
        let with_same_seats = self.unseated.iter().position(|&entry| entry == (key, seats));
        if let Some(at) = with_same_seats.or_else(|| self.unseated.iter().position(|entry| entry.0 == key)) {
            self.unseated.remove(at);
        }
    }
}

impl Roster {
    /// Those who are watching now, each with their number.
    pub fn watching(&self) -> impl Iterator<Item = (Peer, &SpectatorPlace)> {
        self.spectator_places.iter().filter_map(|place| Some((place.peer?, place)))
    }

    /// A spectator never becomes the host, so it is not told whom the room remembers.
    pub(super) fn for_spectators(&self) -> Self {
        Self { visitors: Visitors::default(), ..self.clone() }
    }

    /// That player is refused from now on, and no place is kept for them.
    pub fn note_removed(&mut self, key: PlayerKey) {
        remember(&mut self.visitors.removed, key, MAX_REMOVED);
        self.spectator_places.retain(|place| place.key != key || place.peer.is_some());
    }

    /// The roster as it would be if everyone but that player were cut off, as they are when the host or the game
    /// changes. The members stay listed.
    #[must_use]
    pub fn with_others_cut_off(&self, me: Peer) -> Self {
        let mut roster = self.clone();
        let everyone = self.members.iter().map(|member| member.peer).chain(self.watching().map(|(peer, _)| peer));
        for peer in everyone.filter(|&peer| peer != me) {
            roster.note_cut_off(peer);
        }
        roster
    }

    /// That player may come back to their seats, or that spectator to their place.
    pub(super) fn note_cut_off(&mut self, peer: Peer) {
        if let Some(member) = self.members.iter().find(|member| member.peer == peer) {
            self.visitors.note_unseated(member.key, member.seats);
        }
        for place in &mut self.spectator_places {
            place.peer.take_if(|watching| *watching == peer);
        }
    }

    /// Cuts the lists to their limits, for rules that have come from another computer or from a file.
    pub fn limit_lists(&mut self) {
        self.spectator_places.truncate(MAX_SPECTATORS);
        keep_latest(&mut self.visitors.removed, MAX_REMOVED);
        keep_latest(&mut self.visitors.have_watched, MAX_HAVE_WATCHED);
        keep_latest(&mut self.visitors.unseated, MAX_UNSEATED);
    }

    /// Gives a spectator the place that was kept for them, or else a new one.
    pub(super) fn add_spectator(&mut self, peer: Peer, key: PlayerKey, name: Name) {
        let places = &mut self.spectator_places;
        let own = places.iter().position(|place| place.peer.is_none() && place.key == key);
        // While the host was paused, newcomers may have been let in to places that are now being kept.
        let overbooked = places.iter().position(|place| place.peer.is_none() && places.len() >= MAX_SPECTATORS);
        let ticket = own.and_then(|at| places[at].ticket);
        if let Some(at) = own.or(overbooked) {
            places.remove(at);
        }
        let has_sat = self.visitors.unseated.iter().any(|&(unseated, _)| unseated == key);
        places.push(SpectatorPlace { key, name, peer: Some(peer), has_sat, ticket, ..SpectatorPlace::default() });
        self.visitors.note_watching(key);
    }

    /// Takes from a later roster only what makes the room stricter, since it comes from a guest, who may be lying. For
    /// the same reason it removes no one who is playing, and pushes no removal off the list.
    pub(super) fn tighten_to(&mut self, later: &Self) {
        self.rule_changes = self.rule_changes.saturating_add(1);
        self.is_locked |= later.is_locked;
        self.spectators.are_shut_out |= later.spectators.are_shut_out;
        self.spectators.may_sit &= later.spectators.may_sit;
        self.spectators.may_listen &= later.spectators.may_listen;
        for &key in later.visitors.removed.iter().rev().take(MAX_REMOVED) {
            if self.visitors.removed.len() < MAX_REMOVED && self.members.iter().all(|member| member.key != key) {
                self.note_removed(key);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::Member;

    fn key(number: usize) -> PlayerKey {
        let mut key = PlayerKey::default();
        key.0[..size_of::<usize>()].copy_from_slice(&number.to_le_bytes());
        key
    }

    #[test]
    fn the_latest_removal_counts_however_many_came_before() {
        let mut roster = Roster::default();
        for number in 0..1000 {
            roster.note_removed(key(number));
        }
        assert!(roster.visitors.removed.len() == MAX_REMOVED && roster.visitors.removed.contains(&key(999)));
    }

    #[test]
    fn a_guests_word_opens_nothing_and_removes_no_player() {
        let player =
            Member { peer: Peer(1), seats: 1.into(), key: key(1), relays: Vec::new(), status: Default::default() };
        let mut roster = Roster { members: vec![player], is_locked: true, ..Roster::default() };
        roster.note_removed(key(2));
        let mut claim =
            Roster { spectators: Spectators { may_listen: true, ..Spectators::AT_FIRST }, ..Roster::default() };
        claim.visitors.removed = (3..1000).chain([1]).map(key).collect();
        claim.visitors.note_unseated(key(5000), Seats::ALL);
        roster.tighten_to(&claim);
        assert!(roster.is_locked && roster.spectators == Spectators::default() && roster.visitors.unseated.is_empty());
        assert_eq!([1, 2, 999].map(|number| roster.visitors.removed.contains(&key(number))), [false, true, true]);
    }
}
