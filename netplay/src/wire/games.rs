//! What players tell each other about the game that each has, and about whose save it is played on.

use serde::{Deserialize, Serialize};

use super::GameInfo;
use crate::{Frame, GameId};

/// The most fingerprints in [`SaveRecord::owners_saves`].
pub const MAX_OWNERS_SAVES: usize = 128;

/// Drawn at random as a match begins. It stays with the match's game through every change of host, and on both sides of
/// a fork.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchId(pub u64);

/// What a match's save has been through. From this its owner, the player whose save the match began on, tells whether
/// to write it to their own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SaveRecord {
    /// The owner knows the match by this.
    pub id: MatchId,
    /// How often a host has loaded a state or used a cheat without being the one who stores the save.
    pub alterations: u32,
    /// The owner is in the match, and writes its save to their own.
    pub is_stored: bool,
    /// Fingerprints of the first save and the latest ones from while that was so. An owner whose own save is among them
    /// has nothing that the match lacks. There are several because a frontend writes a save to disk some seconds late.
    pub owners_saves: Vec<u64>,
}

impl SaveRecord {
    /// Counts one more of [`Self::alterations`].
    pub fn count_alteration(&mut self) {
        self.alterations = self.alterations.saturating_add(1);
    }
}

/// The game that a room plays.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomsGame {
    /// Goes up each time that a host picks another.
    pub round: u16,
    /// As the host who picked it has it.
    pub info: GameInfo,
}

/// All that a guest or spectator tells of their own games: whether they have the two that the host has named. Each is
/// `None` while they are still looking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answers {
    /// For the game of that round. With true, every later message for the session is of that round.
    pub played: Option<(u16, bool)>,
    /// For the game that the host has proposed.
    pub proposed: Option<(GameId, bool)>,
}

/// The game that a host has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostsGame {
    /// Its fingerprints are up to date only while it is not stored. Until then each player collects their own.
    pub save: SaveRecord,
    /// The host crashed during this match, and will go on from a guest's copy of it.
    pub awaited: Option<MatchId>,
}

/// The game that a guest has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum GuestsGame {
    /// The host's, or none yet.
    #[default]
    Hosts,
    /// The host's, whose save this guest owns and stores.
    Stored {
        /// The [`SaveRecord::alterations`] that the guest knows of. It stops storing at the next.
        alterations: u32,
    },
    /// One of its own, which it has kept from a match.
    Apart {
        /// That match.
        id: MatchId,
        /// How far it had confirmed when it last found the room, or began to play on.
        confirmed: Frame,
        /// If not, its game stands still where the match stopped.
        has_played_on: bool,
    },
}
