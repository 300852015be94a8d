//! All that a session asks of a game.

use std::sync::Arc;

use crate::{Frame, Pad, SEATS};

/// How many of its latest states a game must keep.
pub const KEPT_STATES: usize = 128;

/// What one frame plays.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Input {
    /// One for each of the console's pads.
    pub pads: [Pad; SEATS],
    /// The host's command, to be carried out first.
    pub command: Option<Arc<[u8]>>,
}

impl Input {
    /// Whether the game stands still on this frame. Its command is carried out even so.
    pub fn is_paused(&self) -> bool {
        self.pads[0].pauses
    }
}

/// What a game noticed during a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Played {
    /// A bit for each pad that could have made a difference.
    pub pads_read: u8,
    /// The game is between scenes.
    pub blank: bool,
}

/// Whether the player is to see and hear a frame. At most one frame of each [`super::Session::run_frame`] is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// With picture and sound.
    Shown,
    /// With neither.
    Hidden,
}

/// A deterministic game that keeps its last [`KEPT_STATES`] states. Errors are reasons that a player can be shown.
pub trait Game {
    /// Plays the next frame.
    fn advance(&mut self, input: &Input, visibility: Visibility);

    /// Plays every frame from `from` on again, unseen, with these inputs. It may finish later, while the predicted game
    /// advances, and a newer resimulation may replace it. The inputs reach past the current frame only after an
    /// import, or in [`super::Session::close`].
    fn resimulate(&mut self, from: Frame, inputs: &[Input]);

    /// The last frame whose state follows from the latest inputs. [`Self::played`], [`Self::hash`] and
    /// [`Self::export`] are never asked about a later state.
    fn corrected_to(&self) -> Frame;

    /// What happened on the way from this frame's state to the next.
    fn played(&self, frame: Frame) -> Played;

    /// The hash of the state at this frame.
    fn hash(&self, frame: Frame) -> u64;

    /// The state at this frame, for [`Game::import`] on another computer. At most [`crate::wire::MAX_STATE_LEN`] bytes.
    fn export(&self, frame: Frame) -> Vec<u8>;

    /// Makes a peer's `state` the state at `frame`, which is played next. On an error nothing changes.
    fn import(&mut self, frame: Frame, state: &[u8]) -> Result<(), String>;

    /// Whether a peer's command is safe to carry out.
    fn check(&mut self, command: &[u8]) -> Result<(), String>;
}
