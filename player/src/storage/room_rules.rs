//! A room's rules while it has no host. Field names are a stored format: add to them, and never change one.

use contra_netplay::{
    PlayerKey, RoomCode,
    wire::{Roster, SpectatorPlace, Spectators, Visitors},
};
use serde::{Deserialize, Serialize};

use super::{
    hex_key::HexKey,
    jobs::JobQueue,
    stored::{Contents, Stored},
};

const MAX_UNCLOSED_ROOMS: usize = 4;

/// The rules that a room opens with. The default is a new room's. The lists are those of a [`Roster`].
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RoomRules {
    /// No one new gets in.
    pub is_locked: bool,
    /// What spectators may do.
    pub spectators: Option<Spectators>,
    /// Presence gives the host's friends the invite.
    pub is_open_to_friends: bool,
    removed: Vec<HexKey>,
    have_watched: Vec<HexKey>,
    /// Each with a bit for each of their seats.
    unseated: Vec<(HexKey, u8)>,
    spectator_places: Vec<HexKey>,
}

impl RoomRules {
    /// They are not open to friends, since that is one host's choice about their own friends.
    pub(crate) fn of(roster: &Roster) -> Self {
        let Visitors { removed, have_watched, unseated } = &roster.visitors;
        Self {
            is_locked: roster.is_locked,
            spectators: Some(roster.spectators),
            is_open_to_friends: false,
            removed: removed.iter().copied().map(HexKey).collect(),
            have_watched: have_watched.iter().copied().map(HexKey).collect(),
            unseated: unseated.iter().map(|&(key, seats)| (HexKey(key), seats.bits())).collect(),
            spectator_places: roster.spectator_places.iter().map(|place| HexKey(place.key)).collect(),
        }
    }

    pub(crate) fn apply_to(&self, roster: &mut Roster) {
        let keys = |list: &[HexKey]| list.iter().map(|key| key.0).collect::<Vec<PlayerKey>>();
        let kept_place = |key: &HexKey| SpectatorPlace { key: key.0, ..SpectatorPlace::default() };
        roster.is_locked = self.is_locked;
        roster.spectators = self.spectators.unwrap_or(Spectators::AT_FIRST);
        roster.spectator_places = self.spectator_places.iter().map(kept_place).collect();
        roster.visitors = Visitors {
            removed: keys(&self.removed),
            have_watched: keys(&self.have_watched),
            unseated: self.unseated.iter().map(|&(key, seats)| (key.0, seats.into())).collect(),
        };
        roster.limit_lists();
    }

    /// Whether a host has set anything that a new room would not have.
    fn are_set(&self) -> bool {
        self.is_locked || !self.removed.is_empty() || self.spectators.is_some_and(|set| set != Spectators::AT_FIRST)
    }
}

/// The rules of rooms that this player has hosted and not closed. They have no date, so no clock can end them: a room
/// that opens again under the same code has them, whether after a crash or long after Change game.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UnclosedRooms {
    /// The latest first.
    rooms: Vec<UnclosedRoom>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct UnclosedRoom {
    code: String,
    #[serde(flatten)]
    rules: RoomRules,
}

impl Contents for UnclosedRooms {
    const FILE: &str = "rooms.json";
}

impl Stored<UnclosedRooms> {
    pub(crate) fn rules_of(&self, code: RoomCode) -> Option<&RoomRules> {
        Some(&self.get().rooms.iter().find(|room| room.code.parse() == Ok(code))?.rules)
    }

    /// Writes only if that changes what is kept.
    pub(crate) fn keep(&mut self, storage: &mut JobQueue, code: RoomCode, rules: RoomRules) {
        let room = rules.are_set().then(|| UnclosedRoom { code: code.to_string(), rules });
        if self.rules_of(code) == room.as_ref().map(|room| &room.rules) {
            return;
        }
        self.change(storage, move |kept| {
            kept.rooms.retain(|other| other.code.parse() != Ok(code));
            kept.rooms.splice(..0, room.clone());
            kept.rooms.truncate(MAX_UNCLOSED_ROOMS);
        });
    }

    pub(crate) fn forget(&mut self, storage: &mut JobQueue, code: RoomCode) {
        self.keep(storage, code, RoomRules::default());
    }
}
