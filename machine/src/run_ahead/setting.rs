//! What a player can choose about run-ahead.

/// The most frames that run-ahead takes.
pub const MAX_FRAMES_AHEAD: usize = 3;

/// How far the picture is ahead of the frame that was played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunAhead {
    /// Not at all.
    Off,
    /// By the least lag that the game has lately shown, as far as this computer can afford that.
    Auto,
    /// By that many frames, up to [`MAX_FRAMES_AHEAD`], whatever the game's lag and whatever they cost.
    Frames(u8),
}
