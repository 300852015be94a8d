//! Voice chat's signal path: a microphone's samples to packets, and packets into the game's sound.
//!
//! Like the session it has no I/O, clock or thread. It is no part of the game, so nothing here is ever rolled back.

mod echo;
mod jitter;
mod mixer;
mod resampler;
mod speaker;
mod talker;

pub use self::{
    mixer::Mixer,
    talker::{Mode, Talker},
};

/// Samples a second in the codec.
pub const RATE: u32 = 16_000;
/// Samples a second in the game's sound.
const OUTPUT_RATE: u32 = 48_000;
/// Samples in a packet: 20 ms.
const FRAME: usize = 320;

/// Voice can't work, for this reason.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct VoiceError(String);

impl VoiceError {
    fn from(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

/// The root of the mean square, where 1 is full scale.
fn level_of(samples: &[f32]) -> f32 {
    (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len().max(1) as f32).sqrt()
}
