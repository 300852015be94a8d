//! What a room's listeners, dials and links tell [`super::peers::Peers`].

use tokio::sync::mpsc;

use super::{dial::DialResult, handshake::Caller};
use crate::{
    Epoch, Peer,
    wire::{CloseReason, GuestInfo, PeerAddress},
};

/// Where a task sends its events.
pub(super) type TaskEvents = mpsc::Sender<TaskEvent>;

pub(super) enum TaskEvent {
    /// Someone has sent a listener a join request, and is waiting for the answer.
    Called(Box<Caller>),
    /// The dial task for that peer has ended. With no peer, it was the search for the room.
    Dialled(Option<Peer>, DialResult),
    LinkEnded(Peer, Epoch, LinkEnd),
    /// That peer has sent a list of the room's guests.
    GuestList(Peer, Vec<GuestInfo>),
    /// That peer has said where it can be dialled.
    Address(Peer, PeerAddress),
    /// While the spares were open, the host's relay was unreachable, and now it answers.
    RelayIsBack,
}

pub(super) enum LinkEnd {
    /// The link timed out or was closed with no reason, so another may follow.
    Lost,
    /// The peer has gone for good.
    ClosedByPeer(CloseReason),
    /// The peer has sent this.
    Violation(&'static str),
}
