//! What each of the player's JSON files holds. Field names are a stored format: add to them, and never change one.

use contra_netplay::{Name, PlayerKey, SEATS, wire::Spectators};
use serde::{Deserialize, Serialize};

use super::Contents;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Preferences {
    /// Instead of the frontend's user name.
    pub(crate) name: Option<String>,
    pub(crate) has_seen_hint: bool,
    pub(crate) last_room: Option<RoomNote>,
    /// The invite in `contra.toml` joins by itself only until it has worked.
    pub(crate) used_invite: Option<String>,
}

impl Contents for Preferences {
    const FILE: &str = "player.json";
}

/// Enough to go back to a room.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RoomNote {
    pub(crate) hosts: bool,
    #[serde(default)]
    pub(crate) watches: bool,
    pub(crate) code: String,
    pub(crate) invite: Option<String>,
}

/// A room that goes on with the next game.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Party {
    /// In seconds since 1970.
    pub(crate) written_at: u64,
    pub(crate) room: Option<RoomNote>,
    /// A host's guests, or a guest's host.
    pub(crate) others: Vec<Person>,
    /// For a host: its own seats and then each guest's, with a bit for each seat. One that is missing has the next.
    pub(crate) seats: Vec<u8>,
    pub(crate) wiring: Option<[u8; SEATS]>,
    pub(crate) is_locked: bool,
    pub(crate) spectators: Option<Spectators>,
}

impl Contents for Party {
    const FILE: &str = "party.json";
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FriendList {
    pub(crate) friends: Vec<Person>,
    /// The last few others from matches, the latest first.
    pub(crate) met: Vec<Person>,
}

impl Contents for FriendList {
    const FILE: &str = "friends.json";
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Person {
    #[serde(with = "hex")]
    pub(crate) key: PlayerKey,
    pub(crate) name: Name,
    pub(crate) relays: Vec<String>,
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
