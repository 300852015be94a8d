//! Another player's voice, from packets to samples at the game's rate.

use opus::{Channels, Decoder};

use super::{
    FRAME, OUTPUT_RATE, RATE, VoiceError,
    jitter::{Cue, JitterBuffer},
    level_of,
    resampler::Resampler,
};
use crate::wire::Voice;

const UPSAMPLING: i64 = (OUTPUT_RATE / RATE) as i64;
/// A third of a semitone. It is enough for any frontend's pacing.
const MAX_STRETCH: f64 = 0.02;
/// An excess is played away over about this many samples: two seconds.
const SETTLING: f64 = 2.0 * RATE as f64;
/// About -46 dB.
const SPEECH_LEVEL: f32 = 0.005;
/// In output samples: a speaker is shown as such through the gaps between words.
const SHOWN_FOR: i64 = OUTPUT_RATE as i64 * 3 / 10;

pub(super) struct Speaker {
    buffer: JitterBuffer,
    decoder: Decoder,
    resampler: Resampler,
    decoded: Vec<f32>,
    ready: Vec<f32>,
    /// Output samples so far.
    played: i64,
    shown_until: i64,
}

impl Speaker {
    pub(super) fn new() -> Result<Self, VoiceError> {
        Ok(Self {
            buffer: JitterBuffer::default(),
            decoder: Decoder::new(RATE, Channels::Mono).map_err(VoiceError::from)?,
            resampler: Resampler::new(RATE, OUTPUT_RATE)?,
            decoded: Vec::with_capacity(2 * FRAME),
            ready: Vec::with_capacity(4096),
            played: 0,
            shown_until: 0,
        })
    }

    /// Anything but one frame of 20 ms is dropped.
    pub(super) fn receive(&mut self, voice: Voice) {
        if !voice.opus.is_empty() && self.decoder.get_nb_samples(&voice.opus).ok() == Some(FRAME) {
            self.buffer.add(self.played / UPSAMPLING, voice);
        }
    }

    pub(super) fn is_speaking(&self) -> bool {
        self.played < self.shown_until
    }

    /// Adds the next of this voice to `sum`. Returns whether there was any.
    pub(super) fn add_to(&mut self, sum: &mut [f32], gain: f32) -> bool {
        let is_idle =
            self.buffer.excess(0).is_none() && self.ready.iter().chain(&self.decoded).all(|&sample| sample == 0.0);
        if !is_idle {
            while self.ready.len() < sum.len() {
                self.fill();
                self.ready.extend(self.resampler.chunk(&mut self.decoded));
            }
            let len = sum.len();
            sum.iter_mut().zip(self.ready.drain(..len)).for_each(|(sum, sample)| *sum += sample * gain);
        }
        self.played += sum.len() as i64;
        !is_idle
    }

    /// Decodes enough for the resampler's next chunk.
    fn fill(&mut self) {
        if self.decoded.len() >= self.resampler.wants() {
            return;
        }
        let clock = (self.played + self.ready.len() as i64) / UPSAMPLING + self.decoded.len() as i64;
        let excess = self.buffer.excess(clock).unwrap_or(0) as f64;
        self.resampler.stretch(1.0 - (excess / SETTLING).clamp(-MAX_STRETCH, MAX_STRETCH));
        let mut frame = [0.0; FRAME];
        let decoded = match self.buffer.cue(clock) {
            Some(Cue::Decode(voice)) => self.decoder.decode_float(&voice.opus, &mut frame, false),
            Some(Cue::Recover(voice)) => self.decoder.decode_float(&voice.opus, &mut frame, true),
            Some(Cue::Conceal) => self.decoder.decode_float(&[], &mut frame, false),
            None => return self.decoded.resize(self.resampler.wants().max(self.decoded.len()), 0.0),
        };
        let is_sound = decoded.is_ok() && frame.iter().all(|sample| sample.is_finite());
        self.decoded.extend(frame.map(|sample| if is_sound { sample.clamp(-1.0, 1.0) } else { 0.0 }));
        if is_sound && level_of(&frame) > SPEECH_LEVEL {
            self.shown_until = self.played + SHOWN_FOR;
        }
    }
}
