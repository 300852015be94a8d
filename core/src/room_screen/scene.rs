//! What the room screen is shown, and what it can ask for. It knows nothing else of online play.

use std::time::Duration;

use contra_netplay::{Line, Name, PlayerKey, RoomCode, transport::Role};

use crate::voice::VoiceOptions;

pub(crate) struct Scene {
    pub(crate) game: Line,
    pub(crate) name: Name,
    pub(crate) room: Option<RoomScene>,
    pub(crate) last_room: Option<(Role, RoomCode)>,
    /// Why the last room ended.
    pub(crate) last_word: String,
    pub(crate) shows_presence: bool,
    pub(crate) acquaintances: Vec<Acquaintance>,
    pub(crate) voice: VoiceScene,
}

pub(crate) struct VoiceScene {
    pub(crate) options: VoiceOptions,
    pub(crate) is_latched: bool,
    /// From 0 to 1, while the microphone is open.
    pub(crate) level: Option<f32>,
}

pub(crate) struct RoomScene {
    pub(crate) role: Role,
    pub(crate) code: RoomCode,
    /// None until the room is open or found.
    pub(crate) seats: Vec<SeatRow>,
    /// What the room is waiting for.
    pub(crate) status: String,
    pub(crate) lines: Vec<String>,
    pub(crate) is_locked: bool,
    pub(crate) is_ready: bool,
    pub(crate) may_start: bool,
    /// The guest for whom the host keeps a seat.
    pub(crate) expected: Option<Name>,
}

pub(crate) struct SeatRow {
    pub(crate) seat: usize,
    pub(crate) is_muted: bool,
    pub(crate) pad: u8,
    pub(crate) name: Name,
    pub(crate) connection: Connection,
    pub(crate) fitness: Fitness,
    pub(crate) is_ready: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Connection {
    /// This player's seat.
    Own,
    Up {
        ping: Duration,
        is_relayed: bool,
    },
    Paused,
    Missing,
}

/// The machine check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fitness {
    Good,
    SlowForRollback,
    TooSlow,
}

pub(crate) struct Acquaintance {
    pub(crate) key: PlayerKey,
    pub(crate) name: Name,
    pub(crate) standing: Standing,
}

pub(crate) enum Standing {
    /// From a match, and not a friend.
    Met,
    Offline,
    Online {
        is_invited: bool,
    },
    Hosting {
        title: Line,
        invites: bool,
    },
}

#[derive(Clone, PartialEq)]
pub(crate) enum Action {
    Host,
    Join(RoomCode),
    /// Goes back to the last room.
    Resume,
    Leave,
    ToggleReady,
    Start,
    SwapSeats,
    RemovePlayer,
    ToggleLock,
    ChangeGame,
    Rename(Name),
    Say(Line),
    /// Gives the core option with this key its next value.
    StepOption(&'static str),
    ToggleMicrophone,
    ToggleMute(usize),
    AddFriend(PlayerKey),
    RemoveFriend(PlayerKey),
    JoinFriend(PlayerKey),
    InviteFriend(PlayerKey),
}
