//! Joins the microphone to the encoder, and the others' voices to the game's sound.

use std::time::Duration;

use contra_netplay::{
    Seat,
    voice::{Mixer, Mode, Talker},
    wire,
};
use contra_player::{MicrophoneSource, MicrophoneStatus, TalkMode, VoiceDevice, VoicePolicy, VoiceSettings};
use web_time::Instant;

/// After this long with no frame, as in the frontend's menu, what the microphone heard meanwhile is not sent.
const LONGEST_GAP: Duration = Duration::from_millis(100);

/// An edge's microphone.
pub trait Microphone {
    /// Opens it, or closes it if there is no `source`. Gives its sound once it is open. An error is why it has stopped, worded
    /// for the player.
    fn read(&mut self, source: Option<MicrophoneSource>) -> Result<Option<Captured<'_>>, String>;

    /// Closes it until the source changes, so that the player hears of a failure once.
    fn give_up(&mut self);

    /// Lets the next read open it again, if it has been given up.
    fn forget_failure(&mut self);

    /// The player has begun to talk. A microphone that they may have allowed meanwhile can try again.
    fn note_talk_began(&mut self) {}
}

/// A microphone's sound since it was last read.
pub struct Captured<'a> {
    /// Samples a second.
    pub rate: u32,
    /// From -1 to 1.
    pub samples: &'a [f32],
}

/// Voice chat in Opus, from that microphone.
pub struct OpusVoice<M> {
    microphone: M,
    last_policy: Option<VoicePolicy>,
    was_talking: bool,
    /// There is one while the microphone is open.
    talker: Option<Talker>,
    /// The rate that the talker is for.
    rate: u32,
    /// The number of the last stretch of speech that was sent. A new encoder counts on from it.
    last_take: u8,
    last_frame: Option<Instant>,
    is_on_air: bool,
    mixer: Mixer,
}

impl<M: Microphone> OpusVoice<M> {
    /// The microphone stays closed until the player talks.
    pub fn new(microphone: M) -> Self {
        Self {
            microphone,
            last_policy: None,
            was_talking: false,
            talker: None,
            rate: 0,
            last_take: 0,
            last_frame: None,
            is_on_air: false,
            mixer: Mixer::default(),
        }
    }

    /// Opens, reads or closes the microphone, and encodes what it has heard.
    fn encode(
        &mut self,
        mode: Option<TalkMode>,
        settings: VoiceSettings,
        send: &mut dyn FnMut(wire::Voice),
    ) -> Result<(), String> {
        let captured = self.microphone.read(mode.map(|_| settings.source))?;
        self.talker.take_if(|_| captured.as_ref().is_none_or(|captured| captured.rate != self.rate));
        let Some(Captured { rate, samples }) = captured else { return Ok(()) };
        self.rate = rate;
        let talker = match &mut self.talker {
            Some(talker) => talker,
            none => none.insert(Talker::new(rate, self.last_take.wrapping_add(1)).map_err(|why| why.to_string())?),
        };
        let now = Instant::now();
        if self.last_frame.replace(now).is_some_and(|last| now - last > LONGEST_GAP) {
            talker.interrupt();
        }
        let mode = match mode {
            None | Some(TalkMode::Silent) => Mode::Silent,
            Some(TalkMode::ButtonHeld) => Mode::Keyed,
            Some(TalkMode::OnSpeech) => Mode::Open,
        };
        talker.talk(samples, 10f32.powf(f32::from(settings.gain_db) / 20.0), mode, |voice| {
            self.is_on_air = true;
            self.last_take = voice.take;
            send(voice);
        });
        self.is_on_air |= talker.is_sending() && mode != Mode::Silent;
        Ok(())
    }
}

impl<M: Microphone> VoiceDevice for OpusVoice<M> {
    fn talk(
        &mut self,
        mode: Option<TalkMode>,
        settings: VoiceSettings,
        send: &mut dyn FnMut(wire::Voice),
    ) -> Result<(), String> {
        self.is_on_air = false;
        if self.last_policy.replace(settings.policy) != Some(settings.policy) {
            self.microphone.forget_failure();
        }
        let is_talking = mode.is_some_and(|mode| mode != TalkMode::Silent);
        if !std::mem::replace(&mut self.was_talking, is_talking) && is_talking {
            self.microphone.note_talk_began();
        }
        self.encode(mode, settings, send).inspect_err(|_| {
            self.microphone.give_up();
            self.talker = None;
        })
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

    fn mix<'a>(&'a mut self, game: &'a [i16], rate: u32, settings: VoiceSettings) -> &'a [i16] {
        let mixed = self.mixer.mix(game, rate, f32::from(settings.volume_percent) / 100.0);
        if let Some(talker) = &mut self.talker {
            talker.note_played(mixed, rate);
        }
        mixed
    }
}
