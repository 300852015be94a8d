//! What a player has chosen, apart from the settings of their console.

use contra_machine::RunAhead;
use contra_netplay::{
    CodeError, RoomCode,
    room::{Role, Routes},
    wire::Sync,
};

/// What a player has chosen, apart from the settings of their console.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The code to host or join with, or why there is none.
    pub code: Result<RoomCode, CodeError>,
    /// How others may be found and reached.
    pub routes: Routes,
    /// Whether friends see that this player is online.
    pub presence: bool,
    /// The seats in a room that this player hosts, from 2 to 4.
    pub players: u8,
    /// How many people play on this computer.
    pub local_pads: u8,
    /// Whether matches are kept as replays.
    pub records_replays: bool,
    /// Rollback or lockstep.
    pub sync: Sync,
    /// In frames. With none, it follows the link.
    pub input_delay: Option<u8>,
    /// How far the picture is ahead of the game, while the player has a part in that.
    pub run_ahead: RunAhead,
    /// Whether the link's figures are drawn over a match, and what run-ahead takes over the player's own game.
    pub shows_overlay: bool,
    /// Voice chat.
    pub voice: VoiceSettings,
}

impl Settings {
    /// How many seats this player asks for. A host leaves one for a guest.
    pub fn seats_wanted(&self, role: Role) -> u8 {
        match role {
            Role::Host => self.local_pads.min(self.players - 1),
            Role::Guest => self.local_pads,
            Role::Spectator => 0,
        }
    }
}

/// The settings about voice chat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VoiceSettings {
    /// When this player talks and listens.
    pub policy: VoicePolicy,
    /// Which microphone.
    pub source: MicrophoneSource,
    /// How loud the others are.
    pub volume_percent: u16,
    /// Of the microphone.
    pub gain_db: i8,
}

/// When a player talks and listens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VoicePolicy {
    /// While a button is held.
    PushToTalk,
    /// Whenever they speak.
    Open,
    /// The microphone stays closed.
    ListenOnly,
    /// They neither talk nor listen.
    Off,
}

/// Who opens the microphone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MicrophoneSource {
    /// The operating system, or else the frontend.
    Auto,
    /// The operating system.
    System,
    /// The program that Contra runs in.
    Frontend,
}
