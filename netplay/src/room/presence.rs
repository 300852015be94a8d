//! What friends show each other while presence is on.

use serde::{Deserialize, Serialize};

use crate::{Line, Name, PlayerKey};

/// What a player shows a friend. Every release has the same fields, so that friends see each other whoever updates first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FriendStatus {
    /// What to call them.
    pub name: Name,
    /// The room that they are hosting, unless it is locked.
    pub hosting: Option<HostedRoom>,
    /// They ask this friend to join.
    pub invites: bool,
}

/// A room as one friend of its host sees it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostedRoom {
    /// Its game's title.
    pub title: Line,
    /// Empty, unless the host has invited this friend or opened the room to friends.
    pub invite: String,
}

/// A friend, and what this player shows them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatusForFriend {
    /// Their lasting key.
    pub key: PlayerKey,
    /// The relays that they were last known to use.
    pub relays: Vec<String>,
    /// What to show them.
    pub status: FriendStatus,
}
