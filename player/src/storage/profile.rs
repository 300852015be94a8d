//! What each of the player's JSON files holds. Field names are a stored format: add to them, and never change one.

use std::time::Duration;

use contra_netplay::{GameId, Name, PlayerKey, SEATS, wire::Member};
use serde::{Deserialize, Serialize};

use super::{
    hex_key::{self, HexKey},
    room_rules::RoomRules,
    stored::Contents,
};

/// How long a party waits for its next game.
pub(crate) const PARTY_TIME: Duration = Duration::from_secs(600);
/// A party still counts if the clock has been set back by up to this much since it was written, as for a time zone.
const MAX_SETBACK: Duration = Duration::from_secs(26 * 3600);

/// What Contra remembers of a player.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    /// Instead of the frontend's user name.
    pub name: Option<String>,
    /// They have been told how to open the room screen.
    pub has_seen_hint: bool,
    /// The last room that they were in.
    pub last_room: Option<RoomNote>,
    /// The invite in `contra.toml` joins by itself only until it has worked.
    pub used_invite: Option<String>,
    /// The last code that they entered, unless it got them in.
    pub unused_code: Option<String>,
}

impl Contents for Preferences {
    const FILE: &str = "player.json";
}

/// Enough to go back to a room.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct RoomNote {
    /// As its host.
    pub hosts: bool,
    /// As a spectator.
    #[serde(default)]
    pub watches: bool,
    /// The room's code.
    pub code: String,
    /// The invite by which it was found.
    pub invite: Option<String>,
}

/// A room's players, kept together while they change to another game.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Party {
    /// In seconds since 1970.
    pub written_at: u64,
    /// The room to go back to.
    pub room: Option<RoomNote>,
    /// A host's guests, or a guest's host.
    pub others: Vec<Person>,
    /// For a host: its own seats and then each guest's, with a bit for each seat. One that is missing has the next.
    pub seats: Vec<u8>,
    /// The pad that each seat plays.
    pub wiring: Option<[u8; SEATS]>,
    /// For a guest who knows which game the room plays: loading any other doesn't go there.
    pub game: Option<GameId>,
    /// For a host.
    #[serde(flatten)]
    pub rules: RoomRules,
}

impl Party {
    /// Whether a game that is loaded at that time goes to its room.
    pub(crate) fn is_current(&self, seconds_since_1970: u64) -> bool {
        seconds_since_1970.saturating_sub(self.written_at) < PARTY_TIME.as_secs()
            && self.written_at.saturating_sub(seconds_since_1970) < MAX_SETBACK.as_secs()
    }
}

impl Contents for Party {
    const FILE: &str = "party.json";
}

/// The people whom a player knows.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FriendList {
    /// Those whom they have added.
    pub friends: Vec<Person>,
    /// The last few others from matches, the latest first.
    pub met: Vec<Person>,
    /// The friends who have been asked to add this player in return, and have not answered.
    pub(crate) asked: Vec<HexKey>,
    /// Those of `met` who have asked this player, and have had no answer.
    pub(crate) asking: Vec<HexKey>,
}

impl FriendList {
    /// Neither this player nor that one awaits the other's answer.
    pub(crate) fn forget_questions(&mut self, key: PlayerKey) {
        self.asked.retain(|asked| asked.0 != key);
        self.asking.retain(|asking| asking.0 != key);
    }
}

impl Contents for FriendList {
    const FILE: &str = "friends.json";
}

/// Another player.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Person {
    /// Their lasting key.
    #[serde(with = "hex_key")]
    pub key: PlayerKey,
    /// What they were last called.
    pub name: Name,
    /// The relays that they last used.
    pub relays: Vec<String>,
}

impl From<&Member> for Person {
    fn from(member: &Member) -> Self {
        Self { key: member.key, name: member.shown_name(), relays: member.relays.clone() }
    }
}
