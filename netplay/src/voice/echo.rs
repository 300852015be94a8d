//! Takes the loudspeakers' sound back out of the microphone's, with WebRTC's canceller.
//!
//! That canceller assumes an echo until it has learnt otherwise, which from a steady tone it never does, and meanwhile
//! it cuts the player's own voice. So its output is used only once the microphone is heard to follow the loudspeakers.

use sonora::{AudioProcessing, Config, StreamConfig, config};

use super::{
    resampler::Resampler,
    samples::{RATE, USUAL_GAME_RATE, level_of},
};

/// The canceller works in blocks of 10 ms, as the codec does.
const BLOCK: usize = RATE as usize / 100;
const PLAYED_BLOCK: usize = USUAL_GAME_RATE as usize / 100;
/// The longest delay from the core's output to the microphone's samples, in blocks.
const MAX_LAG: usize = 60;
/// How much of the microphone's sound is compared with what was played, and how often, in blocks.
const COMPARED_BLOCKS: usize = 150;
const COMPARE_EVERY: usize = 10;
/// Cancelling goes on for this many blocks after the last echo, so a change to headphones is noticed after a minute.
const ECHO_REMEMBERED_FOR: usize = 6000;
/// Envelopes that correlate by more than this are an echo. Unrelated speech and game sound stay well below it.
const MIN_CORRELATION: f32 = 0.55;
/// About -60 dB. Changes below it are noise.
const NOISE_FLOOR: f32 = 0.001;
/// A sound that changes by less than this over the compared blocks, in nepers, is steady and can prove nothing.
const MIN_CHANGE: f32 = 1.0;

/// How a sound's loudness has changed from block to block, the latest last.
struct Envelope {
    changes: [f32; COMPARED_BLOCKS + MAX_LAG],
    /// The levels of the last three blocks.
    levels: [f32; 3],
}

impl Envelope {
    fn new() -> Self {
        Self { changes: [0.0; COMPARED_BLOCKS + MAX_LAG], levels: [0.0; 3] }
    }

    /// Each change is between sums of two blocks, so that it matters little where the blocks' edges fall.
    fn add(&mut self, block: &[f32]) {
        let level = level_of(block);
        let [oldest, older, old] = self.levels;
        self.changes.rotate_left(1);
        self.changes[COMPARED_BLOCKS + MAX_LAG - 1] =
            ((level + old + 2.0 * NOISE_FLOOR) / (older + oldest + 2.0 * NOISE_FLOOR)).ln().tanh();
        self.levels = [older, old, level];
    }

    /// Whether the envelope of what was heard follows this one, at any lag.
    fn is_echoed_in(&self, heard: &Self) -> bool {
        let dot = |first: &[f32], second: &[f32]| first.iter().zip(second).map(|(a, b)| a * b).sum::<f32>();
        let heard = &heard.changes[MAX_LAG..];
        self.changes.windows(COMPARED_BLOCKS).any(|played| {
            let played_change = dot(played, played).sqrt();
            let heard_change = dot(heard, heard).sqrt();
            played_change > MIN_CHANGE
                && dot(played, heard) > MIN_CORRELATION * played_change * heard_change.max(MIN_CHANGE / 2.0)
        })
    }
}

pub(super) struct EchoCanceller {
    processing: AudioProcessing,
    /// Of the game's sound, in samples a second.
    game_rate: u32,
    /// From that to the usual rate, if they differ. Many consoles' rates give no whole number of samples in a block.
    resampler: Option<Resampler>,
    /// Played samples that wait for the resampler.
    at_game_rate: Vec<f32>,
    /// Played samples that don't yet fill a block.
    unprocessed: Vec<f32>,
    played: Envelope,
    heard: Envelope,
    /// How many blocks have been heard.
    blocks: usize,
    /// The block at which an echo was last found.
    last_echo_block: Option<usize>,
}

impl EchoCanceller {
    pub(super) fn new() -> Self {
        let config = Config { echo_canceller: Some(config::EchoCanceller::default()), ..Config::default() };
        let builder = AudioProcessing::builder().config(config).capture_config(StreamConfig::new(RATE, 1));
        Self {
            processing: builder.render_config(StreamConfig::new(USUAL_GAME_RATE, 1)).build(),
            game_rate: USUAL_GAME_RATE,
            resampler: None,
            at_game_rate: Vec::new(),
            unprocessed: Vec::with_capacity(4 * PLAYED_BLOCK),
            played: Envelope::new(),
            heard: Envelope::new(),
            blocks: 0,
            last_echo_block: None,
        }
    }

    pub(super) fn note_played(&mut self, stereo: &[i16], rate: u32) {
        if std::mem::replace(&mut self.game_rate, rate) != rate {
            self.resampler = (rate != USUAL_GAME_RATE).then(|| Resampler::new(rate, USUAL_GAME_RATE).ok()).flatten();
        }
        self.at_game_rate.extend(stereo.iter().step_by(2).map(|&sample| f32::from(sample) / 32768.0));
        match &mut self.resampler {
            Some(resampler) => resampler.pour(&mut self.at_game_rate, &mut self.unprocessed),
            None => self.unprocessed.append(&mut self.at_game_rate),
        }
        while let Some(block) = self.unprocessed.first_chunk::<PLAYED_BLOCK>() {
            // It fails only for blocks of the wrong shape.
            let _ = self.processing.process_render_f32(&[block], &mut [&mut [0.0; PLAYED_BLOCK]]);
            self.played.add(block);
            self.unprocessed.drain(..PLAYED_BLOCK);
        }
    }

    /// Removes the echo from a block of the microphone's sound, if there has lately been any.
    pub(super) fn clean(&mut self, block: &mut [f32; BLOCK]) {
        self.heard.add(block);
        self.blocks += 1;
        if self.blocks.is_multiple_of(COMPARE_EVERY) && self.played.is_echoed_in(&self.heard) {
            self.last_echo_block = Some(self.blocks);
        }
        let mut cleaned = [0.0; BLOCK];
        let processed = self.processing.process_capture_f32(&[block], &mut [&mut cleaned]);
        if processed.is_ok() && self.last_echo_block.is_some_and(|at| self.blocks - at < ECHO_REMEMBERED_FOR) {
            *block = cleaned;
        }
    }
}
