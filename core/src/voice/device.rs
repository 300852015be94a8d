//! Joins the microphone to the encoder, and the others' voices to the game's sound.

use std::time::{Duration, Instant};

use contra_netplay::{
    Seat,
    voice::{Mixer, Mode, Talker},
    wire,
};
use contra_player::{MicrophoneStatus, TalkMode, VoiceDevice, VoicePolicy, VoiceSettings};

use super::microphone::Microphone;
use crate::libretro::Frontend;

/// After this long with no frame, as in the frontend's menu, what the microphone heard meanwhile is not sent.
const LONGEST_GAP: Duration = Duration::from_millis(100);

pub(crate) struct NativeVoice {
    frontend: Frontend,
    microphone: Microphone,
    last_policy: Option<VoicePolicy>,
    /// There is one while the microphone is open.
    talker: Option<Talker>,
    /// The number of the last stretch of speech that was sent. A new encoder counts on from it.
    last_take: u8,
    last_frame: Option<Instant>,
    is_on_air: bool,
    mixer: Mixer,
}

impl NativeVoice {
    pub(crate) fn new(frontend: Frontend) -> Self {
        Self {
            frontend,
            microphone: Microphone::default(),
            last_policy: None,
            talker: None,
            last_take: 0,
            last_frame: None,
            is_on_air: false,
            mixer: Mixer::default(),
        }
    }

    /// Opens, reads or closes it, and keeps an encoder for it while it is open.
    fn read_microphone(&mut self, is_wanted: bool, settings: VoiceSettings) -> Result<(), String> {
        if self.last_policy.replace(settings.policy) != Some(settings.policy) {
            self.microphone.forget_failure();
        }
        let source = is_wanted.then_some(settings.source);
        if self.microphone.source != source {
            self.talker = None;
        }
        self.microphone.read(&self.frontend, source)?;
        match self.microphone.rate() {
            None => self.talker = None,
            Some(rate) if self.talker.is_none() => {
                self.talker = Some(Talker::new(rate, self.last_take.wrapping_add(1)).map_err(|why| why.to_string())?);
            }
            Some(_) => {}
        }
        Ok(())
    }
}

impl VoiceDevice for NativeVoice {
    fn talk(
        &mut self,
        mode: Option<TalkMode>,
        settings: VoiceSettings,
        send: &mut dyn FnMut(wire::Voice),
    ) -> Result<(), String> {
        self.is_on_air = false;
        if let Err(why) = self.read_microphone(mode.is_some(), settings) {
            self.microphone.give_up();
            self.talker = None;
            return Err(why);
        }
        let Some(talker) = &mut self.talker else { return Ok(()) };
        let now = Instant::now();
        if self.last_frame.replace(now).is_some_and(|last| now - last > LONGEST_GAP) {
            talker.interrupt();
        }
        let mode = match mode {
            None | Some(TalkMode::Silent) => Mode::Silent,
            Some(TalkMode::ButtonHeld) => Mode::Keyed,
            Some(TalkMode::OnSpeech) => Mode::Open,
        };
        talker.talk(&self.microphone.samples, 10f32.powf(f32::from(settings.gain_db) / 20.0), mode, |voice| {
            self.is_on_air = true;
            self.last_take = voice.take;
            send(voice);
        });
        self.is_on_air |= talker.is_sending() && mode != Mode::Silent;
        Ok(())
    }

    fn microphone(&self) -> Option<MicrophoneStatus> {
        self.talker.as_ref().map(|talker| MicrophoneStatus { level: talker.level(), is_on_air: self.is_on_air })
    }

    fn receive(&mut self, seat: Seat, voice: wire::Voice) {
        self.mixer.receive(seat.index(), voice);
    }

    fn forget(&mut self, seat: Seat) {
        self.mixer.forget(seat.index());
    }

    fn is_speaking(&self, seat: Seat) -> bool {
        self.mixer.is_speaking(seat.index())
    }

    fn mix<'a>(&'a mut self, game: &'a [i16], settings: VoiceSettings) -> &'a [i16] {
        let mixed = self.mixer.mix(game, f32::from(settings.volume_percent) / 100.0);
        if let Some(talker) = &mut self.talker {
            talker.note_played(mixed);
        }
        mixed
    }
}
