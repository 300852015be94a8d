//! What the room screen can ask for.
#![allow(missing_docs, reason = "what has no comment is named as the screen shows it")]

use std::path::PathBuf;

use contra_netplay::{Line, Name, Peer, PlayerKey, RoomCode, Wiring, room::Role, wire::Spectators};

use super::{scene::Question, state_slot::StateSlot};
use crate::{library::LibraryGame, ui::ReplayControl};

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
    /// The room that has had no seat for the player. With `wants_seat`, they join its queue.
    WatchFullRoom {
        wants_seat: bool,
    },
    /// With Yes, or No.
    Answer(Question, bool),
    /// For a guest who has played on alone, or someone who sits out. With no seat free, they join the queue.
    TakeSeat,
    SitOut,
    /// To whoever is next up, or else the next player.
    PassPad,
    LeaveQueue,
    /// For a host: how many play at once.
    SetSeats(u8),
    /// For all.
    Pause,
    Unpause,
    /// By that many seconds. A guest only asks for it.
    GoBack(u8),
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
    /// Keeps the room together while the host loads another game in the frontend.
    ChangeGame,
    ListGames,
    /// For a host: asks everyone whether they have that game, or withdraws the question.
    Propose(Option<LibraryGame>),
    /// Plays that game from now on, and in a room has everyone play it.
    Pick(LibraryGame),
    /// Of a picked game, as the next is.
    SaveState(StateSlot),
    LoadState(StateSlot),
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
    ControlReplay(ReplayControl),
    AddFriend(PlayerKey),
    RemoveFriend(PlayerKey),
    JoinFriend(PlayerKey),
    InviteFriend(PlayerKey),
    /// For a host: whether friends may join without being invited.
    OpenToFriends(bool),
    /// For a host: whether everyone on the local network sees the room, and may join it.
    OpenToNetwork(bool),
}

impl Action {
    /// Whether the player wants to see the game once they have chosen it.
    pub fn returns_to_game(&self) -> bool {
        matches!(
            self,
            Self::TakeSeat
                | Self::TakeGame
                | Self::StopWaiting
                | Self::SitOut
                | Self::PassPad
                | Self::Pause
                | Self::Unpause
                | Self::GoBack(_)
                | Self::Pick(_)
        )
    }
}
