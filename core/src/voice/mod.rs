//! Voice chat as a player meets it: when the microphone is open, what is sent, and what the screen shows of that.

mod badges;
mod frontend_capture;
mod microphone;
#[cfg_attr(not(feature = "system-microphone"), path = "no_system_capture.rs")]
mod system_capture;

use std::time::{Duration, Instant};

use contra_netplay::{
    PlayerKey, SEATS,
    voice::{Mixer, Mode, Talker},
    wire,
};

use self::microphone::Microphone;
pub(crate) use self::microphone::Source;
use crate::libretro::Frontend;

/// Voice that waited longer than this for a frame, as in the frontend's menu, is dropped.
const MAX_WAIT: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Policy {
    PushToTalk,
    Open,
    ListenOnly,
    Off,
}

/// The options about voice.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct VoiceOptions {
    pub(crate) policy: Policy,
    pub(crate) source: Source,
    pub(crate) volume_percent: u16,
    pub(crate) gain_db: i8,
}

/// What the player is doing on this frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct Intent {
    pub(crate) holds_button: bool,
    pub(crate) watches_meter: bool,
}

#[derive(Default)]
pub(crate) struct Voice {
    microphone: Microphone,
    last_policy: Option<Policy>,
    talker: Option<Talker>,
    takes: u8,
    last_frame: Option<Instant>,
    /// Push-to-talk opens the microphone at the first press in a room, and keeps it, so that no later word is clipped.
    has_been_used: bool,
    /// Switched on from the room screen.
    pub(crate) is_latched: bool,
    /// On this frame, a packet has gone out or could have.
    is_on_air: bool,
    muted: Vec<PlayerKey>,
    mixer: Mixer,
}

impl Voice {
    /// Reads the microphone, and passes on what should be sent.
    pub(crate) fn talk(
        &mut self,
        frontend: &Frontend,
        options: VoiceOptions,
        intent: Intent,
        is_in_room: bool,
        mut send: impl FnMut(wire::Voice),
    ) {
        let may_open = is_in_room && matches!(options.policy, Policy::PushToTalk | Policy::Open);
        self.is_latched &= may_open && options.policy == Policy::PushToTalk;
        let mode = match options.policy {
            Policy::Open => Mode::Open,
            _ if self.is_latched => Mode::Open,
            _ if intent.holds_button => Mode::Keyed,
            _ => Mode::Silent,
        };
        self.has_been_used = may_open && (self.has_been_used || mode != Mode::Silent || intent.watches_meter);
        if self.last_policy.replace(options.policy) != Some(options.policy) {
            self.microphone.forget_failure();
        }
        let source = self.has_been_used.then_some(options.source);
        self.talker.take_if(|_| self.microphone.source != source);
        let read = self.microphone.read(frontend, source);
        if let Err(why) = read.and_then(|()| self.follow_microphone()) {
            self.microphone.give_up();
            frontend.say(&format!("The others can't hear you: {why}. You can still hear them."));
        }
        self.talker = self.talker.take().filter(|_| self.microphone.rate().is_some());
        self.is_on_air = false;
        let Some(talker) = &mut self.talker else { return };
        let now = Instant::now();
        if self.last_frame.replace(now).is_some_and(|last| now - last > MAX_WAIT) {
            talker.interrupt();
        }
        talker.talk(&self.microphone.samples, 10f32.powf(f32::from(options.gain_db) / 20.0), mode, |voice| {
            self.is_on_air = true;
            self.takes = voice.take;
            send(voice);
        });
        self.is_on_air |= talker.is_sending() && mode != Mode::Silent;
    }

    fn follow_microphone(&mut self) -> Result<(), String> {
        match self.microphone.rate() {
            None => self.talker = None,
            Some(rate) if self.talker.is_none() => {
                self.talker = Some(Talker::new(rate, self.takes.wrapping_add(1)).map_err(|why| why.to_string())?);
            }
            Some(_) => {}
        }
        Ok(())
    }

    pub(crate) fn receive(
        &mut self,
        options: VoiceOptions,
        (seat, key): (usize, PlayerKey),
        at: Instant,
        voice: wire::Voice,
    ) {
        if options.policy != Policy::Off && !self.is_muted(key) && at.elapsed() < MAX_WAIT {
            self.mixer.receive(seat, voice);
        }
    }

    pub(crate) fn is_muted(&self, key: PlayerKey) -> bool {
        self.muted.contains(&key)
    }

    pub(crate) fn toggle_mute(&mut self, seat: usize, key: PlayerKey) {
        match self.muted.iter().position(|muted| *muted == key) {
            Some(at) => _ = self.muted.swap_remove(at),
            None => self.muted.push(key),
        }
        self.mixer.forget(seat);
    }

    /// The microphone's level from 0 to 1, while it is open.
    pub(crate) fn level(&self) -> Option<f32> {
        self.talker.as_ref().map(Talker::level)
    }

    pub(crate) fn speaking_seats(&self) -> impl Iterator<Item = usize> {
        (0..SEATS).filter(|&seat| self.mixer.is_speaking(seat))
    }

    /// The frame's sound, with the others' voices in it.
    pub(crate) fn mix<'a>(&'a mut self, options: VoiceOptions, game: &'a [i16]) -> &'a [i16] {
        let mixed = self.mixer.mix(game, f32::from(options.volume_percent) / 100.0);
        self.talker.iter_mut().for_each(|talker| talker.note_played(mixed));
        mixed
    }
}
