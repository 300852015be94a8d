//! Every message and its encoding. `docs/wire.md` describes the bytes.
//!
//! This module is public for simulators, fuzzers and scripted peers. Its shapes follow [`VERSION`].

mod control;
mod datagram;
mod handshake;
mod lobby;

pub use control::{Change, Control, Decision, Feed, Occupant, Span, Standing, Sync, Vote, Welcome};
pub(crate) use datagram::MAX_RUN;
#[cfg(feature = "voice")]
pub(crate) use datagram::MAX_VOICE;
pub use datagram::{Datagram, Inputs, Packet, Run, Voice};
pub use handshake::{
    Answer, CloseReason, GameInfo, GuestInfo, Hello, JoinRequest, Linked, PeerAddress, Profile, Version,
};
pub use lobby::{Lobby, Member, Message, PlayerStatus, Roster, Spectators};
use serde::{Serialize, de::DeserializeOwned};

/// Goes up with any change to a message after the [`Hello`]. Only equal versions play together.
pub const VERSION: u16 = 2;
/// The most bytes in a packed state, and in a command, which may carry one. Both travel in chunks.
pub const MAX_STATE_LEN: usize = 64 << 20;
/// The most bytes in a [`Control::Chunk`]. A state or command that is no longer than this travels inside its message.
pub const CHUNK_LEN: usize = 256 << 10;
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
