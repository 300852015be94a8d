//! What a transport tells the frame thread.

use std::time::Instant;

use crate::{
    Epoch, Name,
    session::Arrival,
    wire::{Farewell, Profile},
};

/// Something that has happened.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "a box would allocate on every frame")]
#[non_exhaustive]
pub enum Report {
    /// The host's room is open.
    Opened,
    /// Something is in the way. The transport keeps trying.
    Trouble(Trouble),
    /// A new match starts on the link with this epoch. Later links of the same match are arrivals.
    Met(Epoch, Profile),
    /// For the session, with the time at which it came off the network.
    Arrival(Instant, Epoch, Arrival),
    /// The link now goes through a relay, or no longer does.
    Relayed(bool),
    /// The peer has ended the match.
    Parted(Farewell),
    /// The peer has sent this, and should be dismissed.
    Violation(&'static str),
    /// The seat is free after a dismissal. Anything from before this is about the dismissed guest.
    Vacated,
    /// The host won't have this guest, who has stopped trying.
    Refused(Refusal),
    /// The host has refused a guest who knew the code.
    TurnedAway(Refusal),
    /// The transport has stopped, for this reason.
    Failed(String),
}

/// What may be keeping two players apart.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trouble {
    /// This machine has no address.
    NoNetwork,
    /// No relay answers.
    NoRelay,
    /// No host answers to the code.
    NoRoom,
    /// The lasting key can't be used, for this reason, so a temporary one is.
    NoIdentity(String),
}

/// Why two players can't play together.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// Every seat is taken.
    Full,
    /// The other player has the game with this title.
    DifferentGame(Name),
    /// The other player must update.
    TheirsIsOlder,
    /// This player must update.
    OursIsOlder,
}
