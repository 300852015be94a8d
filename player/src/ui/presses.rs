//! Turns held buttons into single presses, for menus.

use contra_machine::{Buttons, buttons};

pub(super) const ROOM_SCREEN_BUTTON: Buttons = buttons::L;
pub(crate) const TALK_BUTTON: Buttons = buttons::R;
/// For pads with no L. No game needs these held together, and frontends' usual hotkeys leave them alone.
const ROOM_SCREEN_CHORD: Buttons = buttons::SELECT | buttons::DOWN;
const FRAMES_TO_HOLD_CHORD: u32 = 60;
const FRAMES_BEFORE_REPEAT: u32 = 24;
const FRAMES_BETWEEN_REPEATS: u32 = 6;

/// One press of a button or key, as a menu understands it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Press {
    /// By columns to the right, and rows down.
    Move(isize, isize),
    /// A.
    Choose,
    /// B.
    Back,
    /// Start, or the Enter key.
    Done,
    /// Select.
    Shift,
    /// Opens or closes the room screen.
    Toggle,
    /// A key that types this.
    Character(char),
    /// The Backspace key.
    Erase,
    /// The Escape key.
    Escape,
}

const MEANINGS: [(Buttons, Press); 9] = [
    (ROOM_SCREEN_BUTTON, Press::Toggle),
    (buttons::A, Press::Choose),
    (buttons::B, Press::Back),
    (buttons::START, Press::Done),
    (buttons::SELECT, Press::Shift),
    (buttons::UP, Press::Move(0, -1)),
    (buttons::DOWN, Press::Move(0, 1)),
    (buttons::LEFT, Press::Move(-1, 0)),
    (buttons::RIGHT, Press::Move(1, 0)),
];

#[derive(Default)]
pub(crate) struct Presses {
    held: Buttons,
    frames_held: u32,
}

impl Presses {
    /// No button counts until it has been let go.
    pub(crate) fn with_all_held() -> Self {
        Self { held: Buttons::MAX, frames_held: 0 }
    }

    /// Call this on every frame.
    pub(crate) fn read(&mut self, held: Buttons) -> Option<Press> {
        let before = std::mem::replace(&mut self.held, held);
        self.frames_held = if before == held { self.frames_held.saturating_add(1) } else { 0 };
        if held == ROOM_SCREEN_CHORD {
            return (self.frames_held == FRAMES_TO_HOLD_CHORD).then_some(Press::Toggle);
        }
        let repeats =
            self.frames_held >= FRAMES_BEFORE_REPEAT && self.frames_held.is_multiple_of(FRAMES_BETWEEN_REPEATS);
        let is_pressed = |&(button, press): &(Buttons, Press)| {
            held & button != 0 && (before & button == 0 || repeats && matches!(press, Press::Move(..)))
        };
        MEANINGS.into_iter().find(is_pressed).map(|(_, press)| press)
    }
}
