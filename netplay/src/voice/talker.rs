//! This player's voice, from the microphone's samples to packets.

use opus::{Application, Bitrate, Channels, Encoder};

use super::{
    FRAME, RATE, VoiceError,
    echo::{BLOCK, Canceller},
    level_of,
    resampler::Resampler,
};
use crate::wire::{MAX_VOICE, Voice};

const BITS_A_SECOND: i32 = 24_000;
/// The loss that error correction is sized for. At 0, Opus adds none.
const EXPECTED_LOSS_PERCENT: i32 = 10;
/// The middle of Opus's range. More costs twice the time for no gain that a listener hears.
const COMPLEXITY: i32 = 5;
/// A packet this short is Opus's way of saying that nothing need be sent.
const SUPPRESSED_LEN: usize = 2;
/// The gate opens above -42 dB, or 10 dB over a noisier room, up to -26 dB.
const GATE_RANGE: (f32, f32) = (0.008, 0.05);
const ABOVE_NOISE: f32 = 3.0;
/// The noise estimate falls at once, and rises by about 2 dB a second.
const NOISE_RISE: f32 = 1.005;
/// In frames: the gate stays open through the gaps between words.
const HANGOVER: u32 = 15;
/// In frames: after a longer silence, the listener sets its clock afresh.
const NEW_TAKE_AFTER: u32 = 50;

/// When the microphone's sound is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Never: it is only measured.
    Silent,
    /// Always, as while a button is held.
    Keyed,
    /// When it is loud enough, less any echo.
    Open,
}

/// Encodes one microphone.
pub struct Talker {
    encoder: Encoder,
    resampler: Option<Resampler>,
    canceller: Option<Canceller>,
    captured: Vec<f32>,
    at_codec_rate: Vec<f32>,
    noise: f32,
    open_for: u32,
    unsent_frames: u32,
    take: u8,
    number: u16,
    level: f32,
}

impl Talker {
    /// For a microphone with this many samples a second. `take` should differ from the last talker's in the room.
    pub fn new(rate: u32, take: u8) -> Result<Self, VoiceError> {
        if !(4_000..=384_000).contains(&rate) {
            return Err(VoiceError::from(format!("it gives {rate} samples a second")));
        }
        let mut encoder = Encoder::new(RATE, Channels::Mono, Application::Voip).map_err(VoiceError::from)?;
        (encoder.set_bitrate(Bitrate::Bits(BITS_A_SECOND)))
            .and_then(|()| encoder.set_inband_fec(true))
            .and_then(|()| encoder.set_packet_loss_perc(EXPECTED_LOSS_PERCENT))
            .and_then(|()| encoder.set_complexity(COMPLEXITY))
            .map_err(VoiceError::from)?;
        Ok(Self {
            encoder,
            resampler: (rate != RATE).then(|| Resampler::new(rate, RATE)).transpose()?,
            canceller: None,
            captured: Vec::new(),
            at_codec_rate: Vec::new(),
            noise: 0.0,
            open_for: 0,
            unsent_frames: 0,
            take,
            number: 0,
            level: 0.0,
        })
    }

    /// Takes the microphone's next samples, and passes on a packet for each 20 ms that should be sent.
    pub fn talk(&mut self, samples: &[f32], gain: f32, mode: Mode, mut send: impl FnMut(Voice)) {
        let amplified =
            samples.iter().map(|sample| if sample.is_finite() { (sample * gain).clamp(-1.0, 1.0) } else { 0.0 });
        match &mut self.resampler {
            None => self.at_codec_rate.extend(amplified),
            Some(resampler) => {
                self.captured.extend(amplified);
                while self.captured.len() >= resampler.wants() {
                    self.at_codec_rate.extend(resampler.chunk(&mut self.captured));
                }
            }
        }
        while let Some(&frame) = self.at_codec_rate.first_chunk::<FRAME>() {
            self.at_codec_rate.drain(..FRAME);
            self.encode(frame, mode).into_iter().for_each(&mut send);
        }
    }

    fn encode(&mut self, mut frame: [f32; FRAME], mode: Mode) -> Option<Voice> {
        if mode == Mode::Open {
            let canceller = self.canceller.get_or_insert_with(Canceller::new);
            frame.as_chunks_mut::<BLOCK>().0.iter_mut().for_each(|block| canceller.clean(block));
        } else {
            self.canceller = None;
        }
        self.level = level_of(&frame);
        self.noise = self.level.min(self.noise.max(GATE_RANGE.0 / ABOVE_NOISE) * NOISE_RISE);
        let is_loud = self.level > (self.noise * ABOVE_NOISE).clamp(GATE_RANGE.0, GATE_RANGE.1);
        self.open_for = match mode {
            Mode::Keyed => 1,
            Mode::Open if is_loud => HANGOVER,
            Mode::Open => self.open_for.saturating_sub(1),
            Mode::Silent => 0,
        };
        self.number = self.number.wrapping_add(1);
        if self.open_for == 0 {
            // Error correction would carry the last frame's sound into the next word.
            if self.unsent_frames == 0 {
                self.encoder.reset_state().ok()?;
            }
            self.unsent_frames = self.unsent_frames.saturating_add(1);
            return None;
        }
        if std::mem::take(&mut self.unsent_frames) > NEW_TAKE_AFTER {
            self.interrupt();
        }
        // Opus would take any held note for noise, and suppress it.
        self.encoder.set_dtx(!is_loud).ok()?;
        let mut bytes = [0; MAX_VOICE];
        let len = self.encoder.encode_float(&frame, &mut bytes).ok().filter(|&len| len > SUPPRESSED_LEN)?;
        Some(Voice { take: self.take, number: self.number, opus: bytes[..len].try_into().ok()? })
    }

    /// Notes that samples have been lost, as while the frontend was paused.
    pub fn interrupt(&mut self) {
        self.take = self.take.wrapping_add(1);
    }

    /// Tells the echo canceller what the loudspeakers are about to play, as pairs of left and right.
    pub fn note_played(&mut self, stereo: &[i16]) {
        self.canceller.iter_mut().for_each(|canceller| canceller.note_played(stereo));
    }

    /// Whether the last frame was let through.
    pub fn is_sending(&self) -> bool {
        self.open_for > 0
    }

    /// The last frame's level, from 0 to 1.
    pub fn level(&self) -> f32 {
        self.level
    }
}
