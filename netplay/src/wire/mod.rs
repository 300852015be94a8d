//! Every message and its encoding. `docs/wire.md` describes the bytes.
//!
//! This module is public for simulators, fuzzers and scripted peers. Its shapes follow [`VERSION`].

mod control;
mod datagram;
mod encoding;
mod games;
mod handshake;
mod lobby;

pub use control::{Change, Control, Decision, Feed, Occupant, Span, Standing, Sync, Vote, Welcome};
pub(crate) use datagram::MAX_RUN;
#[cfg(feature = "voice")]
pub(crate) use datagram::MAX_VOICE;
pub use datagram::{Datagram, Inputs, Packet, Run, Voice};
#[cfg(feature = "transport")]
pub(crate) use encoding::MAX_MESSAGE;
pub use encoding::{Malformed, decode, encode};
pub use games::{Answers, GuestsGame, HostsGame, MAX_OWNERS_SAVES, MatchId, RoomsGame, SaveRecord};
pub use handshake::{
    Answer, CloseReason, GameInfo, GuestInfo, Hello, JoinRequest, Linked, PeerAddress, Profile, Version,
};
pub use lobby::{
    Friendship, Lobby, Member, Message, Pause, PlayerStatus, Request, Roster, Signal, SpectatorPlace, Spectators,
    Visitors,
};

/// Goes up with any change to a message after the [`Hello`]. Only equal versions play together.
pub const VERSION: u16 = 3;
/// The most bytes in a packed state, and in a command, which may carry one. Both travel in chunks.
pub const MAX_STATE_LEN: usize = 64 << 20;
/// The most bytes in a [`Control::Chunk`]. A state or command that is no longer than this travels inside its message.
pub const CHUNK_LEN: usize = 256 << 10;
