//! Turns frames into one unbroken stream of samples, across rollbacks, holds and changes of console.

use tetanes_core::{
    apu::{band_limited::BandLimited, filter::FilterChain},
    common::NesRegion,
};

use contra_machine::SAMPLE_RATE;

use crate::console::Console;

/// A jump in level between frames is spread over this many steps, about 3 ms in all.
const SPLICE_STEPS: u32 = 128;
const SPLICE_STEP_CYCLES: u32 = 40;
const HOLD_CYCLES: u32 = 30_000;
/// Makes up for the loss in the engine's filters, and leaves headroom for expansion chips.
const GAIN: f32 = 1.8 * i16::MAX as f32;

/// The loudspeaker's end of the sound. It is never rolled back.
pub struct Mixer {
    synth: BandLimited,
    filters: FilterChain,
    level: f32,
    mono: Vec<f32>,
    stereo: Vec<i16>,
}

impl Default for Mixer {
    fn default() -> Self {
        Self {
            synth: BandLimited::new(1.0, 1.0, 2048),
            filters: FilterChain::new(NesRegion::Ntsc, SAMPLE_RATE as f32),
            level: 0.0,
            mono: Vec::with_capacity(2048),
            stereo: Vec::with_capacity(4096),
        }
    }
}

impl Mixer {
    /// The sound of `console`'s last frame, stretched to `samples` pairs of left and right.
    pub fn play(&mut self, console: &Console, samples: f64) -> &[i16] {
        let waveform = &console.waveform;
        let cycles = waveform.cycles.max(SPLICE_STEPS * SPLICE_STEP_CYCLES);
        self.synth.set_rate(cycles as f32, samples as f32, cycles);
        let jump = (waveform.first_level - self.level) / SPLICE_STEPS as f32;
        for step in 0..SPLICE_STEPS {
            self.synth.add_delta(step * SPLICE_STEP_CYCLES, jump);
        }
        self.level = waveform.first_level;
        for &(cycle, change) in &waveform.steps {
            self.synth.add_delta(cycle, change);
            self.level += change;
        }
        self.finish(cycles)
    }

    /// Sound for a frame that didn't run. The level stays where it was, and the filters fade it out.
    pub fn hold(&mut self, samples: f64) -> &[i16] {
        self.synth.set_rate(HOLD_CYCLES as f32, samples as f32, HOLD_CYCLES);
        self.finish(HOLD_CYCLES)
    }

    fn finish(&mut self, cycles: u32) -> &[i16] {
        let count = self.synth.end_block(cycles);
        self.mono.clear();
        self.synth.read(count, &mut self.mono);
        self.filters.filter(&mut self.mono);
        self.stereo.clear();
        self.stereo.extend(self.mono.iter().flat_map(|sample| [(sample * GAIN) as i16; 2]));
        &self.stereo
    }
}
