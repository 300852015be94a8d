//! What a host can do to everyone's game, besides pressing buttons.

use contra_netplay::wire::{self, MAX_STATE_LEN};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::machine::StateError;

/// Every player carries it out before the same frame. Its encoding is part of the wire format, and of the replay's.
#[derive(Serialize, Deserialize)]
pub enum Command<Cheat> {
    /// Presses the reset button.
    Reset,
    /// Loads this packed state.
    Load(Vec<u8>),
    /// Replaces the cheats.
    Cheats(Vec<Cheat>),
    /// Loads this packed state, which is of the game at power-on. Only replays from earlier releases have it.
    Start(Vec<u8>),
    /// Loads this packed state, but for its battery save. The running game's stays, as it would in a cartridge.
    LoadKeepingSave(Vec<u8>),
    /// The same with a state of the game at power-on.
    StartKeepingSave(Vec<u8>),
    /// Loads this packed state, which the match was in some seconds ago.
    GoBack(Vec<u8>),
    /// The running game takes the settings of this packed state, which has other pads plugged in.
    PlugIn(Vec<u8>),
    /// Loads this packed state, which the reset button has led to on the host's computer, but for its battery save.
    ResetTo(Vec<u8>),
}

/// A [`Command`] without its contents, for telling players what the host did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is as in `Command`")]
pub enum CommandKind {
    Reset,
    Load,
    Cheats,
    Start,
    GoBack,
    PlugIn,
}

/// Why a command from a peer or a file is not safe to carry out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CommandError {
    /// Its bytes are not a command.
    #[error("a malformed message")]
    Malformed,
    /// Its state can't be used.
    #[error(transparent)]
    State(#[from] StateError),
}

impl<Cheat: Serialize + DeserializeOwned> Command<Cheat> {
    /// Its bytes.
    pub fn encode(&self) -> Vec<u8> {
        wire::encode(self)
    }

    /// The command that is exactly these bytes.
    pub fn decode(bytes: &[u8]) -> Result<Self, CommandError> {
        match bincode::serde::decode_from_slice(bytes, bincode::config::standard().with_limit::<MAX_STATE_LEN>()) {
            Ok((command, used)) if used == bytes.len() => Ok(command),
            _ => Err(CommandError::Malformed),
        }
    }

    /// Which kind it is.
    pub fn kind(&self) -> CommandKind {
        match self {
            Self::Reset | Self::ResetTo(_) => CommandKind::Reset,
            Self::Load(_) | Self::LoadKeepingSave(_) => CommandKind::Load,
            Self::Cheats(_) => CommandKind::Cheats,
            Self::Start(_) | Self::StartKeepingSave(_) => CommandKind::Start,
            Self::GoBack(_) => CommandKind::GoBack,
            Self::PlugIn(_) => CommandKind::PlugIn,
        }
    }
}
