//! What sessions say to each other on a link's reliable stream.
#![allow(missing_docs, reason = "the variants' texts cover their fields")]

use serde::{Deserialize, Serialize};

use super::SaveRecord;
use crate::{Frame, Pad, Peer, SEATS, Seats, Wiring};

/// How a match copes with input that has not arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sync {
    /// Predict it, and resimulate if that was wrong.
    Rollback,
    /// Wait for it.
    Lockstep,
}

/// A message between sessions. It is lost if its link dies, so each kind is either repeated on the next link or is no
/// longer needed by then.
///
/// Each variant's text starts with its sender. A `state_generation` counts the states that the host has sent, and tells
/// which of them a message is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Control {
    /// Host: say where you stand.
    Rollcall,
    /// Guest: the answer to a rollcall, and the first message on every link.
    Present { state_generation: u32, standing: Standing },
    /// Host: take a seat.
    Welcome(Welcome),
    /// Host: play goes on with no new state. Equal hashes at `barrier` will show that both games are still the same.
    Resume { barrier: Frame },
    /// Host: a change to the match.
    Decision(Decision),
    /// Guest: the hash of a confirmed state.
    Hash { state_generation: u32, frame: Frame, hash: u64 },
    /// Host: that hash is mine too.
    Agreed { frame: Frame },
    /// Host: the hash at `differed_at` is not mine. Go on from `state`, which is that of the later `frame`. `evidence`
    /// is my state at `differed_at`. If the two would not fit in one chunk, `evidence` is empty and there is no
    /// `state`: ask for a welcome instead.
    Repair {
        state_generation: u32,
        differed_at: Frame,
        host_hash: u64,
        evidence: Vec<u8>,
        frame: Frame,
        state: Option<Vec<u8>>,
    },
    /// Guest: my state at the frame that differed, for the host's desync report. Empty if it is no longer kept.
    Evidence(Vec<u8>),
    /// Guest, in lockstep: at this delay, input comes too late too often.
    Late { delay: u8 },
    /// Host: the game is held for the guests in these seats.
    Away { paused: Seats, lost: Seats },
    /// Guest, to the other guests: the host has closed its link to me, and said that it is leaving.
    HostLeft,
    /// Guest, to the successor: host the match.
    Vote(Vote),
    /// Successor, to a voter who has confirmed a later frame than it has: send me that state.
    VoterStateRequest,
    /// Voter: the answer, which is its last confirmed state.
    VoterState { frame: Frame, state: Vec<u8> },
    /// Host, to a spectator: watch from this state.
    View { state_generation: u32, frame: Frame, state: Vec<u8> },
    /// Host, to every spectator: the frames that have been confirmed since the last of these.
    Feed(Feed),
    /// Anyone: the next part of a state or command that is longer than [`super::CHUNK_LEN`].
    Chunk(Vec<u8>),
    /// Anyone: one more of your chunks has arrived.
    ChunkReceived,
    /// Anyone: the chunks so far, of `payload_len` bytes in all, are the state or command of `message`. That is an
    /// encoded `Control` in which the state or command is empty.
    EndOfChunks { payload_len: u64, message: Vec<u8> },
    /// Guest, to the other guests: the host has been paused for too long, and my player has chosen to play on.
    CallElection,
    /// Host, to a guest who keeps a game of its own: send me that game, so that the match goes on from it.
    GameRequest,
    /// Guest: the answer, which is its last confirmed state.
    Game { save: SaveRecord, state: Vec<u8> },
    /// Host, or a guest about itself: this player's computer runs slower than real time.
    Slow(Peer),
    /// Anyone: chunks of this many bytes in all come next. It serves only to show their progress.
    StartOfChunks { payload_len: u64 },
}

impl Control {
    /// Whether it may have a state for its receiver to load, or a part of one. A command may be a state.
    pub fn may_bring_state(&self) -> bool {
        match self {
            Self::Game { .. }
            | Self::Welcome(_)
            | Self::Decision(_)
            | Self::Repair { .. }
            | Self::VoterState { .. }
            | Self::View { .. }
            | Self::Feed(_)
            | Self::StartOfChunks { .. }
            | Self::Chunk(_)
            | Self::EndOfChunks { .. } => true,
            // Evidence is only written to a file.
            Self::Evidence(_)
            | Self::Rollcall
            | Self::Present { .. }
            | Self::Resume { .. }
            | Self::Hash { .. }
            | Self::Agreed { .. }
            | Self::Late { .. }
            | Self::Slow(_)
            | Self::Away { .. }
            | Self::HostLeft
            | Self::CallElection
            | Self::Vote(_)
            | Self::VoterStateRequest
            | Self::GameRequest
            | Self::ChunkReceived => false,
        }
    }

    /// The state or command in this message that may travel in chunks.
    pub(crate) fn payload_mut(&mut self) -> Option<&mut Vec<u8>> {
        match self {
            Self::Game { state: payload, .. }
            | Self::Welcome(Welcome { state: payload, .. })
            | Self::Decision(Decision { change: Change::Command(payload), .. })
            | Self::Evidence(payload)
            | Self::VoterState { state: payload, .. }
            | Self::View { state: payload, .. } => Some(payload),
            // Their senders leave out what would not fit in one message.
            Self::Repair { .. } | Self::Feed(_) => None,
            Self::Rollcall
            | Self::Present { .. }
            | Self::Resume { .. }
            | Self::Decision(_)
            | Self::Hash { .. }
            | Self::Agreed { .. }
            | Self::Late { .. }
            | Self::Slow(_)
            | Self::Away { .. }
            | Self::HostLeft
            | Self::CallElection
            | Self::Vote(_)
            | Self::VoterStateRequest
            | Self::GameRequest
            | Self::StartOfChunks { .. }
            | Self::Chunk(_)
            | Self::ChunkReceived
            | Self::EndOfChunks { .. } => None,
        }
    }
}

/// What a guest has when a link comes up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    /// No game that it can go on from, so it needs a welcome.
    Unseated,
    /// The match up to `confirmed`, and this many decisions.
    Seated { confirmed: Frame, decisions: u32 },
    /// It has voted for another host, and confirms nothing more until it is welcomed again.
    Voted,
    /// It keeps a game of its own, and wants no seat until it says otherwise.
    Forked,
}

/// Everything that a guest needs to play from `frame` on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Welcome {
    pub state_generation: u32,
    /// How many decisions there have been. This welcome is the last of them.
    pub decisions: u32,
    pub occupants: [Option<Occupant>; SEATS],
    pub wiring: Wiring,
    pub sync: Sync,
    pub delay: u8,
    pub frame: Frame,
    /// The frame that the host expects its game to be at when this arrives. The guest catches up to it.
    pub reached: Frame,
    pub state: Vec<u8>,
}

/// The computer in a seat, and the frame of its first input there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occupant {
    pub peer: Peer,
    pub since: Frame,
}

/// How far a guest had got when the host went missing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vote {
    pub decisions: u32,
    /// The frame at which the voter was seated. Taking a seat again withdraws its vote.
    pub since: Frame,

    pub wiring: Wiring,
    pub confirmed: Frame,
}

/// Confirmed frames in a row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Feed {
    /// That of the [`Control::View`] which these frames follow from.
    pub state_generation: u32,
    pub first: Frame,
    pub spans: Vec<Span>,
    /// The latest hash among them.
    pub hash: Option<(Frame, u64)>,
}

/// Frames with the same pads. The command is the first frame's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub frames: u8,
    pub pads: [Pad; SEATS],
    pub command: Option<Vec<u8>>,
}

/// The host's `number`th decision, which takes effect on `frame`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    pub number: u32,
    pub frame: Frame,
    pub change: Change,
}

/// What a host can decide.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    /// Something for the game to do before that frame, such as a reset.
    Command(Vec<u8>),
    /// Use this delay.
    SetDelay(u8),
    /// Go down to this delay if the game stays out of play.
    TryDelay(u8),
    /// From that frame on, the seats play these pads.
    Rewire(Wiring),
    /// That frame is this guest's first. It needs everyone's input from `welcomed_at` on.
    Seat { peer: Peer, seats: Seats, welcomed_at: Frame },
    /// This guest's input ends before that frame, with these pads in each of its seats.
    Vacate { peer: Peer, tails: Vec<Vec<Pad>> },
}
