//! What a player can do with a battery save that is not their own: keep a copy of it, or use it as theirs.

use contra_machine::Machine;

use super::state::Player;
use crate::{
    match_save::MatchSave,
    mode::GameOnScreen,
    notice::{KeptSave, Notice},
};

impl<M: Machine> Player<M> {
    /// The save that Use save would make the player's own: that of the game on screen, or else the last match's.
    pub(super) fn offered_save(&self) -> Option<&MatchSave> {
        let last_match = self.context.last_match.as_ref().filter(|_| self.game_on_screen() == GameOnScreen::Own);
        self.match_save_on_screen().or(last_match.map(|last_match| &last_match.save)).filter(|save| save.is_offered)
    }

    /// The first half of Use save. [`Self::use_offered_save`] follows once the copy is on the disk.
    pub(super) fn keep_own_save(&mut self) {
        if let Some(offered) = self.offered_save() {
            self.chosen_save = Some(offered.record.id);
            self.context.keep_save(KeptSave::Replaced, self.context.own_game.save().to_vec());
        }
    }

    /// The player's own save is safe in the file with that name.
    pub(super) fn use_offered_save(&mut self, name: String) {
        let chosen = self.chosen_save.take();
        if self.offered_save().is_none_or(|offered| Some(offered.record.id) != chosen) {
            return;
        }
        let (state, context) = (self.state_on_screen(), &mut self.context);
        if let Some(current) = self.mode.match_on_screen_mut() {
            current.make_own_game(context);
        } else if context.borrowed_save.is_some() {
            context.load_own_game(&state);
        } else if let Some(last_match) = context.last_match.take() {
            context.restart_from_save(last_match.save.battery());
        }
        context.notify(Notice::SaveKept { which: KeptSave::Replaced, name });
    }

    /// The battery saves at hand that are not in this player's own. Outside a match there may be two.
    pub(super) fn others_saves(&self) -> Vec<(KeptSave, &[u8])> {
        let on_screen = self.match_save_on_screen().filter(|save| !save.is_stored_here).map(|save| save.battery());
        let mut saves = Vec::new();
        if self.mode.match_on_screen().is_some() {
            saves.extend(on_screen.map(|battery| (KeptSave::OfMatch, battery)));
        } else {
            let of_last_match = self.context.last_match.as_ref().map(|last_match| last_match.save.battery());
            saves.extend(of_last_match.map(|battery| (KeptSave::OfMatch, battery)));
            saves.extend(on_screen.map(|battery| (KeptSave::OfGameOnScreen, battery)));
        }
        saves.retain(|(_, battery)| !battery.is_empty());
        saves
    }

    pub(super) fn keep_others_saves(&mut self) {
        let saves = Vec::from_iter(self.others_saves().into_iter().map(|(which, battery)| (which, battery.to_vec())));
        for (which, battery) in saves {
            self.context.keep_save(which, battery);
        }
    }
}
