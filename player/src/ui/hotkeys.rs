//! Which two buttons are Contra's own: one for the room screen, and one to talk.

use contra_machine::{Buttons, buttons};

use crate::notice::Notice;

/// A pair of buttons that the console lacks. The left one opens the room screen, and the right one is held to talk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hotkeys {
    /// L and R, which Contra's English speaks of.
    #[default]
    Shoulders,
    /// L2 and R2.
    Triggers,
    /// L3 and R3.
    StickClicks,
}

impl Hotkeys {
    /// The left one, and the right.
    pub fn buttons(self) -> (Buttons, Buttons) {
        match self {
            Self::Shoulders => (buttons::L, buttons::R),
            Self::Triggers => (buttons::L2, buttons::R2),
            Self::StickClicks => (buttons::L3, buttons::R3),
        }
    }

    /// The held buttons, with the pair in the place of L and R.
    pub(crate) fn for_menus(self, held: Buttons) -> Buttons {
        let (left, right) = self.buttons();
        let moved = |from: Buttons, to: Buttons| if held & from != 0 { to } else { 0 };
        held & !(buttons::L | buttons::R | left | right) | moved(left, buttons::L) | moved(right, buttons::R)
    }

    /// How a hint names the way to the room screen. RetroArch gives the other pairs no keys.
    pub(crate) fn room_button(self) -> &'static str {
        match self {
            Self::Shoulders => "L (Q key)",
            Self::Triggers => "L2 (or hold Select + Down)",
            Self::StickClicks => "L3 (or hold Select + Down)",
        }
    }

    /// Contra's own English, with this pair named in it.
    pub(crate) fn reword(self, text: &str) -> String {
        let (left, right) = match self {
            Self::Shoulders => return text.into(),
            Self::Triggers => ("L2", "R2"),
            Self::StickClicks => ("L3", "R3"),
        };
        let room_button = if text.contains("Select + Down") { left } else { self.room_button() };
        text.replace(Self::Shoulders.room_button(), room_button).replace("R (W key)", right)
    }

    pub(crate) fn words_for(self, notice: &Notice) -> String {
        if notice.is_chat() { notice.to_string() } else { self.reword(&notice.to_string()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_the_triggers_as_hotkeys_the_shoulders_are_the_games_and_hints_say_so() {
        let for_menus = |held| Hotkeys::Triggers.for_menus(held);
        assert_eq!(for_menus(buttons::L | buttons::R | buttons::A), buttons::A);
        assert_eq!(for_menus(buttons::L2 | buttons::R2), buttons::L | buttons::R);
        assert!(Hotkeys::Triggers.words_for(&Notice::MayPlayOn).contains("press L2 (or hold Select + Down) and"));
        let hint = Hotkeys::Triggers.words_for(&Notice::HowToOpenRoomScreen { is_going_online: false });
        assert_eq!(hint, "To play online, press L2, or hold Select + Down for a second.");
    }
}
