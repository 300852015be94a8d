//! A browser cancels the echo in its microphone's sound itself, so there is nothing left to do here.

use super::samples::FRAME;

pub(super) struct EchoCanceller;

impl EchoCanceller {
    pub(super) fn new() -> Self {
        Self
    }

    pub(super) fn note_played(&mut self, _stereo: &[i16], _rate: u32) {}

    pub(super) fn clean(&mut self, _block: &mut [f32; FRAME]) {}
}
