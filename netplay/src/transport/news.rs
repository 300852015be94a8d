//! What the switchboard's tasks tell it.

use iroh::{
    Endpoint,
    endpoint::{Connection, RecvStream, SendStream},
};

use super::Refusal;
use crate::{
    Epoch, Peer,
    wire::{CloseReason, GuestInfo, JoinRequest, Linked, PeerAddress},
};

pub(super) enum News {
    Caller(Box<Caller>),
    /// From the dialler for that machine, or else from the search for the room.
    Reached(Option<Peer>, Reached),
    Ended(Peer, Epoch, Ending),
    Fellows(Peer, Vec<GuestInfo>),
    Door(Peer, PeerAddress),
}

/// A guest who knows the code, speaks this version and holds the key that it names.
pub(super) struct Caller {
    pub(super) line: Line,
    pub(super) knock: JoinRequest,
}

pub(super) type Reached = Result<Box<(Line, Linked)>, Refusal>;

/// A connection whose greeting is over.
pub(super) struct Line {
    pub(super) endpoint: Endpoint,
    pub(super) connection: Connection,
    pub(super) send: SendStream,
    pub(super) receive: RecvStream,
}

/// How a link ended.
pub(super) enum Ending {
    Closed,
    CloseReason(CloseReason),
    Violation(&'static str),
}
