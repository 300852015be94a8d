//! Voice chat's signal path: a microphone's samples to packets, and packets into the game's sound.
//!
//! Like the session it has no I/O, clock or thread. It is no part of the game, so nothing here is ever rolled back.

#[cfg_attr(target_family = "wasm", path = "browser_echo.rs")]
mod echo;
mod error;
mod jitter;
mod mixer;
mod resampler;
mod samples;
mod speaker;
mod talker;

pub use self::{
    error::VoiceError,
    mixer::Mixer,
    samples::RATE,
    talker::{Mode, Talker},
};
