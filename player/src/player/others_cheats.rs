//! Cheats that another player has put into the game on screen. The frontend knows nothing of them, so it would award
//! achievements as for an honest game.

use contra_machine::Machine;
use contra_netplay::{room::Role, session::Step};

use super::state::Player;
use crate::{mode::GameOnScreen, notice::Notice};

impl<M: Machine> Player<M> {
    /// Whether what happens in the game on screen is this player's own achievement. It isn't if they only watch, or while
    /// another player's cheats are in force.
    pub fn earns_achievements(&self) -> bool {
        let on_screen = self.game_on_screen();
        let in_force = self.machine().cheats();
        if on_screen == GameOnScreen::Match(Role::Guest) {
            return in_force.is_empty();
        }
        // A guest who becomes the host, or plays on, takes the last host's cheats along.
        let own = self.cheats.as_deref().unwrap_or_default();
        let is_inherited = |cheat| self.hosts_cheats.contains(cheat) && !own.contains(cheat);
        !on_screen.is_only_watched() && !in_force.iter().any(is_inherited)
    }

    /// Tells a guest or spectator when the match begins or ceases to have cheats. Call this after each frame.
    pub(super) fn follow_hosts_cheats(&mut self) {
        if !matches!(self.game_on_screen(), GameOnScreen::Match(Role::Guest | Role::Spectator)) {
            self.knows_of_hosts_cheats = false;
            return;
        }
        let in_force = self.context.runner.machine().cheats();
        let has_cheats = !in_force.is_empty();
        if has_cheats && self.hosts_cheats != in_force {
            self.hosts_cheats = in_force.to_vec();
        }
        // On a held frame the machine may be partway through a rollback, at a frame from before the last change.
        let has_advanced = self.current_match().is_some_and(|view| matches!(view.last_step, Step::Advanced { .. }));
        if has_advanced && has_cheats != self.knows_of_hosts_cheats {
            self.knows_of_hosts_cheats = has_cheats;
            self.context.notify(if has_cheats { Notice::MatchHasCheats } else { Notice::MatchHasNoMoreCheats });
        }
    }
}
