//! Takes the loudspeakers' sound back out of the microphone's, with WebRTC's canceller.
//!
//! That canceller assumes an echo until it has learnt otherwise, which from a steady tone it never does, and meanwhile
//! it cuts the player's own voice. So its output is used only once the microphone is heard to follow the loudspeakers.

use sonora::{AudioProcessing, Config, StreamConfig, config::EchoCanceller};

use super::{OUTPUT_RATE, RATE, level_of};

/// The canceller works in blocks of 10 ms.
pub(super) const BLOCK: usize = RATE as usize / 100;
const PLAYED_BLOCK: usize = OUTPUT_RATE as usize / 100;
/// In blocks: the longest way round from the core's output to its input, and how much is compared.
const MAX_LAG: usize = 60;
const SPAN: usize = 150;
const COMPARE_EVERY: usize = 10;
/// In blocks. A change to headphones is noticed after this long.
const MEMORY: usize = 6000;
/// Speech and game sound that have nothing to do with each other stay well below this.
const ALIKE: f32 = 0.55;
/// About -60 dB. Changes below it are noise.
const FLOOR: f32 = 0.001;
/// A sound that changes by less than this over the span, in nepers, is steady and can prove nothing.
const LEAST_CHANGE: f32 = 1.0;

/// How a sound's loudness has changed from block to block, the latest last.
struct Contour {
    changes: [f32; SPAN + MAX_LAG],
    levels: [f32; 3],
}

impl Contour {
    fn new() -> Self {
        Self { changes: [0.0; SPAN + MAX_LAG], levels: [0.0; 3] }
    }

    /// Each change is between sums of two blocks, so that it matters little where the blocks' edges fall.
    fn add(&mut self, block: &[f32]) {
        let (level, [oldest, older, old]) = (level_of(block), self.levels);
        self.changes.rotate_left(1);
        self.changes[SPAN + MAX_LAG - 1] = ((level + old + 2.0 * FLOOR) / (older + oldest + 2.0 * FLOOR)).ln().tanh();
        self.levels = [older, old, level];
    }

    fn is_echoed_in(&self, heard: &Self) -> bool {
        let dot = |first: &[f32], second: &[f32]| first.iter().zip(second).map(|(a, b)| a * b).sum::<f32>();
        let heard = &heard.changes[MAX_LAG..];
        self.changes.windows(SPAN).any(|played| {
            let (played_change, heard_change) = (dot(played, played).sqrt(), dot(heard, heard).sqrt());
            played_change > LEAST_CHANGE
                && dot(played, heard) > ALIKE * played_change * heard_change.max(LEAST_CHANGE / 2.0)
        })
    }
}

pub(super) struct Canceller {
    processing: AudioProcessing,
    unprocessed: Vec<f32>,
    played: Contour,
    heard: Contour,
    blocks: usize,
    /// The block at which an echo was last found.
    echoed_at: Option<usize>,
}

impl Canceller {
    pub(super) fn new() -> Self {
        let config = Config { echo_canceller: Some(EchoCanceller::default()), ..Config::default() };
        let builder = AudioProcessing::builder().config(config).capture_config(StreamConfig::new(RATE, 1));
        Self {
            processing: builder.render_config(StreamConfig::new(OUTPUT_RATE, 1)).build(),
            unprocessed: Vec::with_capacity(4 * PLAYED_BLOCK),
            played: Contour::new(),
            heard: Contour::new(),
            blocks: 0,
            echoed_at: None,
        }
    }

    pub(super) fn note_played(&mut self, stereo: &[i16]) {
        self.unprocessed.extend(stereo.iter().step_by(2).map(|&sample| f32::from(sample) / 32768.0));
        while let Some(block) = self.unprocessed.first_chunk::<PLAYED_BLOCK>() {
            // It fails only for blocks of the wrong shape.
            let _ = self.processing.process_render_f32(&[block], &mut [&mut [0.0; PLAYED_BLOCK]]);
            self.played.add(block);
            self.unprocessed.drain(..PLAYED_BLOCK);
        }
    }

    pub(super) fn clean(&mut self, block: &mut [f32; BLOCK]) {
        self.heard.add(block);
        self.blocks += 1;
        if self.blocks.is_multiple_of(COMPARE_EVERY) && self.played.is_echoed_in(&self.heard) {
            self.echoed_at = Some(self.blocks);
        }
        let mut cleaned = [0.0; BLOCK];
        let processed = self.processing.process_capture_f32(&[block], &mut [&mut cleaned]);
        if processed.is_ok() && self.echoed_at.is_some_and(|at| self.blocks - at < MEMORY) {
            *block = cleaned;
        }
    }
}
