//! One choice on a page, and what choosing it does.

use contra_netplay::{PlayerKey, room::Role};

use super::{action::Action, entry::Field};
use crate::library::LibraryGame;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Page {
    /// The room, or the ways into one.
    Front,
    /// What a newcomer has no need of.
    More,
    Question,
    /// The rooms on the local network, and the way to enter a code.
    Join,
    Games,
    /// Those from the first of these places in the library's listing up to the second.
    SomeGames(usize, usize),
    Proposal,
    GoBack,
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
        match self {
            Self::Replays => Some(Action::ListReplays),
            Self::Games => Some(Action::ListGames),
            _ => None,
        }
    }

    pub(super) fn lists_games(self) -> bool {
        matches!(self, Self::Games | Self::SomeGames(..))
    }
}

#[derive(Clone, PartialEq)]
pub(super) enum Effect {
    /// Acts, and stays on the page.
    Do(Action),
    /// Acts, and goes back to the front page.
    Finish(Action),
    Open(Page),
    /// Proposes that game, and opens the page with the answers.
    Propose(LibraryGame),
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

pub(super) fn yes_or_no(is_yes: bool) -> &'static str {
    if is_yes { "yes" } else { "no" }
}

/// A row that only tells the player something.
pub(super) fn remark(label: impl Into<String>, help: impl Into<String>) -> Item {
    Item { effect: None, ..item(label, help, Effect::Close) }
}

impl Item {
    pub(super) fn showing(self, value: impl ToString) -> Self {
        Self { value: value.to_string(), ..self }
    }

    pub(super) fn only_if(self, is_possible: bool, why_not: &str) -> Self {
        if is_possible { self } else { Self { help: why_not.into(), effect: None, ..self } }
    }
}
