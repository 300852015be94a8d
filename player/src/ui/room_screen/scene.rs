//! What the room screen is shown.
#![allow(missing_docs, reason = "what has no comment is named as the screen shows it")]

use std::{fmt, path::PathBuf, time::Duration};

use contra_machine::replay::ReplayError;
use contra_netplay::{
    GameId, Line, Name, Peer, PlayerKey, RoomCode, Wiring,
    room::{Invite, NearbyRoom, Role},
    wire::Spectators,
};

use super::state_slot::StateSlot;
use crate::{
    fitness::Fitness,
    library::{LibraryGame, Listing},
    settings::VoiceSettings,
    ui::{Hotkeys, ReplayScene, font::BODY},
    web_player::WebPlayer,
};

pub struct Scene {
    pub game: Line,
    pub name: Name,
    pub hotkeys: Hotkeys,
    pub question: Option<Question>,
    pub room: Option<RoomScene>,
    /// There is none if the edge has no library.
    pub games: Option<GamesScene>,
    /// There is no list if this player may not look on the local network.
    pub rooms_nearby: Option<Vec<NearbyRoom>>,
    /// The last code that was entered, if it has not led into a room.
    pub unused_code: Option<RoomCode>,
    /// The room that has just had no seat for the player.
    pub full_room: Option<RoomCode>,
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
    /// The one that is on screen.
    pub replay: Option<ReplayScene>,
    /// Why the last room ended.
    pub close_reason: String,
    pub web_player: Option<WebPlayer>,
    /// The frontend stops when its window loses the focus, and the edge can change that.
    pub may_run_in_background: bool,
    pub shows_presence: bool,
    pub people: Vec<PersonRow>,
    pub voice: VoiceScene,
}

/// Something that waits for the player's Yes or No.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    /// That player asks to be friends.
    Friend(PlayerKey, Name),
    /// Whether to turn presence on, now that the player has a new friend.
    Presence,
    /// That guest asks to go back by so many seconds.
    GoBack(Name, u8),
    /// Whether to load that player's states, which the machine can't vet.
    LoadState {
        /// Theirs.
        key: PlayerKey,
        /// Theirs.
        name: Name,
        /// This player is the host, and so can stay in the room after a No.
        is_host: bool,
    },
    /// The same for the states in a replay that was not recorded here.
    PlayReplay,
}

const RISK_OF_STATES: &str = "Contra can't check it, and a forged one could take this computer over through the core.";

/// The question itself.
impl fmt::Display for Question {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Friend(_, name) => write!(formatter, "{name} asks to be friends. Add them?"),
            Self::Presence => {
                formatter.write_str("Turn presence on, so that you and your friends see each other online?")
            }
            Self::GoBack(name, seconds) => write!(formatter, "{name} asks to go back {seconds} s. Go back?"),
            Self::LoadState { name, is_host, .. } => {
                let after_no = if *is_host { "keeps your own game" } else { "leaves the room" };
                write!(formatter, "Load the game that {name} sends? {RISK_OF_STATES} ")?;
                write!(formatter, "Say Yes only if you trust them. No {after_no}.")
            }
            Self::PlayReplay => {
                write!(formatter, "Play someone else's replay? {RISK_OF_STATES} Say Yes only if you trust its maker.")
            }
        }
    }
}

pub struct GamesScene {
    /// It is empty until [`super::Action::ListGames`].
    pub listing: Listing,
    /// The game in the machine.
    pub current: GameId,
    /// The game that the edge has loaded, while it waits for a picked one.
    pub waiting: Option<LibraryGame>,
    /// Where Save state puts the game on screen, if that is a picked one which the player leads.
    pub state_slot: Option<StateSlot>,
}

/// The game that the host would like to play next.
pub struct Proposal {
    pub game: LibraryGame,
    /// Everyone but the host, and whether they have it if that is known yet.
    pub answers: Vec<(Name, Option<bool>)>,
}

/// How a player stands in a party that takes turns.
pub struct Rotation {
    pub is_sitting_out: bool,
    /// They are in the queue.
    pub wants_seat: bool,
    /// The host's rules let them take a seat.
    pub may_sit: bool,
    pub is_seat_free: bool,
    pub pad_would_go_to: Option<Name>,
    /// Whoever is next up comes first.
    pub queue: Vec<Name>,
    pub may_add_seat: bool,
    pub may_remove_seat: bool,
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
    pub rotation: Rotation,
    pub proposal: Option<Proposal>,
    /// The room's game, if this player doesn't have it.
    pub lacked_game: Option<Line>,
    /// The game on screen is shared with the room.
    pub has_match: bool,
    pub paused_by: Option<Name>,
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
    /// There is no such choice for a guest, or for a host who may not use the local network.
    pub is_open_to_network: Option<bool>,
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

    pub(super) fn has_company(&self) -> bool {
        self.others().next().is_some() || !self.watching.is_empty()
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
    /// It is the host's, and plays nothing for now.
    pub is_sitting_out: bool,
    pub lacks_game: bool,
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

pub struct PersonRow {
    pub key: PlayerKey,
    pub name: Name,
    pub status: PersonStatus,
}

#[derive(Debug, PartialEq, Eq)]
pub enum PersonStatus {
    /// From a match, and not a friend.
    Met,
    /// They have been asked to be friends, and have not answered.
    Asked,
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
