//! Changes a mono stream's rate, two milliseconds at a time.

use rubato::{
    Adjustable, Async, FixedAsync, Resampler as _, SincInterpolationParameters, SincInterpolationType, WindowFunction,
    audioadapter_buffers::direct::InterleavedSlice,
};

use super::error::VoiceError;

/// More than the most that a jitter buffer stretches by.
const MAX_STRETCH: f64 = 1.1;

pub(super) struct Resampler {
    inner: Async<f32>,
    output: Vec<f32>,
}

impl Resampler {
    /// Both rates are in samples a second.
    pub(super) fn new(from: u32, to: u32) -> Result<Self, VoiceError> {
        // The filter is as long as 32 samples at the lower rate, which delays the sound by a millisecond.
        let parameters = SincInterpolationParameters::new(32 * from.div_ceil(to) as usize, WindowFunction::Hann2)
            .interpolation(SincInterpolationType::Linear);
        let ratio = f64::from(to) / f64::from(from);
        let chunk = to as usize / 500;
        let inner = Async::new_sinc(ratio, MAX_STRETCH, &parameters, chunk, 1, FixedAsync::Output);
        Ok(Self { inner: inner.map_err(VoiceError::from)?, output: vec![0.0; chunk] })
    }

    /// How many samples the next chunk takes.
    pub(super) fn input_needed(&self) -> usize {
        self.inner.input_frames_next()
    }

    /// Above 1, the sound lasts longer.
    pub(super) fn stretch(&mut self, factor: f64) {
        // It fails only beyond `MAX_STRETCH`.
        let _ = self.inner.set_resample_ratio_relative(factor, true);
    }

    /// Moves as many whole chunks as `input` is enough for to the end of `output`.
    pub(super) fn pour(&mut self, input: &mut Vec<f32>, output: &mut Vec<f32>) {
        while input.len() >= self.input_needed() {
            output.extend(self.next_chunk(input));
        }
    }

    /// Takes [`Self::input_needed`] samples off the front of `input`, which must have them, and gives the next chunk.
    pub(super) fn next_chunk(&mut self, input: &mut Vec<f32>) -> &[f32] {
        let wanted = self.input_needed().min(input.len());
        let len = self.output.len();
        if let Ok(from) = InterleavedSlice::new(&input[..], 1, wanted)
            && let Ok(mut to) = InterleavedSlice::new_mut(&mut self.output[..], 1, len)
        {
            let _ = self.inner.process_into_buffer(&from, &mut to, None);
        }
        input.drain(..wanted);
        &self.output
    }
}
