//! No confirmed save is lost, and nothing else is ever stored.
//!
//! Whose save a state is played on is not taken from the player. The toy console marks every state that has been on another
//! computer.

use contra_netplay::{Frame, room::Role};
use contra_player::{GameOnScreen, Player};

use crate::{
    toy::{State, Toy, times_saved},
    world::World,
};

/// Follows one computer's stored save through every call to its player.
#[derive(Default)]
pub(crate) struct SaveChecker {
    /// What must be stored now.
    expected: Vec<u8>,
    /// While the player hosts a match, its last confirmed state.
    last_confirmed: Option<State>,
    first_failure: Option<&'static str>,
}

impl SaveChecker {
    /// The player has chosen this save, by loading a game or a state.
    pub(crate) fn accept(&mut self, save: &[u8]) {
        save.clone_into(&mut self.expected);
    }

    pub(crate) fn forget_match(&mut self) {
        self.last_confirmed = None;
    }

    /// The frames from `newly_confirmed` on have been confirmed during this frame of the frontend's.
    pub(crate) fn check_frame(&mut self, player: &Player<Toy>, newly_confirmed: Frame, stored: &[u8]) {
        if player.game_on_screen() == GameOnScreen::Match(Role::Host) {
            let current = player.current_match().unwrap();
            let states =
                newly_confirmed.until(current.session.confirmed() + 1).map(|frame| current.rollback.state(frame));
            if let Some(latest) = states.filter(|state| !state.is_borrowed).last() {
                self.accept(latest.memory.battery());
            }
            self.last_confirmed = Some(*current.rollback.state(current.session.confirmed()));
        }
        self.check_between_frames(player, stored);
    }

    pub(crate) fn check_between_frames(&mut self, player: &Player<Toy>, stored: &[u8]) {
        let failure = match player.game_on_screen() {
            GameOnScreen::Match(Role::Host) => "is not that of the last confirmed frame on their own save",
            GameOnScreen::Match(Role::Guest | Role::Spectator) | GameOnScreen::Replay => "changed in another's game",
            GameOnScreen::Own => {
                self.follow_own_game(player.machine(), stored);
                "is not that of their own game"
            }
        };
        if stored != self.expected {
            self.first_failure.get_or_insert(failure);
        }
    }

    fn follow_own_game(&mut self, toy: &Toy, stored: &[u8]) {
        let state = &toy.state;
        // A host's game goes on from the end of the match, which is a little after its last confirmed frame. A load that was
        // under way is carried out.
        let confirmed = self.last_confirmed.take();
        let has_loaded = confirmed.is_some_and(|confirmed| confirmed.last_read != state.last_read);
        if state.is_borrowed && confirmed.is_some_and(|confirmed| !confirmed.is_borrowed) {
            // That load was of another's state, so what the frames before it saved must have been stored.
            self.accept(toy.last_own_memory.battery());
        }
        let save = if state.is_borrowed { stored } else { state.memory.battery() };
        let is_later = !state.is_borrowed && times_saved(save) > times_saved(&self.expected);
        if is_later || (has_loaded && !state.is_borrowed) {
            self.accept(save);
        } else if save != self.expected {
            self.first_failure.get_or_insert("has lost what was confirmed");
        }
    }
}

impl World {
    /// After every call to a player, the stored save was that of the last confirmed frame that they played on their own
    /// save, as its host or alone. It has gone back only where they loaded a state or started the match again.
    pub fn check_saves(&self) -> Result<(), String> {
        for computer in &self.computers {
            if let Some(failure) = computer.save_checker.first_failure {
                return Err(format!("{}'s save {failure}", computer.name));
            }
        }
        Ok(())
    }
}
