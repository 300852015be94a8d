//! What an edge gives a player to start with.

use contra_machine::Clock;
use contra_netplay::room::{Invite, Network, Role};

use crate::{notice::ConfigProblem, settings::Settings, storage::Storage, voice::VoiceDevice, web_player::WebPlayer};

/// A player's ways to the world outside.
pub struct Platform {
    /// The time.
    pub clock: Box<dyn Clock>,
    /// Other players.
    pub network: Box<dyn Network + Send>,
    /// Files.
    pub storage: Box<dyn Storage + Send>,
    /// The microphone and the voice codec.
    pub voice: Box<dyn VoiceDevice + Send>,
    /// Room codes are made from it, so outside a test it must be secret and random.
    pub random_seed: [u8; 32],
}

/// What is known as a game is loaded.
pub struct Startup {
    /// What the game's file is called.
    pub title: String,
    /// The player's name, unless they have chosen another on the room screen.
    pub user_name: String,
    /// The first settings.
    pub settings: Settings,
    /// What the player has asked to do online, with the code in those settings.
    pub role: Option<Role>,
    /// The invites that the edge has found.
    pub invites: Invites,
    /// The player has loaded no game of their own, so they have probably come for the room screen.
    pub is_built_in_game: bool,
    /// With none, no link is shown.
    pub web_player: Option<WebPlayer>,
}

/// Invites to a room, by how each was given.
#[derive(Default)]
pub struct Invites {
    /// Opened in place of a game. It is kept for the next game too, since the host's is likely to be another.
    pub opened: Option<Invite>,
    /// The text given for this one run, in `CONTRA_INVITE`.
    pub from_environment: Option<String>,
    /// The text in `contra.toml`. It joins by itself only until it has worked once.
    pub from_config: Option<String>,
    /// Why `contra.toml`, and any invite in it, could not be read.
    pub config_problem: Option<ConfigProblem>,
}
