//! Voice chat: when the microphone is open, and who is heard. The edge has the microphone and the codec.

use std::time::Duration;

use contra_netplay::{PlayerKey, Seat, wire};

use crate::settings::{VoicePolicy, VoiceSettings};

/// Voice that waited longer than this for a frame, as in the frontend's menu, is dropped.
const MAX_WAIT: Duration = Duration::from_millis(100);

/// A microphone, a voice codec and a mixer.
pub trait VoiceDevice {
    /// Reads the microphone, and gives `send` each packet that should go out. With no `mode`, closes the microphone. An
    /// error is why it has stopped, worded for the player, and comes once.
    fn talk(
        &mut self,
        mode: Option<TalkMode>,
        settings: VoiceSettings,
        send: &mut dyn FnMut(wire::Voice),
    ) -> Result<(), String>;

    /// There is none while the microphone is closed.
    fn microphone(&self) -> Option<MicrophoneStatus>;

    /// Queues a packet from the player in that seat.
    fn receive(&mut self, seat: Seat, voice: wire::Voice);

    /// Drops what is queued from that seat.
    fn forget(&mut self, seat: Seat);

    /// Whether the player in that seat can be heard now.
    fn is_speaking(&self, seat: Seat) -> bool;

    /// A frame of the game's sound, with the others' voices in it. `rate` is its pairs of samples a second.
    fn mix<'a>(&'a mut self, game: &'a [i16], rate: u32, settings: VoiceSettings) -> &'a [i16];
}

/// What an open microphone sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TalkMode {
    /// Nothing.
    Silent,
    /// Everything, since the button is held.
    ButtonHeld,
    /// Whatever sounds like speech.
    OnSpeech,
}

/// An open microphone.
#[derive(Clone, Copy, Debug)]
pub struct MicrophoneStatus {
    /// From 0 to 1.
    pub level: f32,
    /// On this frame, a packet has gone out or could have.
    pub is_on_air: bool,
}

/// What the player is doing on this frame.
#[derive(Clone, Copy)]
pub(crate) struct TalkInput {
    pub(crate) has_seat: bool,
    pub(crate) holds_button: bool,
    pub(crate) watches_meter: bool,
}

pub(crate) struct Voice {
    pub(crate) device: Box<dyn VoiceDevice + Send>,
    /// The room screen's switch for talking without holding the button.
    pub(crate) is_switched_on: bool,
    /// Push-to-talk opens the microphone at the first press in a room, and keeps it, so that no later word is clipped.
    keeps_microphone_open: bool,
    muted: Vec<PlayerKey>,
}

impl Voice {
    pub(crate) fn new(device: Box<dyn VoiceDevice + Send>) -> Self {
        Self { device, is_switched_on: false, keeps_microphone_open: false, muted: Vec::new() }
    }

    /// Decides what the microphone does on this frame. With `None` it is closed.
    pub(crate) fn talk_mode(&mut self, policy: VoicePolicy, input: TalkInput) -> Option<TalkMode> {
        let may_open = input.has_seat && matches!(policy, VoicePolicy::PushToTalk | VoicePolicy::Open);
        self.is_switched_on &= may_open && policy == VoicePolicy::PushToTalk;
        let mode = if self.sends_on_speech(policy) {
            TalkMode::OnSpeech
        } else if input.holds_button {
            TalkMode::ButtonHeld
        } else {
            TalkMode::Silent
        };
        let is_needed = mode != TalkMode::Silent || input.watches_meter;
        self.keeps_microphone_open = may_open && (self.keeps_microphone_open || is_needed);
        self.keeps_microphone_open.then_some(mode)
    }

    pub(crate) fn sends_on_speech(&self, policy: VoicePolicy) -> bool {
        policy == VoicePolicy::Open || self.is_switched_on
    }

    /// Whether to play a packet from that speaker, which came off the network that long ago.
    pub(crate) fn accepts(&self, policy: VoicePolicy, speaker: PlayerKey, waited: Duration) -> bool {
        policy != VoicePolicy::Off && !self.is_muted(speaker) && waited < MAX_WAIT
    }

    pub(crate) fn is_muted(&self, key: PlayerKey) -> bool {
        self.muted.contains(&key)
    }

    pub(crate) fn toggle_mute(&mut self, seat: Seat, key: PlayerKey) {
        if self.is_muted(key) {
            self.muted.retain(|muted| *muted != key);
        } else {
            self.muted.push(key);
        }
        self.device.forget(seat);
    }
}
