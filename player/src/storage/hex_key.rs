//! A player's key as the JSON files have it: 64 hex digits.

use contra_netplay::PlayerKey;
use data_encoding::HEXLOWER_PERMISSIVE;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// For a key inside a list.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct HexKey(#[serde(with = "self")] pub(crate) PlayerKey);

pub(super) fn serialize<S: Serializer>(key: &PlayerKey, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&HEXLOWER_PERMISSIVE.encode(&key.0))
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PlayerKey, D::Error> {
    let bytes = HEXLOWER_PERMISSIVE.decode(String::deserialize(deserializer)?.as_bytes()).map_err(Error::custom)?;
    bytes.try_into().map(PlayerKey).map_err(|_| Error::custom("a key has 32 bytes"))
}
