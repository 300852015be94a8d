//! One choice on a page, and what choosing it does.

use contra_netplay::{PlayerKey, room::Role};

use super::{entry::Field, scene::Action};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Page {
    /// The room, or the ways into one.
    Front,
    Seats,
    Say,
    Voice,
    /// The room's link, as a QR code.
    Link,
    Friends,
    Friend(PlayerKey),
    FoundSaves,
    Replays,
    /// By its place in the list.
    Replay(usize),
}

impl Page {
    /// What must be done for its items to be up to date.
    pub(super) fn action_on_opening(self) -> Option<Action> {
        (self == Self::Replays).then_some(Action::ListReplays)
    }
}

#[derive(Clone, PartialEq)]
pub(super) enum Effect {
    /// Acts, and stays on the page.
    Do(Action),
    /// Acts, and goes back to the front page.
    Finish(Action),
    Open(Page),
    Enter(Field),
    EnterCode(Role),
    Close,
}

pub(super) struct Item {
    pub(super) label: String,
    /// Shown at the right.
    pub(super) value: String,
    pub(super) help: String,
    /// Without one it is greyed out, and the help says why.
    pub(super) effect: Option<Effect>,
}

pub(super) fn item(label: impl Into<String>, help: impl Into<String>, effect: Effect) -> Item {
    Item { label: label.into(), value: String::new(), help: help.into(), effect: Some(effect) }
}

impl Item {
    pub(super) fn showing(self, value: impl ToString) -> Self {
        Self { value: value.to_string(), ..self }
    }

    pub(super) fn only_if(self, is_possible: bool, why_not: &str) -> Self {
        if is_possible { self } else { Self { help: why_not.into(), effect: None, ..self } }
    }
}
