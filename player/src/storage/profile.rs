//! What each of the player's JSON files holds. Field names are a stored format: add to them, and never change one.

use contra_netplay::{
    Name, PlayerKey, SEATS,
    wire::{Member, Spectators},
};
use serde::{Deserialize, Serialize};

use super::stored::Contents;

/// How long a party waits for its next game.
const PARTY_SECONDS: u64 = 600;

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
    /// No one new gets in.
    pub is_locked: bool,
    /// What spectators may do.
    pub spectators: Option<Spectators>,
}

impl Party {
    /// Whether it is still waited for at that time. The clock may have been set back a little since it was written.
    pub(crate) fn is_current(&self, seconds_since_1970: u64) -> bool {
        seconds_since_1970.abs_diff(self.written_at) < PARTY_SECONDS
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
}

impl Contents for FriendList {
    const FILE: &str = "friends.json";
}

/// Another player.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Person {
    /// Their lasting key.
    #[serde(with = "hex")]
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

mod hex {
    use contra_netplay::PlayerKey;
    use data_encoding::HEXLOWER_PERMISSIVE;
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub(super) fn serialize<S: Serializer>(key: &PlayerKey, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&HEXLOWER_PERMISSIVE.encode(&key.0))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PlayerKey, D::Error> {
        let bytes = HEXLOWER_PERMISSIVE.decode(String::deserialize(deserializer)?.as_bytes()).map_err(Error::custom)?;
        bytes.try_into().map(PlayerKey).map_err(|_| Error::custom("a key has 32 bytes"))
    }
}
