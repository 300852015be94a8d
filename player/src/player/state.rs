//! What a player consists of, and what an edge can ask about it.

use contra_machine::{Machine, Picture};
use contra_netplay::{
    room::{Invite, Role},
    wire::MatchId,
};
use web_time::Instant;

use crate::{
    context::Context,
    event::Event,
    found_saves::FoundSaves,
    mode::{GameOnScreen, Mode},
    notice::Notice,
    online_match::MatchView,
    room_target::RoomTarget,
    settings::Settings,
    ui::{ReplayRow, RoomScreen, WayToRoom},
};

/// One person's Contra, with one game loaded.
///
/// For each frame an edge calls [`Self::run_frame`], takes every event from [`Self::poll_event`], and shows what
/// [`Self::output`] gives. It takes the events after any other call too.
pub struct Player<M: Machine> {
    pub(super) context: Context<M>,
    pub(super) mode: Mode<M>,
    /// It is entered on the next frame, unless that would end a match for a room in which the player has the same role.
    pub(super) next_room: Option<NextRoom>,
    /// The role that the edge last asked for or was told of.
    pub(super) role_known_to_edge: Option<Role>,
    /// From the environment or `contra.toml`. Joining uses it if the code is blank or its own.
    pub(super) given_invite: Option<Invite>,
    /// Why the last room ended, which the room screen shows for longer than the frontend does.
    pub(super) close_reason: Option<Notice>,
    /// What starting up had to say. It waits for the first frame, since a frontend may load a copy that it never shows.
    pub(super) startup_notices: Vec<Notice>,
    /// The edge's list. Until it has given one, a state's own cheats are kept.
    pub(super) cheats: Option<Vec<M::Cheat>>,
    /// The last cheats that this player met as a guest or spectator.
    pub(super) hosts_cheats: Vec<M::Cheat>,
    /// The player has been told that the match on screen has cheats.
    pub(super) knows_of_hosts_cheats: bool,
    pub(super) found_saves: FoundSaves,
    /// When a state was last saved of the own game while another was on screen.
    pub(super) waiting_game_saved_at: Option<Instant>,
    /// The match whose save the player has chosen to use, while a copy of their own is being written.
    pub(super) chosen_save: Option<MatchId>,
    pub(super) replays: Vec<ReplayRow>,
    /// The room screen offers [`Event::RunInBackground`].
    pub(super) may_run_in_background: bool,
    pub(super) room_screen: RoomScreen,
    pub(super) way_to_room: WayToRoom,
    /// The game's picture with something drawn over it.
    pub(super) drawn_picture: Picture,
}

pub(super) enum NextRoom {
    /// The one with the code in the settings, as they are when it is entered.
    FromSettings(Role),
    Target(Box<RoomTarget>),
}

impl NextRoom {
    pub(super) fn role(&self) -> Role {
        match self {
            Self::FromSettings(role) => *role,
            Self::Target(target) => target.role,
        }
    }
}

impl From<RoomTarget> for NextRoom {
    fn from(target: RoomTarget) -> Self {
        Self::Target(Box::new(target))
    }
}

impl<M: Machine> Player<M> {
    /// The next thing for the edge to do.
    pub fn poll_event(&mut self) -> Option<Event> {
        if self.context.own_game.take_save_change() {
            return Some(Event::SaveChanged);
        }
        self.context.events.pop_front()
    }

    /// The player's part in the room that they are in, or are about to be.
    pub fn role(&self) -> Option<Role> {
        self.next_room.as_ref().map(NextRoom::role).or(self.mode.room().map(|room| room.role()))
    }

    /// Whose game the machine holds.
    pub fn game_on_screen(&self) -> GameOnScreen {
        self.mode.game_on_screen()
    }

    /// The match that the player is in, from their first link in a room.
    pub fn current_match(&self) -> Option<MatchView<'_, M>> {
        Some(self.mode.room()?.current_match()?.view())
    }

    /// The machine, which holds the game on screen.
    pub fn machine(&self) -> &M {
        self.context.runner.machine()
    }

    /// For the console's own settings and its memory. Only a player's own game may be changed through it.
    pub fn machine_mut(&mut self) -> &mut M {
        self.context.runner.machine_mut()
    }

    /// For an edge whose frontend stops when its window loses the focus, and that can change that.
    pub fn offer_to_run_in_background(&mut self) {
        self.may_run_in_background = true;
    }

    /// Replaces the settings. A change to the routes or the seats takes effect when the room has no match.
    pub fn set_settings(&mut self, settings: Settings) {
        self.context.settings = settings;
    }
}
