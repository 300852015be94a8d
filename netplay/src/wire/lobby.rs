//! What players say to each other about the room, as opposed to the match in it.

use serde::{Deserialize, Serialize};

use super::{Answers, Control, GameInfo, GuestInfo, GuestsGame, HostsGame, PeerAddress, RoomsGame};
use crate::{FrameCost, Line, Name, Peer, PlayerKey, Seats, Wiring};

/// Anything on a link's reliable stream, once the handshake is over.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "one lives only from being decoded to being passed on")]
pub enum Message {
    /// For the session.
    Control(Control),
    /// For the room screen.
    Lobby(Lobby),
    /// Host, for the transport: every guest.
    GuestList(Vec<GuestInfo>),
    /// Any player, for the transport: where the others can dial it.
    Address(PeerAddress),
    /// A player in a browser, for the transport. Any other ignores it.
    Signal(Signal),
    /// Any player, for the transport: the relay is throttling what I send on this link. It is sent once.
    Throttled,
}

/// What two browsers say to set up a direct path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Signal {
    /// The first message on a link, from a browser that may show its address.
    HasWebRtc,
    /// A session description or an ICE candidate, as JSON.
    WebRtc(String),
}

/// A message about the room. A status and a roster each replace the last one, and are sent again on every new link. Any
/// other is lost if its link dies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lobby {
    /// Guest or spectator: my current status.
    PlayerStatus(PlayerStatus),
    /// Host: the room as it is now.
    Roster(Roster),
    /// Something to show the others. The host passes it on, and says whose it is. While the host is away, the
    /// speaker also sends it straight to the guests in these seats, who then ignore the host's copy.
    Line(Peer, Line, Seats),
    /// Guest, once to a newly elected host: the last roster that I had from the last host. The new host may have missed
    /// it.
    LastRoster(Roster),
    /// Guest: please do this for everyone.
    Request(Request),
    /// From one player to another. Between two guests the host passes it on, and says whose it is.
    Friendship {
        /// Who says it.
        from: Peer,
        /// Whom it is for.
        to: Peer,
        /// What they say.
        word: Friendship,
    },
}

/// What any seated player may ask of the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    /// Stop the game.
    Pause,
    /// Let it go on.
    Resume,
    /// Stop it, and go back by this many seconds if you agree.
    GoBack(u8),
    /// Give my pad to the next player, and theirs to me.
    PassPad,
}

/// How two players become friends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Friendship {
    /// I have added you. Will you add me?
    Ask,
    /// I have.
    Yes,
    /// I won't.
    No,
}

/// A pause for all.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pause {
    /// Who has asked for it.
    pub by: Name,
    /// They also ask to go back by this many seconds.
    pub go_back: Option<u8>,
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
    /// The game that they have, as a guest.
    pub game: GuestsGame,
    /// Whether they have the games that the host has named.
    pub answers: Answers,
    /// As a spectator, they want the next free seat.
    pub wants_seat: bool,
}

/// The room as its host sees it. It has all the room's rules, so that any guest who becomes the host can keep them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roster {
    /// The players' computers.
    pub members: Vec<Member>,
    /// How many can play at once.
    pub seats: u8,
    /// Which seats there are. A host who sits out still needs their own, so there may then be more than `seats`.
    pub open_seats: Seats,
    /// The host's seats play nothing.
    pub is_host_sitting_out: bool,
    /// Such a host's place in the queue. It is as in a [`SpectatorPlace`].
    pub hosts_ticket: Option<u32>,
    /// The spectator for whom the free seats are kept, and who should now take them.
    pub called: Option<Peer>,
    /// Which pad each seat plays.
    pub wiring: Wiring,
    /// Those who are watching, and those for whom a place is kept.
    pub spectator_places: Vec<SpectatorPlace>,
    /// What spectators may do.
    pub spectators: Spectators,
    /// No one new gets in.
    pub is_locked: bool,
    /// Whom the room remembers.
    pub visitors: Visitors,
    /// How many times a host has changed the rules, which tells the later of two rosters.
    pub rule_changes: u32,
    /// Seconds until the game starts from power-on.
    pub countdown: Option<u8>,
    /// How many times the game has been started from power-on.
    pub starts: u32,
    /// None until the host of a match has said.
    pub game: Option<HostsGame>,
    /// None until the host's first roster has come.
    pub played: Option<RoomsGame>,
    /// The game that the host would play next. Only its id and title are known.
    pub proposed: Option<GameInfo>,
    /// The game stands still for everyone.
    pub pause: Option<Pause>,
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

/// One spectator in a [`Roster`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpectatorPlace {
    /// Their lasting key.
    pub key: PlayerKey,
    /// What to call them.
    pub name: Name,
    /// Their number while they are watching. With none, they have no link to this host, and the place is kept for them.
    pub peer: Option<Peer>,
    /// They have had a seat in this room, so no rule keeps them from taking one again.
    pub has_sat: bool,
    /// While they wait for a seat. The lowest is next up.
    pub ticket: Option<u32>,
    /// As they last sent them.
    pub answers: Answers,
}

/// What a room remembers of those who have been in it, the earliest first. It goes by lasting keys alone, so a rule
/// holds for every copy of the core that a player runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Visitors {
    /// A host has removed these, and they are refused.
    pub removed: Vec<PlayerKey>,
    /// These have watched. They may watch a locked room, and may sit only if spectators may.
    pub have_watched: Vec<PlayerKey>,
    /// These lost their seats to a change of host or game, or to a long silence. A lock doesn't keep them out, and they
    /// get the same seats if those are free.
    pub unseated: Vec<(PlayerKey, Seats)>,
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
