//! Turns held buttons into single presses, and keeps those that were meant for the room screen from the game.

use crate::pads::{self, Buttons};

/// Select and Down: no game needs them held together, and frontends' usual hotkeys leave them alone.
const CHORD: Buttons = pads::SELECT | pads::DOWN;
const CHORD_FRAMES: u32 = 60;
const REPEAT_AFTER: u32 = 24;
const REPEAT_EVERY: u32 = 6;
/// Some frontends pass one key both as a key and as the button that it is bound to.
const DEAF_AFTER_KEY: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Press {
    /// Columns and rows.
    Move(isize, isize),
    Choose,
    Back,
    /// Start, or Enter.
    Done,
    /// Select.
    Shift,
    /// The spare button or the chord.
    Toggle,
    Character(char),
    Erase,
    Escape,
}

const MEANINGS: [(Buttons, Press); 9] = [
    (pads::ROOM_SCREEN, Press::Toggle),
    (pads::A, Press::Choose),
    (pads::B, Press::Back),
    (pads::START, Press::Done),
    (pads::SELECT, Press::Shift),
    (pads::UP, Press::Move(0, -1)),
    (pads::DOWN, Press::Move(0, 1)),
    (pads::LEFT, Press::Move(-1, 0)),
    (pads::RIGHT, Press::Move(1, 0)),
];

#[derive(Default)]
pub(crate) struct Presses {
    held: Buttons,
    held_for: u32,
    deaf_for: u32,
    /// Pressed for the screen, and not let go since.
    swallowed: Buttons,
}

impl Presses {
    pub(crate) fn read(&mut self, buttons: Buttons, has_typed: bool, is_open: bool) -> Option<Press> {
        let before = std::mem::replace(&mut self.held, buttons);
        self.held_for = if before == buttons { self.held_for.saturating_add(1) } else { 0 };
        self.deaf_for = if has_typed { DEAF_AFTER_KEY } else { self.deaf_for.saturating_sub(1) };
        self.swallowed = if is_open { buttons } else { self.swallowed & buttons };
        if buttons == CHORD {
            return (self.held_for == CHORD_FRAMES).then_some(Press::Toggle);
        }
        let repeats = self.held_for >= REPEAT_AFTER && self.held_for.is_multiple_of(REPEAT_EVERY);
        let is_pressed = |&(button, press): &(Buttons, Press)| {
            buttons & button != 0 && (before & button == 0 || repeats && matches!(press, Press::Move(..)))
        };
        MEANINGS.into_iter().find(is_pressed).map(|(_, press)| press).filter(|_| self.deaf_for == 0)
    }

    pub(super) fn swallowed(&self) -> Buttons {
        self.swallowed
    }
}
