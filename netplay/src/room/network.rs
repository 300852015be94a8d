//! All that a player asks of a network.

use web_time::Instant;

use super::{AdmissionRules, Invite, Nearby, NetEvent, RoomCode, StatusForFriend};
use crate::{
    FrameCost, Name, Peer, Seats,
    session::Transmit,
    wire::{CloseReason, Lobby, Voice},
};

/// Finds other players and keeps links to them: iroh in the product, and a model of it in the simulator.
///
/// It has at most one room at a time. Neither method waits.
pub trait Network {
    /// A command about a room is dropped if there is none. Unless it closes the room, it is also dropped while a
    /// [`NetEvent::Joined`] waits to be polled, since it was meant for the match before that.
    fn send(&mut self, command: NetCommand);

    /// The next thing that has happened.
    fn poll(&mut self) -> Option<NetEvent>;
}

/// Something for a [`Network`] to do.
#[allow(clippy::large_enum_variant, reason = "a box would allocate on every frame")]
pub enum NetCommand {
    /// Opens a room or looks for one, once the last room has finished closing, since they may need the same port.
    /// Commands that are sent meanwhile are kept for the new room. A room that is still open is left first.
    Open(Box<RoomPlan>),
    /// Tells the others why, and closes the room. No further event is about that room.
    Close(CloseReason),
    /// A frame has begun at that time. While these stop or crawl, the others are told that this player has paused.
    FrameBegan(Instant, FrameCost),
    /// For the session. When a link falls behind, old datagrams are dropped, and messages to a player never are.
    Transmit(Transmit),
    /// This player's voice. It leaves with the next input, in the same packet, or is dropped if it can't leave soon.
    Voice(Voice),
    /// A message about the room, for that computer or else for everyone. It is lost if its link dies.
    Lobby(Option<Peer>, Lobby),
    /// For a host: changes who may come in.
    Admit(AdmissionRules),
    /// For a host: closes the link to that computer and frees its seats, with the room still open.
    Dismiss(Peer, CloseReason),
    /// For a guest who has been elected: opens the room under its code, with these guests in it.
    BecomeHost(Vec<Peer>, AdmissionRules),
    /// For a guest: that other guest is now the host.
    ChangeHost(Peer),
    /// For a guest or spectator: asks the host for this many seats in place of those that it has, or with none to watch.
    /// [`NetEvent::Joined`] or [`NetEvent::PlaceRefused`] follows. The link that it has stays up until then.
    AskForSeats(u8),
    /// What to call this player on links that are made from now on.
    Rename(Name),
    /// Looks for rooms on the local network, shows one there, or stops. It needs no room.
    Nearby(Option<Nearby>),
    /// Turns presence on if it is off, and replaces the list of friends. It needs no room.
    ShowPresence(Routes, Vec<StatusForFriend>),
    /// Turns presence off. No further event is about a friend.
    HidePresence,
}

/// A player's part in a room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Opens it, and decides what changes.
    Host,
    /// Looks for it, to play.
    Guest,
    /// Looks for it, to watch.
    Spectator,
}

/// The ways by which a player allows others to be found and reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Routes {
    /// Every route: mDNS, lookup, hole punching and relays.
    Internet,
    /// mDNS, and nothing beyond the local network.
    Lan,
    /// Relays alone, so that the other player never learns this one's address.
    RelayOnly,
}

/// A room to open or join.
#[derive(Clone)]
pub struct RoomPlan {
    /// This player's part in it.
    pub role: Role,
    /// A host's own seats. A guest asks for as many.
    pub seats: Seats,
    /// The room's code.
    pub code: RoomCode,
    /// For a host: others may have the same code, so the room opens only if none of them is hosting.
    pub code_may_be_in_use: bool,
    /// For a host: who may come in at first.
    pub admission: AdmissionRules,
    /// For a guest: the host's invite, which has more ways to reach it than the code alone.
    pub invite: Option<Invite>,
    /// Which routes may be used.
    pub routes: Routes,
    /// What to call this player.
    pub name: Name,
    /// Only players whose emulators have the same revision play together.
    pub emulation_revision: u16,
}
