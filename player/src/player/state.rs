//! What a player consists of, and what an edge can ask about it.

use contra_machine::{Buttons, Machine, Picture, Runner, replay::Replay};
use contra_netplay::{
    room::{Invite, Nearby, NearbyRoom, Role},
    wire::{GameInfo, MatchId},
};
use web_time::Instant;

use crate::{
    context::{Context, LastMatch},
    event::Event,
    found_saves::FoundSaves,
    library::Listing,
    match_save::MatchSave,
    mode::{GameOnScreen, Mode},
    notice::Notice,
    online_match::MatchView,
    own_game::OwnGame,
    room_target::RoomTarget,
    settings::Settings,
    ui::{Hotkeys, NoticeBoard, ReplayRow, RoomScreen, Shortcuts, WayToRoom},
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
    /// The room that has just had no seat for the player, which they can watch instead.
    pub(super) full_room: Option<RoomTarget>,
    /// What the network was last told to do about rooms on the local network.
    pub(super) nearby: Option<Nearby>,
    pub(super) rooms_nearby: Vec<NearbyRoom>,
    /// The game that the edge has loaded, while a picked one is played.
    pub(super) waiting_game: Option<Box<WaitingGame<M>>>,
    /// The library's games, as of when they were last looked at.
    pub(super) listing: Option<Listing>,
    /// The picked game is here only because a room played it.
    pub(super) is_game_rooms_choice: bool,
    /// As their own game, so a state is kept of where they leave it.
    pub(super) has_played_picked_game: bool,
    /// The picked game's save, as the library gave it.
    pub(super) save_when_picked: Vec<u8>,
    /// Picked games' saves and states are stored.
    pub(super) keeps_picked_games: bool,
    /// They have been told what stays with the game that the edge has loaded.
    pub(super) knows_what_stays: bool,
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
    /// Someone else's replay, while it waits for the player's Yes.
    pub(super) untrusted_replay: Option<Replay>,
    /// The room screen offers [`Event::RunInBackground`].
    pub(super) may_run_in_background: bool,
    pub(super) room_screen: RoomScreen,
    pub(super) shortcuts: Shortcuts,
    /// The first pad's buttons that were pressed for Contra, and that the game doesn't see until they are let go.
    pub(super) swallowed: Buttons,
    pub(super) hotkeys: Hotkeys,
    pub(super) way_to_room: WayToRoom,
    pub(super) was_in_hosts_game: bool,
    /// While it is above 0, a host who closes the game has gone to load another, and the room is kept.
    pub(super) frames_to_keep_room: u32,
    pub(super) has_just_rewound: bool,
    pub(super) notice_board: NoticeBoard,
    /// The game's picture with something drawn over it.
    pub(super) drawn_picture: Picture,
}

/// All that a player has of one game. `picked_game.rs` swaps it with the fields of the same names.
pub(super) struct WaitingGame<M: Machine> {
    pub(super) runner: Runner<M>,
    pub(super) own_game: OwnGame<M>,
    pub(super) borrowed_save: Option<MatchSave>,
    pub(super) last_match: Option<LastMatch<M>>,
    pub(super) game_info: GameInfo,
    pub(super) is_picked: bool,
    pub(super) cheats: Option<Vec<M::Cheat>>,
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
        self.store_picked_save();
        let loaded_game =
            self.waiting_game.as_mut().map_or(&mut self.context.own_game, |waiting| &mut waiting.own_game);
        if loaded_game.take_save_change() {
            return Some(Event::SaveChanged);
        }
        let event = self.context.events.pop_front()?;
        if let Event::Notice(notice) = &event {
            self.notice_board.post(notice, self.hotkeys);
        }
        Some(event)
    }

    /// From now on, each [`Event::Notice`] is also drawn into the picture as it is polled.
    pub fn draw_notices(&mut self) {
        self.notice_board.is_on = true;
    }

    /// Tells the player something of the edge's own. It comes back as an [`Event::Notice`].
    pub fn notify(&mut self, notice: Notice) {
        self.context.notify(notice);
    }

    /// A notice's English, with the buttons that this player has.
    pub fn words_for(&self, notice: &Notice) -> String {
        self.hotkeys.words_for(notice)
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
