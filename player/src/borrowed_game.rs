//! The game that a player has on screen when they are alone: their own, or a borrowed one with its save.

use contra_machine::{Machine, PowerOn};

use crate::{
    context::{Context, LastMatch},
    match_save::MatchSave,
    own_game::Borrowing,
    room_target::RoomTarget,
};

impl<M: Machine> Context<M> {
    /// Call this after each frame that the player has played alone.
    pub(crate) fn store_what_game_has_saved(&mut self) {
        let Some(mut save) = self.borrowed_save.take() else {
            if self.own_game.borrowing().is_none() {
                self.own_game.store_save(self.runner.machine().battery());
            }
            return;
        };
        save.follow(self.now(), self.runner.machine().battery());
        if save.store_if_owner(self) {
            self.own_game.put_save_in_game(&mut self.runner);
        }
        save.keep_for_owner(self);
        self.borrowed_save = Some(save);
    }

    /// Goes on alone from a state that is on that save, with the player's own game set aside.
    pub(crate) fn borrow_game(&mut self, state: &M::State, mut save: MatchSave, borrowing: Borrowing) {
        self.close_borrowed_save();
        save.continues_own_game = false;
        save.set_stored_elsewhere(false);
        self.own_game.borrow(&mut self.runner, state, borrowing);
        self.borrowed_save = Some(save);
    }

    /// Goes on from a state as the player's own game. Its battery RAM replaces their save.
    pub(crate) fn load_own_game(&mut self, state: &M::State) {
        self.close_borrowed_save();
        self.own_game.load(&mut self.runner, state);
    }

    /// Starts the player's own game again, from their own save.
    pub(crate) fn restart_own_game(&mut self) {
        self.close_borrowed_save();
        self.own_game.power_cycle(&mut self.runner);
    }

    /// Makes `save` the player's own, and starts their own game again from it.
    pub(crate) fn restart_from_save(&mut self, save: &[u8]) {
        self.close_borrowed_save();
        self.own_game.store_save(save);
        self.restart_own_game();
    }

    /// Switches the console off and on. A game that has been taken over keeps its save, as a cartridge would.
    pub(crate) fn power_cycle(&mut self) {
        match self.borrowed_save.as_ref().filter(|_| self.own_game.has_taken_over()) {
            Some(save) => self.runner.machine_mut().power_cycle(PowerOn::PlayersSettings, save.battery()),
            None => self.restart_own_game(),
        }
    }

    /// Goes back to the player's own game from one that they have taken over, which becomes their last match.
    pub(crate) fn end_takeover(&mut self, room: Option<RoomTarget>) {
        let Some(mut save) = self.borrowed_save.take_if(|_| self.own_game.has_taken_over()) else { return };
        save.close(self);
        self.last_match = self.own_game.end_borrowing(&mut self.runner).map(|state| LastMatch { state, save, room });
    }

    /// The borrowed game, if there is one, is about to be given up.
    pub(crate) fn close_borrowed_save(&mut self) {
        if let Some(mut save) = self.borrowed_save.take() {
            save.close(self);
        }
    }
}
