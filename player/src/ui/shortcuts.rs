//! What a pad can do in a room with the game in view: say a ready-made line, and end a pause for all.

use contra_machine::{Buttons, buttons};

use super::{
    canvas::{Canvas, Place},
    presses::ROOM_SCREEN_BUTTON,
};

/// The lines of quick chat, for up, left, right and down.
pub const QUICK_LINES: [&str; 4] = ["Nice one!", "Good game!", "Again?", "One minute"];
const DIRECTIONS: [Buttons; 4] = [buttons::UP, buttons::LEFT, buttons::RIGHT, buttons::DOWN];
const MENU: &str = "Up: Nice one!\nLeft: Good game!    Right: Again?\nDown: One minute\nLet go for the room";

/// Which shortcuts would do something now.
#[derive(Clone, Copy)]
pub(crate) struct ShortcutsOffered {
    pub(crate) quick_chat: bool,
    pub(crate) resume: bool,
}

/// Each comes with any button that the game must not see.
pub(crate) enum Shortcut {
    /// The room screen's button has been let go, and nothing was said while it was held.
    OpenRoomScreen,
    Resume(Buttons),
    Say(Buttons, &'static str),
}

/// The room screen's button, which shows quick chat for as long as it is held.
#[derive(Clone, Copy, Default, PartialEq)]
enum ChatButton {
    #[default]
    Up,
    Held,
    HasSpoken,
}

#[derive(Default)]
pub(crate) struct Shortcuts {
    held: Buttons,
    chat_button: ChatButton,
}

impl Shortcuts {
    /// Call this on every frame.
    pub(crate) fn read(&mut self, held: Buttons, offered: ShortcutsOffered) -> Option<Shortcut> {
        let pressed = held & !std::mem::replace(&mut self.held, held);
        if held & ROOM_SCREEN_BUTTON == 0 && std::mem::take(&mut self.chat_button) == ChatButton::Held {
            return Some(Shortcut::OpenRoomScreen);
        }
        if pressed & ROOM_SCREEN_BUTTON != 0 && offered.quick_chat {
            self.chat_button = ChatButton::Held;
        } else if self.chat_button == ChatButton::Held
            && let Some((button, line)) =
                DIRECTIONS.into_iter().zip(QUICK_LINES).find(|(button, _)| pressed & button != 0)
        {
            self.chat_button = ChatButton::HasSpoken;
            return Some(Shortcut::Say(button, line));
        }
        (offered.resume && pressed & buttons::START != 0).then_some(Shortcut::Resume(buttons::START))
    }

    pub(crate) fn is_chat_button_held(&self) -> bool {
        self.chat_button != ChatButton::Up
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas<'_>) {
        if self.chat_button == ChatButton::Held {
            canvas.panel(MENU, Place::Bottom, 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_menu_shows_each_line_beside_its_direction() {
        for (direction, line) in ["Up", "Left", "Right", "Down"].into_iter().zip(QUICK_LINES) {
            assert!(MENU.contains(&format!("{direction}: {line}")));
        }
    }
}
