//! What goes into a session and what comes out.

use std::time::Duration;

use super::{Game, Input};
use crate::{
    Epoch, Frame, FrameCost, Peer, Seats, Wiring,
    wire::{CloseReason, Control, Packet, SaveRecord, Sync},
};

/// How this side wants to play.
#[derive(Clone, Copy, Debug)]
pub struct Config {
    /// Rollback or lockstep. A guest follows the host's choice instead.
    pub sync: Sync,
    /// A delay that never moves, or `None` to follow the link.
    pub delay: Option<u8>,
    /// How long a frame lasts.
    pub frame_period: Duration,
    /// What a frame costs the slowest computer.
    pub frame_cost: FrameCost,
    /// Whether a host who has waited for its only guest asks by itself for the game that this guest has played on with.
    pub adopts_states: bool,
    /// Which pad each seat plays at first, if this computer hosts.
    pub wiring: Wiring,
}

/// Who this computer is in its room.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// Its number.
    pub peer: Peer,
    /// Its seats. With none, it watches.
    pub seats: Seats,
}

/// What the transport hands over.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a box would allocate on every frame")]
pub enum Arrival {
    /// A new link has replaced the old one, if there was one.
    Linked,
    /// The link has closed with no close reason, so another may follow.
    Closed,
    /// An input datagram.
    Datagram(Packet),
    /// A message from the reliable stream.
    Control(Control),
    /// The peer's ping.
    Ping {
        /// Its frontend is running no frames, or is crawling.
        paused: bool,
        /// The seats to which it has a working link.
        reaches: Seats,
    },
    /// The answer to our ping.
    Pong {
        /// How long it took.
        round_trip: Duration,
        /// How many pings before it went unanswered.
        missed: u16,
        /// The link goes through a relay.
        is_relayed: bool,
    },
}

/// What the transport should send.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a box would allocate on every frame")]
pub enum Transmit {
    /// Unreliably. The epoch is in its first byte.
    Datagram(Peer, Packet),
    /// On the reliable stream of the link with this epoch, and no other.
    Control(Peer, Epoch, Control),
    /// To every spectator who is keeping up.
    Broadcast(Control),
}

/// What became of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The game advanced.
    Advanced {
        /// How many frames it was asked to resimulate first.
        resimulated: u8,
    },
    /// The game stands still.
    Held(HoldReason),
    /// This guest has no seat yet.
    AwaitingState,
}

/// Why a game stands still.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HoldReason {
    /// It may predict no further.
    Input,
    /// It is ahead of another player's.
    ClockSync,
    /// Its resimulation has fallen too far behind.
    Resimulation,
    /// Another player has been paused for this long, with little or no play since.
    Paused(Duration),
    /// Another player has been missing for this long.
    Lost(Duration),
}

/// Something that a player may need to be told. Each comes with the computer that it is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A guest has taken its seats, or taken them again, from the host's state; or this spectator has a state.
    Seated,
    /// That player had their seats already when this guest took its own.
    AlreadySeated,
    /// The match goes on without another guest.
    PlayedOn,
    /// The computer that this is about is now the host. That may be this player's own.
    NewHost,
    /// This spectator's game differed from the host's, and it has asked for a new state.
    SpectatorDesync,
    /// The host asks for this guest's own game: see [`super::Session::send_game`].
    GameRequested,
    /// That guest's own game, which this host has asked for: see [`super::Session::adopt`].
    GameArrived(SaveRecord, Vec<u8>),
    /// The link is lost.
    Lost,
    /// Packets flow again on a link that was lost.
    Reconnected,
    /// That player's frontend has stopped or started running frames.
    Paused(bool),
    /// Both games had the same hash at this frame.
    Agreed {
        /// The frame.
        frame: Frame,
        /// This is the first agreement to show that both games came through a reconnection the same.
        barrier: bool,
    },
    /// The games differed, and the guest's is being repaired.
    Desync(Box<Desync>),
    /// The guest's state at the last desync, which reaches the host a little later.
    Evidence(Vec<u8>),
    /// This player's delay is now this many frames.
    Delay(u8),
    /// The game came back into play before a lower delay could start.
    DecreaseCancelled,
    /// The game has been holding often.
    Slowed(Culprit),
    /// The match is over between this computer and that one. The transport should pass this on.
    Ended {
        /// The close reason to send the peer.
        reason: CloseReason,
        /// What the peer did, if it broke the protocol.
        detail: String,
    },
}

/// What makes a game hold often.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Culprit {
    /// Input arrives late.
    Link,
    /// Another computer runs too few frames.
    TheirComputer,
    /// This computer can't keep up.
    OurComputer,
}

/// What is known of a divergence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Desync {
    /// Where the hashes differed.
    pub frame: Frame,
    /// The host's hash there.
    pub host_hash: u64,
    /// The guest's.
    pub guest_hash: u64,
    /// The host's state there; empty if it was no longer kept.
    pub host_state: Vec<u8>,
    /// The guest's. A host gets it as [`Event::Evidence`].
    pub guest_state: Vec<u8>,
    /// The frame of the first of `inputs`: the last agreed hash, if that is recent enough.
    pub inputs_from: Frame,
    /// What was played from there to `frame`.
    pub inputs: Vec<Input>,
}

/// A link as it is now.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gauges {
    /// The median round trip.
    pub ping: Duration,
    /// The mean change in one-way time from ping to ping.
    pub jitter: Duration,
    /// The share of packets lost one way, from 0 to 1.
    pub loss: f32,
    /// This player's input delay in frames.
    pub delay: u8,
}

/// Something that no honest peer sends.
pub(super) struct Violation(pub(super) String);

impl From<&str> for Violation {
    fn from(what: &str) -> Self {
        Self(what.to_owned())
    }
}

pub(super) fn import(game: &mut impl Game, frame: Frame, state: &[u8]) -> Result<(), Violation> {
    game.import(frame, state).map_err(|why| Violation(format!("a bad state: {why}")))
}

pub(super) fn check(game: &mut impl Game, command: &[u8]) -> Result<(), Violation> {
    game.check(command).map_err(|why| Violation(format!("a bad command: {why}")))
}
