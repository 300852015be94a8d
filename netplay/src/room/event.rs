//! What a [`super::Network`] tells a player.

use web_time::Instant;

use super::{FriendStatus, Invite, NearbyRoom};
use crate::{
    Epoch, Name, Peer, PlayerKey, Seat, Seats,
    session::Arrival,
    wire::{CloseReason, Lobby, Profile, Voice},
};

/// Something that has happened.
#[allow(clippy::large_enum_variant, reason = "a box would allocate on every frame")]
pub enum NetEvent {
    /// The host's room is open.
    Opened,
    /// The host's invite, and again whenever the way to the host changes.
    Invite(Invite),
    /// Reading the player's settings or identity has given this message, which is already worded for the player.
    SetupMessage(String),
    /// Something is in the way. The network keeps trying.
    Trouble(Trouble),
    /// For a host: a newcomer has linked. Each later link to it comes as an [`Arrival`].
    PeerAdded(Meeting),
    /// This computer has linked to a host, and has this number and these seats. Any earlier room's match is over.
    Joined(Meeting, Peer, Seats),
    /// For the session: when it came off the network, from whom, and on the link with which epoch.
    Arrival(Instant, Peer, Epoch, Arrival),
    /// For the room screen.
    Lobby(Peer, Lobby),
    /// The voice of the player in this seat, with the time at which it came off the network.
    Voice(Instant, Seat, Voice),
    /// A link is too thin for voice as well as input, so voice is not being sent on it.
    VoiceGivesWay,
    /// The link to that computer now goes through a relay, or no longer does.
    Relayed(Peer, bool),
    /// The relay on the link to that computer has said that it is throttling one of the two ends.
    Throttled(Peer),
    /// That computer has gone for good.
    PeerLeft(Peer, CloseReason),
    /// That computer has sent this breach of the protocol, and should be dismissed.
    Violation(Peer, &'static str),
    /// The host won't have this guest, who has stopped trying.
    Refused(Refusal),
    /// The host won't let this guest watch, or this spectator sit. They stay as they are.
    PlaceRefused(Refusal),
    /// The host has refused a guest who knew the code, over their versions.
    TurnedAway(Refusal),
    /// The host has had no seat for this newcomer.
    NoSeatFor(Name),
    /// The room can't go on. It must still be closed with [`super::NetCommand::Close`].
    Failed(NetFailure),
    /// This friend's status, or none if they are offline.
    FriendSeen(PlayerKey, Option<FriendStatus>),
    /// Presence has stopped, until it is hidden and shown again.
    PresenceFailed(NetFailure),
    /// All the rooms on the local network that are open to it, whenever that has changed.
    RoomsNearby(Vec<NearbyRoom>),
}

/// Why a network can't go on. None of it is worded for the player, unless it says so.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NetFailure {
    /// The player's settings or identity can't be used. The message is already worded for the player.
    Setup(String),
    /// The player allows only relays, and their settings list none.
    NoRelayAllowed,
    /// The certificate in the player's settings is not a whole one in PEM.
    BadCertificate,
    /// No socket can be opened: on the address in the player's settings, if they name one. It comes with that address's
    /// port and the system's error, but not with the address, which would end up in a log.
    CantListen(Option<u16>, String),
    /// The system has refused a thread or a runtime, with this error.
    CantStart(String),
    /// The network code has panicked, or is stuck.
    BrokeDown,
}

/// Another computer, when the first link to it is made.
pub struct Meeting {
    /// Its number.
    pub peer: Peer,
    /// Its seats. A spectator has none.
    pub seats: Seats,
    /// The epoch of that link.
    pub epoch: Epoch,
    /// Its player.
    pub profile: Profile,
}

/// What may be keeping two players apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// This computer has no address.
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
pub enum Refusal {
    /// Every seat is taken.
    Full,
    /// The host lets no one new in.
    Locked,
    /// The host has removed this guest.
    Removed,
    /// The host lets no one watch.
    NoSpectators,
    /// The host lets no spectator take a seat.
    NoSitting,
    /// Another host has a room open with this code.
    CodeInUse,
    /// The other player must update.
    TheirsIsOlder,
    /// This player must update.
    OursIsOlder,
    /// One has Contra's NES, and the other Contra Link.
    OtherConsole {
        /// The other player is the one who has Contra Link.
        has_contra_link: bool,
    },
}
