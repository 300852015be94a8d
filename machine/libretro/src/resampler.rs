//! Turns a core's sound into one unbroken stream, at the rate and stretch that a [`Sound`] asks for.
//!
//! It is a windowed-sinc filter with a table of phases. Voice's resampler works in fixed chunks, which would hold sound
//! back, and it works out each sample's filter anew, for which a fast core's frame has no time.

use std::f64::consts::PI;

use contra_machine::Sound;

/// The positions between two samples that the filter is worked out for.
const PHASES: usize = 256;
/// The filter's length in samples of the lower rate.
const TAPS: usize = 16;
/// The share of the lower rate's band that passes.
const PASSBAND: f64 = 0.9;
/// What is left of the level after each sample of a hold, so that it fades out in about 5 ms.
const FADE: f32 = 0.98;

type Lanes = [f32; 8];

/// The loudspeaker's end of the sound. It is never rolled back.
#[derive(Default)]
pub(crate) struct Resampler {
    /// The core's and the output's, which `filters` is for.
    rates: (f64, f64),
    taps: usize,
    /// For each phase, `taps` weights. Each is there twice, for left and right.
    filters: Vec<f32>,
    /// Left and right in turn, from the first sample that the next filter covers.
    input: Vec<f32>,
    /// How far past the start of `input` that filter lies, in samples.
    position: f64,
    level: [f32; 2],
}

impl Resampler {
    /// `samples` are left and right in turn, at `rate`.
    pub(crate) fn play(&mut self, samples: &[i16], rate: f64, sound: &mut Sound) {
        if (rate, sound.rate) != self.rates {
            *self = Self { level: self.level, ..Self::for_rates(rate, sound.rate) };
        }
        if self.input.is_empty() {
            self.input.extend(std::iter::repeat_n(self.level, self.taps - 1).flatten());
        }
        self.input.extend(samples.iter().map(|&sample| f32::from(sample)));
        let step = rate / (sound.rate * (1.0 + sound.stretch));
        let len = 2 * self.taps;
        sound.samples.clear();
        while let Some(covered) = self.input.get(2 * self.position as u32 as usize..).and_then(|rest| rest.get(..len)) {
            let phase = (self.position * PHASES as f64) as u32 as usize % PHASES;
            self.level = weigh(covered, &self.filters[phase * len..][..len]);
            sound.samples.extend(self.level.map(|level| level as i16));
            self.position += step;
        }
        let used = (self.position as usize).min(self.input.len() / 2);
        self.input.drain(..2 * used);
        self.position -= used as f64;
    }

    /// Makes `samples` the frame's sound, unchanged. What follows goes on from their last level.
    pub(crate) fn pass_through(&mut self, samples: &mut Vec<i16>, sound: &mut Sound) {
        std::mem::swap(samples, &mut sound.samples);
        self.level = sound.samples.last_chunk().map_or(self.level, |pair| pair.map(f32::from));
        self.input.clear();
    }

    /// The sound of a frame that didn't run, which lasts `seconds`.
    pub(crate) fn hold(&mut self, seconds: f64, sound: &mut Sound) {
        sound.samples.clear();
        for _ in 0..(sound.rate * seconds * (1.0 + sound.stretch)).round() as usize {
            self.level = self.level.map(|level| if level.abs() < 1.0 { 0.0 } else { level * FADE });
            sound.samples.extend(self.level.map(|level| level as i16));
        }
        self.input.fill(0.0);
    }

    fn for_rates(from: f64, to: f64) -> Self {
        let taps = TAPS * (from / to).ceil() as usize;
        let cutoff = PASSBAND * (to / from).min(1.0);
        let mut filters = Vec::with_capacity(2 * PHASES * taps);
        for phase in 0..PHASES {
            let weights = Vec::from_iter((0..taps).map(|tap| {
                let distance = tap as f64 + 1.0 - taps as f64 / 2.0 - phase as f64 / PHASES as f64;
                let angle = PI * cutoff * distance;
                let sinc = if angle == 0.0 { 1.0 } else { angle.sin() / angle };
                sinc * (PI * distance / taps as f64).cos().powi(2)
            }));
            let sum: f64 = weights.iter().sum();
            filters.extend(weights.iter().flat_map(|weight| [(weight / sum) as f32; 2]));
        }
        Self { rates: (from, to), taps, filters, ..Self::default() }
    }
}

fn weigh(samples: &[f32], weights: &[f32]) -> [f32; 2] {
    let mut sums = Lanes::default();
    let chunks: (&[Lanes], &[Lanes]) = (samples.as_chunks().0, weights.as_chunks().0);
    for (samples, weights) in chunks.0.iter().zip(chunks.1) {
        sums = std::array::from_fn(|lane| sums[lane] + samples[lane] * weights[lane]);
    }
    [0, 1].map(|side| (sums[side] + sums[side + 4]) + (sums[side + 2] + sums[side + 6]))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A second of a tone on the left, and silence on the right, played as 60 frames.
    fn resampled_tone(hertz: f64, rate: usize, stretch: f64) -> Vec<i16> {
        let level = |at: usize| (10_000.0 * (2.0 * PI * hertz * at as f64 / rate as f64).sin()) as i16;
        let tone = Vec::from_iter((0..rate).flat_map(|at| [level(at), 0]));
        let (mut resampler, mut sound) = (Resampler::default(), Sound { stretch, ..Sound::default() });
        let frames = tone.chunks(2 * (rate / 60)).map(|frame| {
            resampler.play(frame, rate as f64, &mut sound);
            sound.samples.clone()
        });
        frames.flatten().collect()
    }

    #[test]
    fn a_tone_keeps_its_pitch_level_length_and_side_at_any_rate() {
        for rate in [8000, 32_040, 44_100, 48_000, 384_000] {
            let sound = resampled_tone(1000.0, rate, 0.0);
            assert!((sound.len() / 2).abs_diff(48_000) <= 1, "{} samples from {rate}", sound.len() / 2);
            assert!(sound.iter().skip(1).step_by(2).all(|&right| right == 0));
            let left = Vec::from_iter(sound.iter().step_by(2).skip(480).map(|&left| f64::from(left)));
            assert!((9800.0..10_200.0).contains(&left.iter().copied().fold(0.0, f64::max)), "from {rate}");
            // Each sample of a pure tone follows from its neighbours.
            let factor = 2.0 * (2.0 * PI / 48.0).cos();
            assert!(
                left.windows(3).all(|three| (three[0] + three[2] - factor * three[1]).abs() < 100.0),
                "from {rate}"
            );
        }
    }

    #[test]
    fn a_tone_that_is_too_high_for_the_output_is_not_folded_into_it() {
        assert!(resampled_tone(40_000.0, 384_000, 0.0).iter().skip(200).all(|level| level.abs() < 50));
    }

    #[test]
    fn a_steady_level_has_no_click_where_the_filter_begins_or_ends() {
        let (mut resampler, mut sound) = (Resampler::default(), Sound { stretch: 0.01, ..Sound::default() });
        for is_filtered in [false, true, false, true] {
            let mut frame = [5000, -3000].repeat(800);
            match is_filtered {
                true => resampler.play(&frame, sound.rate, &mut sound),
                false => resampler.pass_through(&mut frame, &mut sound),
            }
            assert!(sound.samples.len() >= 1600);
            assert!(sound.samples.chunks(2).all(|pair| pair[0].abs_diff(5000) <= 1 && pair[1].abs_diff(-3000) <= 1));
        }
    }

    #[test]
    fn stretching_adds_its_share_of_samples() {
        assert!((resampled_tone(1000.0, 32_040, 0.01).len() / 2).abs_diff(48_480) <= 1);
    }
}
