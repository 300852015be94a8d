//! What the room screen is shown, and what it can ask for. It knows nothing else of online play.

use std::{path::PathBuf, time::Duration};

use contra_netplay::{Line, Name, Peer, PlayerKey, RoomCode, Wiring, transport::Role, wire::Spectators};

use crate::voice::VoiceOptions;

pub(crate) struct Scene {
    pub(crate) game: Line,
    pub(crate) name: Name,
    pub(crate) room: Option<RoomScene>,
    pub(crate) last_room: Option<(Role, RoomCode)>,
    /// The last match's host has gone, and this player can go on with its game.
    pub(crate) may_play_on: bool,
    pub(crate) may_keep_save: bool,
    pub(crate) replays: Vec<ReplayRow>,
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
    /// How many there are, taken or not.
    pub(crate) size: usize,
    pub(crate) wiring: Wiring,
    pub(crate) watching: u8,
    pub(crate) spectators: Spectators,
    /// What the room is waiting for.
    pub(crate) status: String,
    /// Goes below that.
    pub(crate) advice: String,
    pub(crate) lines: Vec<String>,
    pub(crate) is_locked: bool,
    pub(crate) is_ready: bool,
    pub(crate) is_offered_seat: bool,
    pub(crate) may_take_over: bool,
    pub(crate) may_start: bool,
    /// The guests for whom the host keeps seats.
    pub(crate) expected: Vec<(PlayerKey, Name)>,
}

impl RoomScene {
    /// The first seat of each other machine.
    pub(super) fn others(&self) -> impl Iterator<Item = &SeatRow> {
        self.seats.iter().filter(|row| row.connection != Connection::Own && row.place_on_sofa == 0)
    }
}

impl SeatRow {
    pub(super) fn label(&self) -> String {
        if self.place_on_sofa == 0 {
            self.name.to_string()
        } else {
            format!("{:.9} ({})", self.name.as_str(), self.place_on_sofa + 1)
        }
    }
}

#[derive(Clone)]
pub(crate) struct ReplayRow {
    pub(crate) path: PathBuf,
    /// How long ago it was played.
    pub(crate) label: String,
    /// Its length and its players, or why it can't be played.
    pub(crate) contents: Result<(String, String), String>,
    pub(crate) is_kept: bool,
}

pub(crate) struct SeatRow {
    pub(crate) peer: Peer,
    pub(crate) seat: usize,
    /// Which of its machine's pads it is, from 0.
    pub(crate) place_on_sofa: usize,
    pub(crate) is_muted: bool,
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
    /// There is no link, and the host passes the input on.
    ThroughHost,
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
    /// As a guest or a spectator.
    Join(Role, RoomCode),
    TakeSeat,
    TakeOver,
    PlayOn,
    KeepSave,
    /// Goes back to the last room.
    Resume,
    Leave,
    ToggleReady,
    Start,
    Rewire(Wiring),
    Remove(Peer),
    FreeSeat(PlayerKey),
    AllowSpectators(Spectators),
    ToggleLock,
    ChangeGame,
    Rename(Name),
    Say(Line),
    /// Gives the core option with this key its next value.
    StepOption(&'static str),
    ToggleMicrophone,
    ToggleMute(Peer),
    ListReplays,
    PlayReplay(PathBuf),
    ToggleKeep(PathBuf),
    AddFriend(PlayerKey),
    RemoveFriend(PlayerKey),
    JoinFriend(PlayerKey),
    InviteFriend(PlayerKey),
}
