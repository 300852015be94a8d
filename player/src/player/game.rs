//! What an edge can do to the game on screen besides playing it: the battery save, reset, states and cheats.

use contra_machine::{Machine, SaveOwner, StateError};
use contra_netplay::room::Role;

use super::state::Player;
use crate::{
    mode::GameOnScreen,
    notice::{GameChange, Notice},
};

impl<M: Machine> Player<M> {
    /// The player's own battery save. Nothing from another player's save, and no frame that a rollback could still undo,
    /// is ever stored in it.
    pub fn save(&self) -> &[u8] {
        self.context.own_game.save()
    }

    /// Overwrites as much of it as `save` covers, with what the edge had stored.
    pub fn set_save(&mut self, save: &[u8]) {
        self.context.own_game.replace_save(save);
        // A hosted match can change only through a command, so there the save waits for the next load or start.
        if self.game_on_screen() != GameOnScreen::Match(Role::Host) {
            self.context.own_game.put_save_in_machine(&mut self.context.runner);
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
            context.own_game.power_cycle(&mut context.runner);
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

    /// Presses the reset button. A game on another player's save starts again on this player's.
    pub fn reset(&mut self) {
        if !self.may_change_game(GameChange::Reset) {
            return;
        }
        self.apply_machine_settings();
        match self.mode.hosted_match() {
            Some(current) => current.reset(&mut self.context),
            None => self.context.own_game.reset(&mut self.context.runner),
        }
    }

    /// The cheats in the player's own game, whatever is on screen.
    pub fn own_cheats(&self) -> &[M::Cheat] {
        self.context.runner.own_cheats()
    }

    /// Replaces the cheats in a match that this player hosts, or else in their own game.
    pub fn set_cheats(&mut self, cheats: Vec<M::Cheat>) {
        match self.mode.hosted_match() {
            Some(current) => current.set_cheats(&mut self.context, cheats.clone()),
            None => self.context.runner.with_own_game(|machine| machine.set_cheats(&cheats)),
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
        self.set_cheats(self.cheats.clone().unwrap_or_default());
        self.context.notify(Notice::UnlistedCheatsAreOff);
    }

    /// Whose save the game on screen is played on.
    fn save_owner_on_screen(&self) -> SaveOwner {
        match self.mode.match_on_screen() {
            Some(current) => current.save_owner(),
            None if self.game_on_screen() == GameOnScreen::Replay => SaveOwner::AnotherPlayer,
            None => self.context.own_game.save_owner(),
        }
    }

    /// Writes a state of the game on screen, padded to fill `file`. In a match, it is the last confirmed one.
    pub fn save_state(&mut self, file: &mut [u8]) -> bool {
        self.apply_machine_settings();
        let (machine, owner) = (self.machine(), self.save_owner_on_screen());
        let written = match self.mode.match_on_screen() {
            Some(current) => machine.write_state(current.confirmed_state(), owner, file),
            None => machine.write_state(&machine.save_state(), owner, file),
        };
        written.map_err(|why| self.context.notify(Notice::CantSaveState(why))).is_ok()
    }

    /// Goes on from a state; a host's goes to everyone. A state that is `trusted` is not tried out first, which is for those
    /// that the edge itself saves and loads sixty times a second.
    pub fn load_state(&mut self, file: &[u8], trusted: bool) -> bool {
        if !self.may_change_game(GameChange::LoadState) {
            return false;
        }
        self.apply_machine_settings();
        let (state, owner) = match self.read_state(file, trusted) {
            Ok(read) => read,
            Err(why) => {
                self.context.notify(Notice::CantLoadState(why));
                return false;
            }
        };
        if self.mode.hosted_match().is_some_and(|current| !current.may_load(&mut self.context, &state)) {
            return false;
        }
        let cheats = M::cheats_in(&state);
        if self.cheats.is_none() && !cheats.is_empty() && cheats != self.machine().cheats() {
            self.context.notify(Notice::StateBringsCheats(cheats.len()));
        }
        let leaves_own_save = owner == SaveOwner::AnotherPlayer && self.save_owner_on_screen() == SaveOwner::ThisPlayer;
        if leaves_own_save && !self.save().is_empty() {
            self.context.notify(Notice::StateIsAnotherPlayers);
        }
        match self.mode.hosted_match() {
            Some(current) => current.load(&mut self.context, state, owner),
            None => self.context.own_game.load(&mut self.context.runner, &state, owner),
        }
        if trusted {
            self.repeat_recent_choice();
        }
        true
    }

    /// With the settings and cheats that are in force, so that loading it changes neither.
    fn read_state(&mut self, file: &[u8], trusted: bool) -> Result<(M::State, SaveOwner), StateError> {
        let is_in_match = self.mode.match_on_screen().is_some();
        let machine = self.context.runner.machine_mut();
        let (mut state, owner) = machine.read_state(file)?;
        if !trusted {
            machine.try_out(&state)?;
        }
        // A match may not have played the frame of the cheats' last change yet.
        let cheats = self.cheats.as_deref().map(|listed| if is_in_match { listed } else { machine.cheats() });
        machine.copy_settings_to(&mut state, cheats);
        Ok((state, owner))
    }
}
