//! How a message on a reliable stream becomes bytes.

use serde::{Serialize, de::DeserializeOwned};

/// The most bytes in one message on a reliable stream.
pub(crate) const MAX_MESSAGE: usize = 512 << 10;

/// Bytes that are not a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a malformed message")]
pub struct Malformed;

/// The bytes of a message for a reliable stream.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(message, bincode::config::standard()).expect("writing to memory can't fail")
}

/// The message that is exactly these bytes.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Malformed> {
    match bincode::serde::decode_from_slice(bytes, bincode::config::standard().with_limit::<MAX_MESSAGE>()) {
        Ok((message, used)) if used == bytes.len() => Ok(message),
        _ => Err(Malformed),
    }
}
