//! Turns frames into one unbroken stream of samples, across rollbacks, holds and loaded states.

use tetanes_core::{
    apu::{band_limited::BandLimited, filter::FilterChain},
    common::NesRegion,
};

use contra_machine::SAMPLE_RATE;

use crate::{console::Console, waveform::Waveform};

/// A frame that doesn't follow on from the last is faded in over this many stages, about 3 ms in all.
const FADE_STAGES: usize = 128;
const CYCLES_A_STAGE: u32 = 40;
const FADE_CYCLES: u32 = FADE_STAGES as u32 * CYCLES_A_STAGE;
/// A smaller difference between two levels comes from rounding.
const LEAST_JUMP: f32 = 1e-4;
const HOLD_CYCLES: u32 = 30_000;
/// Makes up for the loss in the engine's filters, and leaves headroom for expansion chips.
const GAIN: f32 = 1.8 * i16::MAX as f32;

/// The loudspeaker's end of the sound. It is never rolled back.
pub struct Mixer {
    synth: BandLimited,
    filters: FilterChain,
    level: f32,
    /// The CPU cycle at which the last frame that was heard ended.
    end_cycle: u32,
    mono: Vec<f32>,
    stereo: Vec<i16>,
}

impl Default for Mixer {
    fn default() -> Self {
        Self {
            synth: BandLimited::new(1.0, 1.0, 2048),
            filters: FilterChain::new(NesRegion::Ntsc, SAMPLE_RATE as f32),
            level: 0.0,
            end_cycle: 0,
            mono: Vec::with_capacity(2048),
            stereo: Vec::with_capacity(4096),
        }
    }
}

impl Mixer {
    /// The sound of `console`'s last frame, stretched to `samples` pairs of left and right.
    pub fn play(&mut self, console: &Console, samples: f64) -> &[i16] {
        let waveform = &console.waveform;
        let cycles = waveform.cycles.max(FADE_CYCLES);
        self.synth.set_rate(cycles as f32, samples as f32, cycles);
        let follows_on =
            waveform.first_cpu_cycle == self.end_cycle && (waveform.first_level - self.level).abs() < LEAST_JUMP;
        let faded_cycles = if follows_on { 0 } else { self.fade_in(waveform) };
        for &(cycle, change) in waveform.steps.iter().filter(|&&(cycle, _)| cycle >= faded_cycles) {
            self.synth.add_delta(cycle, change);
            self.level += change;
        }
        self.end_cycle = waveform.first_cpu_cycle.wrapping_add(waveform.cycles);
        self.finish(cycles)
    }

    /// Fades from the level that was last heard into the start of `waveform`, so that a rollback or a load makes no click.
    /// Returns how many of its cycles that has played.
    fn fade_in(&mut self, waveform: &Waveform) -> u32 {
        let mut changes = [0.0; FADE_STAGES];
        for &(cycle, change) in waveform.steps.iter().filter(|&&(cycle, _)| cycle < FADE_CYCLES) {
            changes[(cycle / CYCLES_A_STAGE) as usize] += change;
        }
        let (old_level, mut new_level) = (self.level, waveform.first_level);
        for (stage, change) in (1..).zip(changes) {
            new_level += change;
            let blend = old_level + (new_level - old_level) * stage as f32 / FADE_STAGES as f32;
            self.synth.add_delta(stage * CYCLES_A_STAGE - 1, blend - self.level);
            self.level = blend;
        }
        FADE_CYCLES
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
