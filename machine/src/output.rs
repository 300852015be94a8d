//! The picture and sound of a frame.

use crate::picture::Picture;

/// Pairs of left and right samples a second, for a machine that has no rate of its own.
pub const SAMPLE_RATE: f64 = 48_000.0;

/// Where a frame puts its picture and sound. A *hidden* frame has neither. No output may change a machine's state.
#[derive(Default)]
pub struct Output<'a> {
    /// To be overwritten.
    pub picture: Option<&'a mut Picture>,
    /// Its samples are to be replaced.
    pub sound: Option<&'a mut Sound>,
}

/// Which outputs the frontend will use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WantedOutput {
    /// The picture.
    pub picture: bool,
    /// The sound.
    pub sound: bool,
}

/// One frame's worth of sound.
pub struct Sound {
    /// The share of samples to add, from -0.01 to 0.01. More samples slow down a frontend that is paced by its sound, which
    /// is how players' machines are kept in step.
    pub stretch: f64,
    /// Pairs of samples a second. A machine with a rate of its own sets it with the samples.
    pub rate: f64,
    /// Left and right in turn.
    pub samples: Vec<i16>,
}

impl Default for Sound {
    fn default() -> Self {
        Self { stretch: 0.0, rate: SAMPLE_RATE, samples: Vec::new() }
    }
}
