//! Another player's voice, from packets to samples at the game's rate.

use opus::{Channels, Decoder};

use super::{
    error::VoiceError,
    jitter::{JitterBuffer, Playout},
    resampler::Resampler,
    samples::{FRAME, RATE, level_of},
};
use crate::wire::Voice;

/// How much faster or slower voice may be played: a third of a semitone, which is enough for any frontend's pacing.
const MAX_STRETCH: f64 = 0.02;
/// Playing that is behind or ahead catches up over about this many samples: 0.7 s.
const CATCH_UP_SAMPLES: f64 = 0.7 * RATE as f64;
/// The drift between the two clocks is learnt over about this many frames. It can be 1%, since clock sync stretches the
/// listener's sound by that much, and catching up alone would then stay several milliseconds off.
const DRIFT_LEARNT_IN: f64 = 300.0;
/// Playing that is further off than this, in samples, has met a change in the link, which is no drift.
const MAX_DRIFT_ERROR: f64 = RATE as f64 / 200.0;
/// A frame above this level, about -46 dB, is speech.
const SPEECH_LEVEL: f32 = 0.005;
/// Someone counts as speaking for this many samples after a frame of speech, which bridges gaps between words.
const SPEAKING_HOLD: i64 = RATE as i64 * 3 / 10;

pub(super) struct Speaker {
    buffer: JitterBuffer,
    decoder: Decoder,
    resampler: Resampler,
    /// Samples at the codec's rate that wait for the resampler.
    decoded: Vec<f32>,
    /// Samples at the game's rate that wait to be played.
    resampled: Vec<f32>,
    game_rate: i64,
    /// Samples at the game's rate so far.
    played: i64,
    /// In samples at the codec's rate.
    speaking_until: i64,
    /// The share by which voice must be played faster to keep level with the speaker.
    drift: f64,
}

impl Speaker {
    pub(super) fn new(game_rate: u32) -> Result<Self, VoiceError> {
        Ok(Self {
            buffer: JitterBuffer::default(),
            decoder: Decoder::new(RATE, Channels::Mono).map_err(VoiceError::from)?,
            resampler: Resampler::new(RATE, game_rate)?,
            decoded: Vec::with_capacity(2 * FRAME),
            resampled: Vec::with_capacity(4096),
            game_rate: game_rate.into(),
            played: 0,
            speaking_until: 0,
            drift: 0.0,
        })
    }

    /// How many of the codec's samples last as long as that many of the game's.
    fn at_codec_rate(&self, samples: i64) -> i64 {
        samples * i64::from(RATE) / self.game_rate
    }

    /// Anything but one frame of 10 ms is dropped.
    pub(super) fn receive(&mut self, voice: Voice) {
        if !voice.opus.is_empty() && self.decoder.get_nb_samples(&voice.opus).ok() == Some(FRAME) {
            self.buffer.add(self.at_codec_rate(self.played), voice);
        }
    }

    pub(super) fn is_speaking(&self) -> bool {
        self.at_codec_rate(self.played) < self.speaking_until
    }

    /// Adds this voice's next samples to `sum`. Returns whether there was any.
    pub(super) fn add_to(&mut self, sum: &mut [f32], gain: f32) -> bool {
        let is_idle =
            !self.buffer.is_playing() && self.resampled.iter().chain(&self.decoded).all(|&sample| sample == 0.0);
        if !is_idle {
            while self.resampled.len() < sum.len() {
                self.decode_next();
                self.resampled.extend(self.resampler.next_chunk(&mut self.decoded));
            }
            let len = sum.len();
            for (sum, sample) in sum.iter_mut().zip(self.resampled.drain(..len)) {
                *sum += sample * gain;
            }
        }
        self.played += sum.len() as i64;
        !is_idle
    }

    /// Decodes enough for the resampler's next chunk.
    fn decode_next(&mut self) {
        if self.decoded.len() >= self.resampler.input_needed() {
            return;
        }
        let clock = self.at_codec_rate(self.played + self.resampled.len() as i64) + self.decoded.len() as i64;
        let excess = self.buffer.excess(clock).unwrap_or(0) as f64;
        let playout = self.buffer.next_playout(clock);
        if let Some(Playout::Decode(_)) = playout {
            let error = excess.clamp(-MAX_DRIFT_ERROR, MAX_DRIFT_ERROR) / CATCH_UP_SAMPLES;
            self.drift = (self.drift + error / DRIFT_LEARNT_IN).clamp(-MAX_STRETCH, MAX_STRETCH);
        }
        self.resampler.stretch(1.0 - (self.drift + excess / CATCH_UP_SAMPLES).clamp(-MAX_STRETCH, MAX_STRETCH));
        let mut frame = [0.0; FRAME];
        let decoded = match playout {
            Some(Playout::Decode(voice)) => self.decoder.decode_float(&voice.opus, &mut frame, false),
            Some(Playout::Recover(voice)) => self.decoder.decode_float(&voice.opus, &mut frame, true),
            Some(Playout::Conceal) => self.decoder.decode_float(&[], &mut frame, false),
            None => return self.decoded.resize(self.resampler.input_needed().max(self.decoded.len()), 0.0),
        };
        let is_valid = decoded.is_ok() && frame.iter().all(|sample| sample.is_finite());
        self.decoded.extend(frame.map(|sample| if is_valid { sample.clamp(-1.0, 1.0) } else { 0.0 }));
        if is_valid && level_of(&frame) > SPEECH_LEVEL {
            self.speaking_until = self.at_codec_rate(self.played) + SPEAKING_HOLD;
        }
    }
}
