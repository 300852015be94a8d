//! Adds the other players' voices to the game's sound.

use super::{samples::USUAL_GAME_RATE, speaker::Speaker};
use crate::{SEATS, wire::Voice};

/// The game is 4 dB quieter while someone speaks.
const DUCKED_GAIN: f32 = 0.63;
/// How long the game takes to get that quiet, and to get loud again.
const DUCK_SECONDS: f32 = 0.04;
const UNDUCK_SECONDS: f32 = 0.4;
const LIMITER_CEILING: f32 = 0.97;
/// The limiter lowers its gain at once, and raises it again over this long.
const LIMITER_RELEASE_SECONDS: f32 = 0.2;

/// The listener's end of voice. While no one speaks, the game's sound passes untouched.
pub struct Mixer {
    speakers: [Option<Box<Speaker>>; SEATS],
    /// Of the game's sound, in pairs of samples a second. The speakers are resampled to it.
    rate: u32,
    game_gain: f32,
    limiter_gain: f32,
    /// The sum of the voices in the current frame, in mono.
    voices: Vec<f32>,
    mixed: Vec<i16>,
}

impl Default for Mixer {
    fn default() -> Self {
        Self {
            speakers: Default::default(),
            rate: USUAL_GAME_RATE,
            game_gain: 1.0,
            limiter_gain: 1.0,
            voices: Vec::new(),
            mixed: Vec::new(),
        }
    }
}

impl Mixer {
    /// Takes a packet from the player in this seat.
    pub fn receive(&mut self, seat: usize, voice: Voice) {
        let Some(speaker) = self.speakers.get_mut(seat) else { return };
        if speaker.is_none() {
            *speaker = Speaker::new(self.rate).ok().map(Box::new);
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

    /// One frame's sound with the voices in it. Both are pairs of left and right, `rate` a second.
    pub fn mix<'a>(&'a mut self, game: &'a [i16], rate: u32, volume: f32) -> &'a [i16] {
        if std::mem::replace(&mut self.rate, rate) != rate {
            self.speakers = Default::default();
        }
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
        let gain_step = (1.0 - DUCKED_GAIN) / rate as f32 / if ducks { -DUCK_SECONDS } else { UNDUCK_SECONDS };
        let release_step = 1.0 / rate as f32 / LIMITER_RELEASE_SECONDS;
        self.mixed.clear();
        for (at, pair) in game.as_chunks::<2>().0.iter().enumerate() {
            self.game_gain = (self.game_gain + gain_step).clamp(DUCKED_GAIN, 1.0);
            let voice = if has_voice { self.voices[at] } else { 0.0 };
            let [left, right] = pair.map(|sample| f32::from(sample) / 32768.0 * self.game_gain + voice);
            self.limiter_gain =
                (self.limiter_gain + release_step).min(LIMITER_CEILING / left.abs().max(right.abs())).min(1.0);
            self.mixed.extend([left, right].map(|sample| (sample * self.limiter_gain * 32768.0) as i16));
        }
        &self.mixed
    }
}
