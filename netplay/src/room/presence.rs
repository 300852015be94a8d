//! What friends show each other while presence is on.

use serde::{Deserialize, Serialize};

use crate::{Line, Name, PlayerKey};

/// What a player shows a friend.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FriendStatus {
    /// What to call them.
    pub name: Name,
    /// The title of the game that they are hosting, and the room's invite.
    pub hosting: Option<(Line, String)>,
    /// They ask this friend to join.
    pub invites: bool,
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
