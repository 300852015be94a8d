//! Every reason for leaving a room.

use crate::{
    notice::{Ending, Notice},
    room_target::RoomTarget,
};

pub(crate) enum Exit {
    /// The player has chosen to leave, or to go to another room.
    Chosen,
    /// The game is being closed.
    Unloading,
    /// The same, to load the game that the room plays or is to play next. The room is kept for that.
    UnloadingToComeBack,
    /// The room has no match, and is to open again as this one. The game on screen stays.
    Reopening(Box<RoomTarget>),
    /// The host is changing the game, and the room is kept for the next.
    ChangingGame,
    /// The host is missing, and this guest goes on with the match's game as the host of a room with the same code.
    TakingOver,
    /// This guest or spectator no longer plays with the host, and no one else has become the host.
    PartedFromHost(Ending),
    /// The room can't be had, or can't go on, for this reason.
    GaveUp(Box<Notice>),
    /// Contra has panicked, so nothing of the match can be trusted.
    Bug,
}

impl Exit {
    pub(super) fn gave_up(reason: Notice) -> Self {
        Self::GaveUp(Box::new(reason))
    }
}
