//! Judges what has happened in a world. Each file checks one promise.

mod agreement;
mod files;
pub mod history;
pub(crate) mod own_games;
mod progress;
pub(crate) mod rules;
pub(crate) mod saves;
pub(crate) mod waits;

use contra_netplay::wire::CloseReason;
use contra_player::{Notice, notice::Ending};

use crate::world::World;

fn is_fault(notice: &&Notice) -> bool {
    matches!(
        notice,
        Notice::DesyncRepaired
            | Notice::SpectatorDesync
            | Notice::BrokeDownInMatch
            | Notice::Ended { ending: Ending::Ours(CloseReason::Violation, _), .. }
    )
}

impl World {
    /// All that must hold at any moment among honest players whose consoles work: they agree on what they have confirmed,
    /// no save, game or rule of a room is lost, their files can be read, no one is made to wait for a paused player, and
    /// no one has been told of a fault.
    pub fn check(&self) -> Result<(), String> {
        self.check_agreement()?;
        self.check_saves()?;
        self.check_own_games()?;
        self.check_rules()?;
        self.check_files()?;
        self.check_waits()?;
        match self.computers.iter().flat_map(|computer| &computer.notices).find(is_fault) {
            Some(fault) => Err(format!("{fault:?}")),
            None => Ok(()),
        }
    }

    /// No room has lost a rule, no presence has leaked an invite, and no spectator has gone untold.
    pub fn check_rules(&self) -> Result<(), String> {
        for computer in &self.computers {
            if let Some(fault) = &computer.rule_checker.first_fault {
                return Err(format!("{}'s {fault}", computer.name));
            }
        }
        Ok(())
    }
}
