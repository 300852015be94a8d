//! The states that Contra keeps of a picked game.

/// Which of a picked game's states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateSlot {
    /// The one that the player saves.
    Saved,
    /// The one that is saved for them as they leave the game.
    Left,
    /// The one that they save while they play on a copy of another's save, as after a replay.
    Borrowed,
}
