//! Where a match's save is written.
//!
//! Its *owner* is the player whose save the match began on. Host or not, the owner stores it in their own save, as long
//! as that is unchanged since the match last wrote it, and no other host has loaded a state or used a cheat. Otherwise
//! the owner is offered it. While the owner doesn't store it, whoever leads the game keeps it as a file.
//!
//! No peer can make a player the owner. Each knows their own matches from `matches.json`.

use contra_machine::Machine;
use contra_netplay::wire::{MatchId, SaveRecord};
use rand::RngExt;

use crate::{
    context::Context,
    match_save::{MatchSave, fingerprint},
    notice::{KeptSave, Notice, OfferedSave},
    storage::{self, OwnedMatch, SaveFile},
};

impl<M: Machine> Context<M> {
    pub(crate) fn fresh_match_id(&mut self) -> MatchId {
        MatchId(self.random.random())
    }

    fn note_owned_match(&mut self, owned: OwnedMatch) {
        self.match_notes.change(&mut self.storage, move |notes| notes.note_owned_match(owned));
    }

    /// Writes a copy of a save to a new file. The player is told its name once it is on the disk.
    pub(crate) fn keep_save(&mut self, which: KeptSave, battery: Vec<u8>) {
        let (title, number) = (self.game_info.title.as_str(), self.runner.clock().since_1970().as_millis());
        if let Some(failure) = storage::keep_save(&mut self.storage, which, title, number, battery) {
            self.notify(failure);
        }
    }
}

impl MatchSave {
    /// For a match that goes on from the player's own game.
    pub(crate) fn of_own_game<M: Machine>(context: &mut Context<M>) -> Self {
        let id = context.fresh_match_id();
        let mut save = Self::with_no_record(context.now(), id, context.runner.machine().battery());
        save.continues_own_game = true;
        save.start_storing(context);
        save
    }

    /// Applies the owner's rule, and stores the save if that allows it. Call this on every frame, after
    /// [`Self::follow`]. Returns whether the player's own save has changed.
    #[must_use]
    pub(crate) fn store_if_owner<M: Machine>(&mut self, context: &mut Context<M>) -> bool {
        if !self.record.is_stored
            && let Some(owned) = context.match_notes.get().owned_match(self.record.id)
        {
            self.resume_or_offer(context, owned);
        }
        self.is_stored_here && context.own_game.store_save(self.battery())
    }

    fn resume_or_offer<M: Machine>(&mut self, context: &mut Context<M>, owned: OwnedMatch) {
        let own = fingerprint(context.own_game.save());
        let is_unchanged = owned.last_stored.is_none_or(|last| last == own) && self.record.owners_saves.contains(&own);
        let is_altered = owned.alterations != self.record.alterations;
        if is_unchanged && !is_altered {
            // The record is another computer's word, so a copy of the player's save is kept even so.
            if self.battery() != context.own_game.save() {
                context.keep_save(KeptSave::Earlier, context.own_game.save().to_vec());
            }
            self.start_storing(context);
        } else if !self.is_offered && !self.battery().is_empty() {
            self.is_offered = true;
            let which = if is_altered { OfferedSave::OfAlteredMatch } else { OfferedSave::OfMatch };
            context.notify(Notice::SaveOffered(which));
        }
    }

    /// This player owns the save from now on, and writes it to their own.
    pub(crate) fn start_storing<M: Machine>(&mut self, context: &mut Context<M>) {
        self.is_stored_here = true;
        self.is_offered = false;
        self.file = SaveFile::default();
        self.set_stored_elsewhere(false);
        context.note_owned_match(OwnedMatch {
            id: self.record.id,
            alterations: self.record.alterations,
            last_stored: None,
        });
    }

    /// Call this while the player's own save is still as the match left it.
    pub(crate) fn stop_storing<M: Machine>(&mut self, context: &mut Context<M>) {
        if !std::mem::take(&mut self.is_stored_here) {
            return;
        }
        self.record.is_stored = false;
        self.file = SaveFile::after(context.now(), self.battery());
        if let Some(owned) = context.match_notes.get().owned_match(self.record.id) {
            context.note_owned_match(OwnedMatch { last_stored: Some(fingerprint(context.own_game.save())), ..owned });
        }
    }

    /// For a seated guest, on every frame: takes in what the host says of the save.
    pub(crate) fn follow_host<M: Machine>(&mut self, context: &mut Context<M>, hosts: &SaveRecord) {
        if hosts.id != self.record.id {
            self.stop_storing(context);
            *self = Self::new(context.now(), hosts.clone(), self.battery());
        }
        // A successor may not have heard of the last host's latest.
        if hosts.alterations > self.record.alterations {
            self.stop_storing(context);
            self.record.alterations = hosts.alterations;
        }
        self.set_stored_elsewhere(hosts.is_stored);
        if !self.record.is_stored {
            self.record.owners_saves.clear();
            self.record.owners_saves.extend(&hosts.owners_saves);
        }
    }

    /// For whoever leads the game, on every frame: keeps the save as a file while its owner doesn't store it.
    pub(crate) fn keep_for_owner<M: Machine>(&mut self, context: &mut Context<M>) {
        let now = context.now();
        if !self.record.is_stored && self.file.is_due(now, self.battery(), self.has_settled(now)) {
            self.keep_now(context);
        }
    }

    /// Brings the file up to date at once, unless the save is in this player's own.
    pub(crate) fn keep_now<M: Machine>(&mut self, context: &mut Context<M>) {
        if !self.is_stored_here && self.file.lacks(self.battery()) {
            let (clock, title) = (context.runner.clock(), context.game_info.title.as_str());
            let battery = self.battery().to_vec();
            if let Some(failure) = self.file.write(&mut context.storage, clock, title, battery) {
                context.notify(failure);
            }
        }
    }

    /// The player gives up the game on this save. What it has saved stays on the disk, whatever follows.
    pub(crate) fn close<M: Machine>(&mut self, context: &mut Context<M>) {
        self.keep_now(context);
        self.stop_storing(context);
    }
}
