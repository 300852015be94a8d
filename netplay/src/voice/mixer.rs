//! Adds the other players' voices to the game's sound.

use super::{samples::OUTPUT_RATE, speaker::Speaker};
use crate::{SEATS, wire::Voice};

/// The game is 4 dB quieter while someone speaks.
const DUCKED_GAIN: f32 = 0.63;
/// The change in the game's gain for each sample: down in 40 ms, and up again in 400.
const DUCK_STEP: f32 = (1.0 - DUCKED_GAIN) / (0.04 * OUTPUT_RATE as f32);
const UNDUCK_STEP: f32 = DUCK_STEP / 10.0;
const LIMITER_CEILING: f32 = 0.97;
/// The limiter lowers its gain at once, and raises it again over a fifth of a second.
const LIMITER_RELEASE_STEP: f32 = 1.0 / (0.2 * OUTPUT_RATE as f32);

/// The listener's end of voice. While no one speaks, the game's sound passes untouched.
pub struct Mixer {
    speakers: [Option<Box<Speaker>>; SEATS],
    game_gain: f32,
    limiter_gain: f32,
    /// The sum of the voices in the current frame, in mono.
    voices: Vec<f32>,
    mixed: Vec<i16>,
}

impl Default for Mixer {
    fn default() -> Self {
        Self { speakers: Default::default(), game_gain: 1.0, limiter_gain: 1.0, voices: Vec::new(), mixed: Vec::new() }
    }
}

impl Mixer {
    /// Takes a packet from the player in this seat.
    pub fn receive(&mut self, seat: usize, voice: Voice) {
        let Some(speaker) = self.speakers.get_mut(seat) else { return };
        if speaker.is_none() {
            *speaker = Speaker::new().ok().map(Box::new);
        }
        if let Some(speaker) = speaker {
            speaker.receive(voice);
        }
    }

    /// Stops this seat's voice at once.
    pub fn forget(&mut self, seat: usize) {
        if let Some(speaker) = self.speakers.get_mut(seat) {
            *speaker = None;
        }
    }

    /// Whether this seat's voice is sounding.
    pub fn is_speaking(&self, seat: usize) -> bool {
        self.speakers.get(seat).and_then(Option::as_ref).is_some_and(|speaker| speaker.is_speaking())
    }

    /// One frame's sound with the voices in it. Both are pairs of left and right.
    pub fn mix<'a>(&'a mut self, game: &'a [i16], volume: f32) -> &'a [i16] {
        let mut has_voice = false;
        if self.speakers.iter().any(Option::is_some) {
            self.voices.clear();
            self.voices.resize(game.len() / 2, 0.0);
            for speaker in self.speakers.iter_mut().flatten() {
                has_voice |= speaker.add_to(&mut self.voices, volume);
            }
        }
        if !has_voice && self.game_gain == 1.0 && self.limiter_gain == 1.0 {
            return game;
        }
        let ducks = volume > 0.0 && (0..SEATS).any(|seat| self.is_speaking(seat));
        self.mixed.clear();
        for (at, pair) in game.as_chunks::<2>().0.iter().enumerate() {
            self.game_gain = (self.game_gain + if ducks { -DUCK_STEP } else { UNDUCK_STEP }).clamp(DUCKED_GAIN, 1.0);
            let voice = if has_voice { self.voices[at] } else { 0.0 };
            let [left, right] = pair.map(|sample| f32::from(sample) / 32768.0 * self.game_gain + voice);
            self.limiter_gain =
                (self.limiter_gain + LIMITER_RELEASE_STEP).min(LIMITER_CEILING / left.abs().max(right.abs())).min(1.0);
            self.mixed.extend([left, right].map(|sample| (sample * self.limiter_gain * 32768.0) as i16));
        }
        &self.mixed
    }
}
