//! What players say to each other about the room, as opposed to the match in it.

use serde::{Deserialize, Serialize};

use super::{Control, GuestInfo, PeerAddress};
use crate::{FrameCost, Line, Name, Peer, PlayerKey, Seats, Wiring};

/// Anything on a link's reliable stream, once the handshake is over.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Message {
    /// For the session.
    Control(Control),
    /// For the room screen.
    Lobby(Lobby),
    /// Host, for the transport: every guest.
    GuestList(Vec<GuestInfo>),
    /// Any player, for the transport: where the others can dial it.
    Address(PeerAddress),
}

/// A message about the room. A status and a roster each replace the last one, and are sent again on every new link. A
/// line is lost if its link dies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lobby {
    /// Guest: my current status.
    PlayerStatus(PlayerStatus),
    /// Host: the room as it is now.
    Roster(Roster),
    /// Something to show the others. The host passes it on, and says whose it is. While the host is away, the
    /// speaker also sends it straight to the guests in these seats, who then ignore the host's copy.
    Line(Peer, Line, Seats),
}

/// What a player says of themselves.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerStatus {
    /// What to call them.
    pub name: Name,
    /// [`Roster::starts`] when the player pressed Ready. They are ready while the two are equal, so each start clears
    /// Ready.
    pub ready_after: Option<u32>,
    /// What one frame costs their computer.
    pub frame_cost: FrameCost,
}

/// The room as its host sees it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roster {
    /// The players' computers.
    pub members: Vec<Member>,
    /// How many seats there are.
    pub seats: u8,
    /// Which pad each seat plays.
    pub wiring: Wiring,
    /// How many are watching.
    pub watching: u8,
    /// What spectators may do.
    pub spectators: Spectators,
    /// No one new gets in.
    pub is_locked: bool,
    /// Seconds until the game starts from power-on.
    pub countdown: Option<u8>,
    /// How many times the game has been started from power-on.
    pub starts: u32,
}

/// What a host allows spectators.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spectators {
    /// The room is closed to them.
    pub are_shut_out: bool,
    /// They may take a free seat.
    pub may_sit: bool,
    /// They hear the players' voices.
    pub may_listen: bool,
}

/// One computer in a [`Roster`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    /// Its number.
    pub peer: Peer,
    /// Its seats.
    pub seats: Seats,
    /// Its player's lasting key.
    pub key: PlayerKey,
    /// As in a [`super::Profile`].
    pub relays: Vec<String>,
    /// As they last sent it.
    pub status: PlayerStatus,
}
