//! Shares the first pad's presses between the room screen, the shortcuts and the game.

use contra_machine::{Buttons, Machine};
use contra_netplay::{Aim, SEATS, room::Role};

use super::{frame::FrameInput, state::Player};
use crate::{
    mode::GameOnScreen,
    notice::Notice,
    ui::{Action, Hotkeys, Press, Shortcut, ShortcutsOffered, WayToRoom},
};

/// A host who closes the game within this many frames of leaving the list of games has gone to load another.
const FRAMES_TO_KEEP_ROOM: u32 = 600;

impl<M: Machine> Player<M> {
    /// Moves Contra's own buttons out of the console's way.
    pub fn set_hotkeys(&mut self, hotkeys: Hotkeys) {
        self.hotkeys = hotkeys;
    }

    /// While it is, the game must see no mouse, stick or gun.
    pub fn is_room_screen_open(&self) -> bool {
        self.room_screen.is_open()
    }

    /// Gives the room screen its presses, and returns what is left for the game.
    pub(super) fn feed_room_screen(&mut self, input: &FrameInput) -> FrameInput {
        self.way_to_room = if input.allows_room_screen { WayToRoom::Button(self.hotkeys) } else { WayToRoom::Panel };
        let (was_open, held) = (self.room_screen.is_open(), input.held[0]);
        if input.allows_room_screen {
            self.swallowed = if was_open { held } else { self.swallowed & held };
            self.take_presses(self.hotkeys.for_menus(held), input.key);
            if self.shortcuts.is_chat_button_held() {
                self.swallowed |= self.hotkeys.buttons().0;
            }
        }
        if !input.allows_room_screen {
            self.swallowed = 0;
            self.room_screen.close();
        }
        if was_open || self.room_screen.is_open() {
            return FrameInput { held: [0; SEATS], light_gun: input.light_gun.map(|_| Aim::default()), ..*input };
        }
        let mut input_for_game = *input;
        input_for_game.held[0] &= !self.swallowed;
        input_for_game
    }

    fn take_presses(&mut self, held: Buttons, key: Option<Press>) {
        let room = self.mode.room().filter(|_| !self.room_screen.is_open());
        let offered = ShortcutsOffered {
            quick_chat: room.is_some_and(|room| !room.lobby().is_empty()),
            resume: room.is_some_and(|room| room.may_resume()),
        };
        let press = self.room_screen.read_press(held, key);
        let shortcut = self.shortcuts.read(held, offered);
        match (shortcut, press) {
            (Some(Shortcut::OpenRoomScreen), _) => {
                self.notice_board.dismiss_from_room_screen();
                self.room_screen.open();
            }
            (Some(Shortcut::Resume(button)), _) => {
                self.swallowed |= button;
                self.act(Action::Unpause);
            }
            (Some(Shortcut::Say(button, line)), _) => {
                self.swallowed |= button;
                self.act(Action::Say(line.to_owned().into()));
                let own_line = Notice::ChatLine(self.context.own_name().or_player(1), line.to_owned().into());
                self.notice_board.post(&own_line, self.hotkeys);
            }
            (None, Some(press)) if !self.shortcuts.is_chat_button_held() => {
                self.notice_board.dismiss_from_room_screen();
                if let Some(action) = self.room_screen.press(press, &self.scene()) {
                    self.act(action);
                }
            }
            (None, _) => {}
        }
    }

    /// What the room screen does by itself as things happen in the room. Call this after each frame.
    pub(super) fn follow_room(&mut self) {
        let is_in_hosts_game = matches!(self.game_on_screen(), GameOnScreen::Match(Role::Guest | Role::Spectator));
        let has_dropped_in = is_in_hosts_game && !self.was_in_hosts_game && self.room_screen.is_on_front_page();
        self.was_in_hosts_game = is_in_hosts_game;
        // Everyone gets to see a start.
        let is_counting_down = self.mode.room().is_some_and(|room| room.lobby().roster().countdown.is_some());
        if has_dropped_in || is_counting_down {
            self.room_screen.close();
        }

        self.frames_to_keep_room = match self.room_screen.is_open() {
            true if self.room_screen.lists_games() => FRAMES_TO_KEEP_ROOM,
            true => 0,
            false => self.frames_to_keep_room.saturating_sub(1),
        };
        if self.room_screen.lists_games() {
            self.listing = self.context.games.listing();
        }
    }
}
