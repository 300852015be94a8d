//! Going on from a save that another emulator has left. Its file is only read, and the player's own save is kept first.

use contra_machine::Machine;

use super::state::Player;
use crate::{
    found_saves::{FoundSave, RecentChoice},
    mode::GameOnScreen,
    notice::Notice,
    storage,
};

/// An edge that runs ahead takes each frame back within this many. RetroArch runs at most 12 ahead.
const MOST_FRAMES_TAKEN_BACK: u32 = 16;

impl<M: Machine> Player<M> {
    /// Lists these saves on the room screen, and tells a player who has none of their own. Call it once, when the edge has
    /// given [`Self::set_save`] whatever it had stored.
    pub fn offer_saves(&mut self, found: Vec<FoundSave>) {
        let own_save = self.save().to_vec();
        for notice in self.found_saves.fill(found, &own_save) {
            self.context.notify(notice);
        }
    }

    /// For the found save at that place in the list.
    pub(super) fn choose_found_save(&mut self, at: usize) {
        let context = &mut self.context;
        let own_save = context.own_game.save().to_vec();
        if self.found_saves.is_blank(&own_save) {
            return self.use_found_save(at, None);
        }
        let (title, number) = (context.game_info.title.as_str(), context.runner.clock().since_1970().as_millis());
        if let Some(failure) = storage::keep_save_before_using(&mut context.storage, at, title, number, own_save) {
            context.notify(failure);
        }
    }

    /// The player's own save is blank, or is on the disk under the name `kept_as`.
    pub(super) fn use_found_save(&mut self, at: usize, kept_as: Option<String>) {
        if let Some(name) = self.restart_from_found_save(at) {
            self.found_saves.is_offered = false;
            self.found_saves.recent_choice = Some(RecentChoice { at, frames_since: 0 });
            self.room_screen.close();
            self.context.notify(Notice::UsingFoundSave { name, kept_as });
        } else {
            self.context.notify(Notice::CantUseFoundSaveNow);
        }
    }

    /// Returns the save's name, unless a match, a replay or another game is on screen.
    fn restart_from_found_save(&mut self, at: usize) -> Option<String> {
        let is_on_screen = self.game_on_screen() == GameOnScreen::Own && !self.context.is_game_picked;
        let (name, save) = self.found_saves.get(at).filter(|_| is_on_screen)?;
        self.context.restart_from_save(&save);
        Some(name.into())
    }

    /// Call this on every frame.
    pub(super) fn age_recent_choice(&mut self) {
        self.found_saves.recent_choice.take_if(|choice| {
            choice.frames_since += 1;
            choice.frames_since > MOST_FRAMES_TAKEN_BACK
        });
    }

    /// Call this after the edge has loaded a state for itself. That may have taken back the frame of the restart.
    pub(super) fn repeat_recent_choice(&mut self) {
        if let Some(choice) = self.found_saves.recent_choice.take() {
            self.restart_from_found_save(choice.at);
        }
    }
}
