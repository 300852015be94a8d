//! What a transport tells the frame thread.

use std::time::Instant;

use super::Invite;
use crate::{
    Epoch,
    session::Arrival,
    wire::{Edition, Farewell, Lobby, Profile, Voice},
};

/// Something that has happened.
#[allow(clippy::large_enum_variant, reason = "a box would allocate on every frame")]
#[non_exhaustive]
pub enum Report {
    /// The host's room is open.
    Opened,
    /// The host's invite, and again whenever the way to the host changes.
    Invite(Invite),
    /// A message for the player from [`super::Prepare`].
    Notice(String),
    /// Something is in the way. The transport keeps trying.
    Trouble(Trouble),
    /// A new match starts on the link with this epoch. Later links of the same match are arrivals.
    Met(Epoch, Profile),
    /// For the session, with the time at which it came off the network.
    Arrival(Instant, Epoch, Arrival),
    /// From the peer, for the room screen.
    Lobby(Lobby),
    /// The peer's voice, with the time at which it came off the network.
    Voice(Instant, Voice),
    /// The link is too thin for voice as well as input, so voice is not being sent.
    VoiceGivesWay,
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
    /// An invite names a relay that this player's choice of network rules out.
    InvitesRelay,
}

/// Why two players can't play together.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// Every seat is taken.
    Full,
    /// The host lets no one new in.
    Locked,
    /// The host has removed this guest.
    Removed,
    /// Another host has a room open with this code.
    CodeInUse,
    /// The other player has this game.
    DifferentGame(Edition),
    /// The other player must update.
    TheirsIsOlder,
    /// This player must update.
    OursIsOlder,
}
