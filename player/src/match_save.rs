//! The battery save of a match, as one player follows it. `owners_rule.rs` decides where it is written.

use std::time::Duration;

use contra_netplay::wire::{MAX_OWNERS_SAVES, MatchId, SaveRecord};
use web_time::Instant;
use xxhash_rust::xxh3::xxh3_64;

use crate::storage::SaveFile;

/// A game takes several frames to save, and some use that memory on every frame. A save that has stood still for this
/// long is taken to be whole.
const SETTLED_AFTER: Duration = Duration::from_millis(250);

/// Equal for equal saves. It is part of the wire format, and of `matches.json`.
pub(crate) fn fingerprint(save: &[u8]) -> u64 {
    xxh3_64(save)
}

/// The battery save of a match's game. It outlasts the match if the player goes on with that game.
pub(crate) struct MatchSave {
    pub(crate) record: SaveRecord,
    /// As of the last frame that no late input can change.
    battery: Vec<u8>,
    changed_at: Instant,
    /// This player is its owner, and it is written to their own save.
    pub(crate) is_stored_here: bool,
    /// For as long as it is stored here, the match is also this player's own game. Otherwise that game waits.
    pub(crate) continues_own_game: bool,
    /// It is not stored here, and the player may choose to make it their own.
    pub(crate) is_offered: bool,
    /// The copy that this player keeps while the owner doesn't store it.
    pub(crate) file: SaveFile,
}

impl MatchSave {
    /// One that is not stored here.
    pub(crate) fn new(now: Instant, mut record: SaveRecord, battery: &[u8]) -> Self {
        record.owners_saves.truncate(MAX_OWNERS_SAVES);
        // So that a steady frame allocates nothing.
        record.owners_saves.reserve(MAX_OWNERS_SAVES - record.owners_saves.len());
        Self {
            record,
            battery: battery.to_vec(),
            changed_at: now,
            is_stored_here: false,
            continues_own_game: false,
            is_offered: false,
            file: SaveFile::default(),
        }
    }

    /// One of which nothing is known but its match, so that no owner stores it unasked.
    pub(crate) fn with_no_record(now: Instant, id: MatchId, battery: &[u8]) -> Self {
        Self::new(now, SaveRecord { id, alterations: 0, is_stored: false, owners_saves: Vec::new() }, battery)
    }

    /// One that the player has loaded with a state, and may make their own.
    pub(crate) fn from_state(now: Instant, id: MatchId, battery: &[u8]) -> Self {
        Self {
            is_offered: !battery.is_empty(),
            file: SaveFile::after(now, battery),
            ..Self::with_no_record(now, id, battery)
        }
    }

    pub(crate) fn battery(&self) -> &[u8] {
        &self.battery
    }

    /// Whether the game on this save is the player's own game.
    pub(crate) fn is_own_game(&self) -> bool {
        self.is_stored_here && self.continues_own_game
    }

    pub(crate) fn has_settled(&self, now: Instant) -> bool {
        now.saturating_duration_since(self.changed_at) >= SETTLED_AFTER
    }

    /// Call this with the save after each frame that no late input can change.
    pub(crate) fn follow(&mut self, now: Instant, battery: &[u8]) {
        if self.battery != battery {
            battery.clone_into(&mut self.battery);
            self.changed_at = now;
            self.note_what_owner_has();
        }
    }

    /// Notes whether the owner stores it on another computer.
    pub(crate) fn set_stored_elsewhere(&mut self, is_stored_elsewhere: bool) {
        let was_stored = self.record.is_stored;
        self.record.is_stored = is_stored_elsewhere || self.is_stored_here;
        if !was_stored {
            self.note_what_owner_has();
        }
    }

    /// This player, as the host, is loading a state or using a cheat.
    pub(crate) fn note_alteration(&mut self) {
        if !self.is_stored_here {
            self.record.count_alteration();
            self.record.is_stored = false;
        }
    }

    fn note_what_owner_has(&mut self) {
        let SaveRecord { is_stored, owners_saves, .. } = &mut self.record;
        if *is_stored {
            if owners_saves.len() == MAX_OWNERS_SAVES {
                // The first stays, for an owner whose frontend writes the save only as the game is closed.
                owners_saves.remove(1);
            }
            owners_saves.push(fingerprint(&self.battery));
        }
    }
}
