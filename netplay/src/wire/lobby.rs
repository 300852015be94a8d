//! What players say to each other about the room, as opposed to the match in it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Control;
use crate::{Line, Name};

/// Anything on a link's reliable stream, once the greeting is over.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Message {
    /// For the session.
    Control(Control),
    /// For the room screen.
    Lobby(Lobby),
}

/// A card and a roster are whole states, sent again on every new link. A line may die with its link.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lobby {
    /// Guest: this is me now.
    Card(Card),
    /// Host: this is the room now.
    Roster(Roster),
    /// Either: something to show the others.
    Line(Line),
}

/// What a player decides about themselves.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Card {
    /// What to call them.
    pub name: Name,
    /// They are ready for the start that follows this many, so a start leaves no one ready for the next.
    pub ready_after: Option<u32>,
}

/// The room as its host sees it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roster {
    /// By seat, so the host is first.
    pub members: Vec<Member>,
    /// No one new gets in.
    pub is_locked: bool,
    /// Seconds until the game starts from power-on.
    pub countdown: Option<u8>,
    /// How many such starts there have been.
    pub starts: u32,
}

/// One player in a [`Roster`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    /// As they last sent it.
    pub card: Card,
    /// What one frame costs their machine.
    pub frame_cost: Duration,
}
