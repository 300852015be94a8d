//! What the room screen is shown, and what it can ask for.
#![allow(missing_docs, reason = "what has no comment is named as the screen shows it")]

use std::{path::PathBuf, time::Duration};

use contra_machine::replay::ReplayError;
use contra_netplay::{
    FrameCost, Line, Name, Peer, PlayerKey, RoomCode, UNNOTICED_ROLLBACK, Wiring,
    room::{Invite, Role},
    wire::Spectators,
};

use crate::{settings::VoiceSettings, ui::font::BODY, web_player::WebPlayer};

pub struct Scene {
    pub game: Line,
    pub name: Name,
    pub room: Option<RoomScene>,
    pub last_room: Option<(Role, RoomCode)>,
    /// The last match's host has gone, and this player can go on with its game.
    pub may_play_on: bool,
    /// They can go on alone with a copy of the last match's game, whose room needs no host.
    pub may_play_last_match: bool,
    pub may_keep_save: bool,
    /// The game has cheats that the frontend's list doesn't show, such as those of a state.
    pub has_unlisted_cheats: bool,
    /// Saves that other emulators have left, while the player may go on from one.
    pub found_saves: Vec<FoundSaveRow>,
    /// The player has no save of their own, so those come first.
    pub offers_found_saves: bool,
    /// They can make another save their own.
    pub may_use_save: bool,
    pub replays: Vec<ReplayRow>,
    /// Why the last room ended.
    pub close_reason: String,
    pub web_player: Option<WebPlayer>,
    /// The frontend stops when its window loses the focus, and the edge can change that.
    pub may_run_in_background: bool,
    pub shows_presence: bool,
    pub people: Vec<PersonRow>,
    pub voice: VoiceScene,
}

pub struct VoiceScene {
    pub settings: VoiceSettings,
    pub is_switched_on: bool,
    /// From 0 to 1, while the microphone is open.
    pub level: Option<f32>,
}

pub struct RoomScene {
    pub role: Role,
    pub code: RoomCode,
    /// For others to join by. A host has none until the room is open.
    pub invite: Option<Invite>,
    /// None until the room is open or found.
    pub seats: Vec<SeatRow>,
    /// How many there are, taken or not.
    pub size: usize,
    pub wiring: Wiring,
    /// The spectators.
    pub watching: Vec<(Peer, Name)>,
    pub spectators: Spectators,
    /// What the room is waiting for.
    pub status: String,
    /// Goes below that.
    pub advice: String,
    pub lines: Vec<String>,
    pub is_locked: bool,
    pub is_open_to_friends: bool,
    pub is_ready: bool,
    pub is_offered_seat: bool,
    /// The game has waited long enough for someone who is missing or paused.
    pub may_play_on: bool,
    /// The guest who has played on alone, and whose game the host may take.
    pub offered_game: Option<Name>,
    pub may_take_over: bool,
    pub may_start: bool,
    /// The guests for whom the host keeps seats.
    pub expected: Vec<(PlayerKey, Name)>,
}

impl RoomScene {
    /// The first seat of each other machine.
    pub(super) fn others(&self) -> impl Iterator<Item = &SeatRow> {
        self.seats.iter().filter(|row| row.connection != Connection::Own && row.local_pad == 0)
    }
}

impl SeatRow {
    /// Its player's name, with a number for a second pad at the same computer.
    pub fn label(&self) -> String {
        if self.local_pad == 0 {
            self.name.to_string()
        } else {
            format!("{} ({})", BODY.start_of(self.name.as_str(), 9), self.local_pad + 1)
        }
    }
}

#[derive(Clone)]
pub struct ReplayRow {
    pub path: PathBuf,
    /// How long ago it was played.
    pub label: String,
    /// Its length and its players, or why it can't be played.
    pub contents: Result<(String, String), ReplayError>,
    pub is_kept: bool,
}

pub struct SeatRow {
    pub peer: Peer,
    pub seat: usize,
    /// Which of its machine's pads it is, from 0.
    pub local_pad: usize,
    pub is_muted: bool,
    pub name: Name,
    pub connection: Connection,
    pub fitness: Fitness,
    pub is_ready: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connection {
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

/// Whether a player's computer is fast enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fitness {
    Good,
    SlowForRollback,
    TooSlow,
}

impl Fitness {
    pub(crate) fn of(frame_cost: FrameCost, frame_period: Duration) -> Self {
        if frame_cost.shown > frame_period {
            Self::TooSlow
        } else if frame_cost.affordable_rollback(frame_period) < UNNOTICED_ROLLBACK {
            Self::SlowForRollback
        } else {
            Self::Good
        }
    }
}

pub struct PersonRow {
    pub key: PlayerKey,
    pub name: Name,
    pub status: PersonStatus,
}

#[derive(Debug, PartialEq, Eq)]
pub enum PersonStatus {
    /// From a match, and not a friend.
    Met,
    Offline,
    Online {
        is_invited: bool,
    },
    Hosting {
        title: Line,
        /// They have invited this player, or opened their room to friends.
        may_join: bool,
        invites: bool,
    },
}

#[derive(Debug)]
pub struct FoundSaveRow {
    pub name: String,
    pub age: String,
    /// Why it can't be used, in words that follow its name.
    pub problem: Option<String>,
}

/// A setting that can be changed from the room screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MenuSetting {
    Presence,
    VoicePolicy,
    MicrophoneGain,
    VoiceVolume,
}

/// What the player has chosen on the room screen.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Host,
    /// As a guest or a spectator.
    Join(Role, RoomCode),
    /// For a spectator, or a guest who has played on alone.
    TakeSeat,
    /// For a host who plays alone: goes on from the game that a guest has played alone.
    TakeGame,
    /// For a guest whose host is missing: goes on with the match's game as its host.
    TakeOver,
    /// The same after the match has ended.
    PlayOn,
    /// Goes on with the match, without those who are missing or paused.
    StopWaiting,
    /// Stores a copy of the match's save, which is another player's.
    KeepSave,
    /// Restarts from a copy of the save at that place in [`Scene::found_saves`].
    UseFoundSave(usize),
    /// Leaves only the cheats on the frontend's list.
    SwitchCheatsOff,
    /// Makes the save that is on offer the player's own, once a copy of theirs is kept.
    UseSave,
    /// Goes back to the last room.
    Resume,
    Leave,
    ToggleReady,
    Start,
    /// Changes which pad each seat plays.
    Rewire(Wiring),
    /// A guest or a spectator.
    Remove(Peer),
    /// Stops keeping a seat for that guest.
    FreeSeat(PlayerKey),
    AllowSpectators(Spectators),
    ToggleLock,
    ChangeGame,
    Rename(Name),
    Say(Line),
    /// Gives that setting its next value.
    StepSetting(MenuSetting),
    RunInBackground,
    ToggleMicrophone,
    ToggleMute(Peer),
    ListReplays,
    PlayReplay(PathBuf),
    ToggleKeep(PathBuf),
    AddFriend(PlayerKey),
    RemoveFriend(PlayerKey),
    JoinFriend(PlayerKey),
    InviteFriend(PlayerKey),
    /// For a host: whether friends may join without being invited.
    OpenToFriends(bool),
}
