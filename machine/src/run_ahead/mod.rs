//! Run-ahead: showing the picture of a later frame, which takes the game's own lag out of each press.
//!
//! A game's *lag* is the number of frames from the one that is given a press to the first whose picture shows it. The
//! frame that is played gives the sound and the state. The frames after it are run for the last one's picture, and undone.
//! [`crate::Runner`] does that, and this module chooses how many frames to take.

mod auto;
mod lag_probe;
mod recent_lags;
mod setting;

pub(crate) use self::auto::Auto;
pub use self::setting::{MAX_FRAMES_AHEAD, RunAhead};
