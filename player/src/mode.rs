//! What a player is doing.

use contra_machine::Machine;
use contra_netplay::room::Role;

use crate::{online_match::Match, replay_viewer::ReplayViewer, room::Room};

/// What a player is doing.
pub(crate) enum Mode<M: Machine> {
    Solo,
    Playback(Box<ReplayViewer>),
    /// The room's phase says the rest. Until it has a match, the player goes on with their own game.
    InRoom(Box<Room<M>>),
}

/// Whose game a player sees. It follows from what they are doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameOnScreen {
    /// Their own, with no one else in it.
    Own,
    /// A match's, in which they have that role.
    Match(Role),
    /// A replay's.
    Replay,
}

impl GameOnScreen {
    /// Whether the player may reset it, load a state into it and change its cheats.
    pub fn may_be_changed(self) -> bool {
        matches!(self, Self::Own | Self::Match(Role::Host))
    }

    /// Whether the player has no part in what happens in it.
    pub fn is_only_watched(self) -> bool {
        matches!(self, Self::Replay | Self::Match(Role::Spectator))
    }
}

impl<M: Machine> Mode<M> {
    pub(crate) fn room(&self) -> Option<&Room<M>> {
        match self {
            Self::InRoom(room) => Some(room),
            Self::Solo | Self::Playback(_) => None,
        }
    }

    pub(crate) fn room_mut(&mut self) -> Option<&mut Room<M>> {
        match self {
            Self::InRoom(room) => Some(room),
            Self::Solo | Self::Playback(_) => None,
        }
    }

    pub(crate) fn match_on_screen(&self) -> Option<&Match<M>> {
        self.room()?.match_on_screen()
    }

    pub(crate) fn match_on_screen_mut(&mut self) -> Option<&mut Match<M>> {
        self.room_mut()?.match_on_screen_mut()
    }

    pub(crate) fn hosted_match(&mut self) -> Option<&mut Match<M>> {
        self.room_mut()?.hosted_match()
    }

    pub(crate) fn game_on_screen(&self) -> GameOnScreen {
        match self {
            Self::Playback(_) => GameOnScreen::Replay,
            Self::InRoom(room) if room.match_on_screen().is_some() => GameOnScreen::Match(room.role()),
            Self::InRoom(_) | Self::Solo => GameOnScreen::Own,
        }
    }
}
