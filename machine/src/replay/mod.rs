//! Replays: a match's confirmed input, with states to start and seek from, and hashes to prove that it plays the same.

mod format;
mod framing;
mod playback;
mod recorder;

pub use self::{
    format::{Header, Replay, ReplayEnd, ReplayError},
    playback::{Playback, PlaybackError, PlaybackEvent},
    recorder::Recorder,
};
