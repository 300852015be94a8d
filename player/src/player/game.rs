//! What an edge can do to the game on screen besides playing it: the battery save, reset and cheats.

use contra_machine::Machine;
use contra_netplay::room::Role;

use super::state::Player;
use crate::{
    mode::GameOnScreen,
    notice::{GameChange, Notice},
    own_game::Borrowing,
};

impl<M: Machine> Player<M> {
    /// The player's own battery save. Nothing from another player's save, and no frame that a rollback could still undo,
    /// is ever stored in it.
    ///
    /// This, the states and the cheats are always those of the game that the edge has loaded, even while that waits for a
    /// picked one.
    pub fn save(&self) -> &[u8] {
        self.waiting_game
            .as_ref()
            .filter(|_| self.context.is_game_picked)
            .map_or(&self.context.own_game, |waiting| &waiting.own_game)
            .save()
    }

    /// Overwrites as much of it as `save` covers, with what the edge had stored.
    pub fn set_save(&mut self, save: &[u8]) {
        self.with_loaded_game(|player| player.replace_own_save(save));
    }

    fn replace_own_save(&mut self, save: &[u8]) {
        self.context.own_game.replace_save(save);
        // A hosted match can change only through a command, so there the save waits for the next load.
        let is_waiting = self.context.own_game.is_waiting(&self.context.runner);
        if is_waiting || self.game_on_screen() != GameOnScreen::Match(Role::Host) {
            self.context.own_game.put_save_in_game(&mut self.context.runner);
        }
    }

    /// Brings the player's own game in line with the console's settings. A match keeps those that it began with.
    pub(super) fn apply_machine_settings(&mut self) {
        if self.game_on_screen() != GameOnScreen::Own {
            return;
        }
        let context = &mut self.context;
        context.runner.return_to_own_game();
        let players = match self.mode.room() {
            Some(room) => room.players_to_plug_in(context),
            // The room for that game opens on the next frame.
            None if context.own_game.has_taken_over() => None,
            None => Some(context.settings.players),
        };
        if context.runner.machine_mut().apply_settings(players) {
            context.power_cycle();
        }
    }

    /// Whether the player may make that change to the game on screen. If not, they are told why.
    pub fn may_change_game(&mut self, change: GameChange) -> bool {
        let on_screen = self.game_on_screen();
        if on_screen == GameOnScreen::Replay {
            self.context.notify(Notice::NotInReplay(change));
        } else if !on_screen.may_be_changed() {
            self.context.notify(Notice::OnlyHostMay(change));
        }
        on_screen.may_be_changed()
    }

    /// Presses the reset button. A match keeps its save, but a game from another player's state gives way to this
    /// player's own.
    pub fn reset(&mut self) {
        if !self.may_change_game(GameChange::Reset) {
            return;
        }
        self.apply_machine_settings();
        match self.mode.hosted_match() {
            Some(current) => current.reset(&mut self.context),
            None if self.context.own_game.borrowing() == Some(Borrowing::Loaded) => self.context.restart_own_game(),
            None => self.context.runner.machine_mut().reset(),
        }
    }

    /// The cheats in the player's own game, whatever is on screen.
    pub fn own_cheats(&self) -> &[M::Cheat] {
        self.waiting_game.as_ref().map_or(&self.context.runner, |waiting| &waiting.runner).own_cheats()
    }

    /// Replaces the cheats in a match that this player hosts, or else in their own game.
    pub fn set_cheats(&mut self, cheats: Vec<M::Cheat>) {
        self.with_loaded_game(|player| player.replace_cheats(cheats));
    }

    fn replace_cheats(&mut self, cheats: Vec<M::Cheat>) {
        match self.mode.hosted_match() {
            Some(current) => current.set_cheats(&mut self.context, cheats.clone()),
            None => {
                if let Some(save) = self.context.borrowed_save.as_mut().filter(|_| !cheats.is_empty()) {
                    save.note_alteration();
                }
                self.context.runner.with_own_game(|machine| machine.set_cheats(&cheats));
            }
        }
        self.cheats = Some(cheats);
    }

    /// Whether the game on screen has cheats that came with a state or another player's match, and that this player may
    /// switch off. The edge's list doesn't show them.
    pub(super) fn has_unlisted_cheats(&self) -> bool {
        let listed = self.cheats.as_deref().unwrap_or_default();
        self.game_on_screen().may_be_changed() && self.machine().cheats().iter().any(|cheat| !listed.contains(cheat))
    }

    pub(super) fn switch_unlisted_cheats_off(&mut self) {
        self.replace_cheats(self.cheats.clone().unwrap_or_default());
        self.context.notify(Notice::UnlistedCheatsAreOff);
    }
}
