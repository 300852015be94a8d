//! What a player remembers of their matches through a restart. Field names are a stored format.

use contra_netplay::{GameId, Line, wire::MatchId};
use serde::{Deserialize, Serialize};

use super::stored::Contents;

/// A match goes on for hours at most, so this many reach far enough back.
const MAX_OWNED_MATCHES: usize = 32;

/// What a player remembers of their matches.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MatchNotes {
    /// The latest first.
    owned: Vec<OwnedMatch>,
    /// Set while the player hosts other players. If it is still set when a game is loaded, they have crashed.
    pub(crate) hosted: Option<HostedMatch>,
}

/// A match that is played on this player's save.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct OwnedMatch {
    pub(crate) id: MatchId,
    /// The match's count of alterations when the player last began to store its save.
    pub(crate) alterations: u32,
    /// The fingerprint of their save when they stopped storing. There is none meanwhile, and so none after a crash.
    pub(crate) last_stored: Option<u64>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct HostedMatch {
    pub(crate) id: MatchId,
    /// Its room's.
    pub(crate) code: String,
    /// How many other computers play in it.
    pub(crate) guests: usize,
    #[serde(default)]
    pub(crate) picked: Option<PickedGameNote>,
}

/// The game of a match, if that is not the one that the edge had loaded.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct PickedGameNote {
    pub(crate) id: GameId,
    pub(crate) title: Line,
    pub(crate) loaded: GameId,
}

impl MatchNotes {
    pub(crate) fn owned_match(&self, id: MatchId) -> Option<OwnedMatch> {
        self.owned.iter().find(|owned| owned.id == id).copied()
    }

    pub(crate) fn note_owned_match(&mut self, owned: OwnedMatch) {
        self.owned.retain(|earlier| earlier.id != owned.id);
        self.owned.insert(0, owned);
        self.owned.truncate(MAX_OWNED_MATCHES);
    }
}

impl Contents for MatchNotes {
    const FILE: &str = "matches.json";
}
