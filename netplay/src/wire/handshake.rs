//! How a link starts and ends.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize};

use super::Malformed;
use crate::{Epoch, FrameCost, GameId, Line, Name, Peer, PlayerKey, Seats};

/// What two releases must share to play together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    /// The sender's [`super::VERSION`].
    pub wire: u16,
    /// The game's emulation revision.
    pub emulation: u16,
}

impl Version {
    /// This bit is set in the emulation revisions of Contra Link, which are counted apart from the NES's.
    pub const OF_CONTRA_LINK: u16 = 1 << 15;
}

/// Each side's first bytes on a link. No release may change them, so that any two can tell which must update.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hello {
    /// The sender's versions.
    pub version: Version,
    /// Shows that the sender knows the room's code, on this TLS session only.
    pub proof: [u8; 32],
}

impl Hello {
    /// Its length on the wire.
    pub const LEN: usize = 36;

    /// Its bytes.
    pub fn encode(&self) -> Vec<u8> {
        [&self.version.wire.to_le_bytes()[..], &self.version.emulation.to_le_bytes(), &self.proof].concat()
    }

    /// Reads one.
    pub fn decode(bytes: &[u8]) -> Result<Self, Malformed> {
        let [wire_low, wire_high, low, high, proof @ ..]: [u8; Self::LEN] = bytes.try_into().map_err(|_| Malformed)?;
        let version =
            Version { wire: u16::from_le_bytes([wire_low, wire_high]), emulation: u16::from_le_bytes([low, high]) };
        Ok(Self { version, proof })
    }
}

/// What players learn of each other once both have proved the code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    /// What to call them.
    pub name: Name,
    /// Their lasting key.
    pub key: PlayerKey,
    /// The relays that they use, where a friend can find them later.
    pub relays: Vec<String>,
    /// What one frame costs their computer.
    pub frame_cost: FrameCost,
}

/// One revision of a game.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameInfo {
    /// Only players with the same one play together.
    pub id: GameId,
    /// What the player's file is called.
    pub title: Line,
    /// The region that it was made for.
    pub region: Name,
    /// Short hashes of its parts, most of which a close revision shares.
    pub chunk_hashes: Vec<u16>,
    /// The name and version of the inner core that runs it, which must be the same too. It is blank for Contra's own NES.
    pub core: Line,
}

/// A request for a link: a guest's to its host, or to an earlier guest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JoinRequest {
    /// Who is asking.
    pub profile: Profile,
    /// How many seats it wants. A spectator wants none.
    pub pads: u8,
    /// Tells apart running copies that share a key. A seat belongs to a key and a slot together.
    pub slot: u8,
    /// The lasting key's signature of this TLS session. It shows that the endpoint in use belongs to that key's owner.
    pub signature: Vec<u8>,
    /// Drawn at random each time that the guest sets out to join.
    pub visit: u64,
    /// Counts this visit's requests, so that a delayed one can't displace a newer link.
    pub number: u32,
}

/// The host's reply to a [`JoinRequest`]. A refusal is a [`CloseReason`] instead.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "a link has only one")]
pub enum Answer {
    /// Ask again at the host's own endpoint. This comes from the rendezvous endpoint, whose key anyone with the code
    /// has.
    GoTo(PeerAddress),
    /// This connection is now the link.
    Linked(Linked),
}

/// The terms of a new link.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Linked {
    /// For every datagram on it.
    pub epoch: Epoch,
    /// The number and seats of the computer that asked. If they are the same as on its last link, it is in the same
    /// match.
    pub caller: (Peer, Seats),
    /// The number and seats of the computer that answers.
    pub answerer: (Peer, Seats),
    /// Whether the one who answers is the host.
    pub hosts: bool,
    /// The profile of the one who answers.
    pub profile: Profile,
    /// As in a [`JoinRequest`].
    pub slot: u8,
    /// As in a [`JoinRequest`].
    pub signature: Vec<u8>,
    /// As in a [`JoinRequest`]. A host who has restarted has another, and so is not taken to be in the same match.
    pub visit: u64,
    /// Where to redial.
    pub address: PeerAddress,
}

/// A guest, as the host introduces it to the others.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GuestInfo {
    /// Its number. Of two guests, the later one dials.
    pub peer: Peer,
    /// Its lasting key and its slot.
    pub owner: (PlayerKey, u8),
    /// Its seats.
    pub seats: Seats,
    /// Where to dial it. A spectator is never told.
    pub address: Option<PeerAddress>,
}

/// Where a player is. Every later link is pinned to these keys.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PeerAddress {
    /// The public key of the endpoint that it plays on.
    pub endpoint: [u8; 32],
    /// Its direct addresses; none if it hides them.
    pub addresses: Vec<SocketAddr>,
    /// Its relay's URL.
    pub relay: Option<String>,
    /// The key and relay of each endpoint that it opens when a link falls silent, in case the fault is at its end.
    pub spares: Vec<([u8; 32], Option<String>)>,
}

/// Why a player closes a connection for good. It travels as QUIC's close code, which needs no stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CloseReason {
    /// The player chose to go.
    Left = 1,
    /// Every seat is taken.
    Full = 2,
    /// The other side broke the protocol.
    Violation = 3,
    /// The games keep diverging.
    Desyncs = 4,
    /// The other side was gone for longer than a seat is kept.
    TimedOut = 5,
    /// The sender's game broke down.
    Fault = 6,
    /// The host lets no one new in.
    Locked = 7,
    /// The host has removed this guest.
    Removed = 8,
    /// The sender is loading another game in the frontend, and will be back in the same room.
    ChangingGame = 9,
    /// The host lets no one watch.
    NoSpectators = 10,
    /// The host lets no spectator take a seat.
    NoSitting = 11,
    /// Never sent. A guest has come back as a spectator, or a spectator as a guest, and so has a new number.
    ChangedPlace = 12,
}

impl CloseReason {
    /// Any other code means only that the connection is over, and the guest redials.
    pub fn from_code(code: u64) -> Option<Self> {
        use CloseReason::*;
        let all =
            [Left, Full, Violation, Desyncs, TimedOut, Fault, Locked, Removed, ChangingGame, NoSpectators, NoSitting];
        all.into_iter().find(|&reason| reason as u64 == code)
    }
}
