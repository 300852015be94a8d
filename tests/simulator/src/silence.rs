//! A computer with no microphone and no speakers.

use contra_netplay::{Seat, wire::Voice};
use contra_player::{MicrophoneStatus, TalkMode, VoiceDevice, VoiceSettings};

pub(crate) struct Silence;

impl VoiceDevice for Silence {
    fn talk(&mut self, _: Option<TalkMode>, _: VoiceSettings, _: &mut dyn FnMut(Voice)) -> Result<(), String> {
        Ok(())
    }

    fn microphone(&self) -> Option<MicrophoneStatus> {
        None
    }

    fn receive(&mut self, _: Seat, _: Voice) {}

    fn forget(&mut self, _: Seat) {}

    fn is_speaking(&self, _: Seat) -> bool {
        false
    }

    fn mix<'a>(&'a mut self, game: &'a [i16], _: u32, _: VoiceSettings) -> &'a [i16] {
        game
    }
}
