//! This player's voice, from the microphone's samples to packets.

use opus::{Application, Bitrate, Channels, Encoder};

use super::{
    echo::EchoCanceller,
    error::VoiceError,
    resampler::Resampler,
    samples::{FRAME, RATE, level_of},
};
use crate::wire::{MAX_VOICE, Voice};

const BITS_A_SECOND: i32 = 24_000;
/// The loss that error correction is sized for. At 0, Opus adds none.
const EXPECTED_LOSS_PERCENT: i32 = 10;
/// The middle of Opus's range. More costs twice the time for no gain that a listener hears.
const COMPLEXITY: i32 = 5;
/// A packet this short is Opus's way of saying that nothing need be sent.
const SUPPRESSED_LEN: usize = 2;
/// An open microphone's sound is sent while a noise gate is open. The gate opens 10 dB above the room's noise, but at
/// no less than -42 dB and no more than -26 dB.
const MIN_GATE_LEVEL: f32 = 0.008;
const MAX_GATE_LEVEL: f32 = 0.05;
const ABOVE_NOISE: f32 = 3.0;
/// The noise estimate falls at once, and rises by about 2 dB a second.
const NOISE_RISE: f32 = 1.0025;
/// The gate stays open for this many frames after a loud one, which bridges the gaps between words.
const HANGOVER: u32 = 30;
/// A *take* is a run of frames with one timing. After more silent frames than this a new take begins, and the listener
/// works out the timing afresh.
const NEW_TAKE_AFTER: u32 = 100;

/// When the microphone's sound is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Never: it is only measured.
    Silent,
    /// Always, as while a button is held.
    Keyed,
    /// When it is loud enough once any echo has been removed.
    Open,
}

/// Encodes one microphone.
pub struct Talker {
    encoder: Encoder,
    /// None if the microphone has the codec's rate.
    resampler: Option<Resampler>,
    /// Only an open microphone has one.
    canceller: Option<EchoCanceller>,
    /// Samples at the microphone's rate that wait for the resampler.
    captured: Vec<f32>,
    /// Samples that don't yet fill a frame.
    at_codec_rate: Vec<f32>,
    noise_level: f32,
    open_frames_left: u32,
    /// How many frames in a row the gate has been closed for.
    unsent_frames: u32,
    take: u8,
    /// The last frame's number. It counts unsent frames too.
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
        encoder.set_bitrate(Bitrate::Bits(BITS_A_SECOND)).map_err(VoiceError::from)?;
        encoder.set_inband_fec(true).map_err(VoiceError::from)?;
        encoder.set_packet_loss_perc(EXPECTED_LOSS_PERCENT).map_err(VoiceError::from)?;
        encoder.set_complexity(COMPLEXITY).map_err(VoiceError::from)?;
        Ok(Self {
            encoder,
            resampler: (rate != RATE).then(|| Resampler::new(rate, RATE)).transpose()?,
            canceller: None,
            captured: Vec::new(),
            at_codec_rate: Vec::new(),
            noise_level: 0.0,
            open_frames_left: 0,
            unsent_frames: 0,
            take,
            number: 0,
            level: 0.0,
        })
    }

    /// Takes the microphone's next samples, and passes on a packet for each 10 ms that should be sent.
    pub fn talk(&mut self, samples: &[f32], gain: f32, mode: Mode, mut send: impl FnMut(Voice)) {
        let amplified =
            samples.iter().map(|sample| if sample.is_finite() { (sample * gain).clamp(-1.0, 1.0) } else { 0.0 });
        match &mut self.resampler {
            None => self.at_codec_rate.extend(amplified),
            Some(resampler) => {
                self.captured.extend(amplified);
                resampler.pour(&mut self.captured, &mut self.at_codec_rate);
            }
        }
        while let Some(&frame) = self.at_codec_rate.first_chunk::<FRAME>() {
            self.at_codec_rate.drain(..FRAME);
            if let Some(voice) = self.encode(frame, mode) {
                send(voice);
            }
        }
    }

    fn encode(&mut self, mut frame: [f32; FRAME], mode: Mode) -> Option<Voice> {
        if mode == Mode::Open {
            self.canceller.get_or_insert_with(EchoCanceller::new).clean(&mut frame);
        } else {
            self.canceller = None;
        }
        self.level = level_of(&frame);
        self.noise_level = self.level.min(self.noise_level.max(MIN_GATE_LEVEL / ABOVE_NOISE) * NOISE_RISE);
        let is_loud = self.level > (self.noise_level * ABOVE_NOISE).clamp(MIN_GATE_LEVEL, MAX_GATE_LEVEL);
        self.open_frames_left = match mode {
            Mode::Keyed => 1,
            Mode::Open if is_loud => HANGOVER,
            Mode::Open => self.open_frames_left.saturating_sub(1),
            Mode::Silent => 0,
        };
        self.number = self.number.wrapping_add(1);
        if self.open_frames_left == 0 {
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

    /// Tells the echo canceller what the loudspeakers are about to play, as pairs of left and right, `rate` a second.
    pub fn note_played(&mut self, stereo: &[i16], rate: u32) {
        if let Some(canceller) = &mut self.canceller {
            canceller.note_played(stereo, rate);
        }
    }

    /// Whether the last frame was let through.
    pub fn is_sending(&self) -> bool {
        self.open_frames_left > 0
    }

    /// The last frame's level, from 0 to 1.
    pub fn level(&self) -> f32 {
        self.level
    }
}
