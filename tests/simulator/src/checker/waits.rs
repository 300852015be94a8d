//! No one is made to wait much over 10 s for a player who pauses, whether at a stretch, in bursts or by crawling.

use std::time::Duration;

use contra_netplay::{
    Peer,
    room::Role,
    session::{HoldReason, Step},
};
use contra_player::{MatchView, Player};
use web_time::Instant;

use crate::{
    clock::secs,
    toy::{PERIOD, Toy},
    world::World,
};

const LONGEST_WAIT: Duration = secs(11);
/// A frame of play makes up for this many frames of waiting.
const WORTH_OF_PLAY: u32 = 4;

/// Times one computer's waits by its frames, and not by the session's account of the pause.
#[derive(Default)]
pub(crate) struct WaitChecker {
    awaited: Peer,
    /// For that player, since the last offer to play on.
    waited: Duration,
    longest: Duration,
}

impl WaitChecker {
    pub(crate) fn check_frame(&mut self, player: &Player<Toy>, now: Instant) {
        let Some(MatchView { session, last_step, .. }) = player.current_match() else {
            self.waited = Duration::ZERO;
            return;
        };
        let awaited = session.awaited();
        // Whether to wait for a guest is the host's choice. A guest who crawls itself has none.
        let is_own_choice = match player.role() {
            Some(Role::Host) => true,
            Some(Role::Guest) => awaited == session.host_peer() && !session.is_crawling(),
            Some(Role::Spectator) | None => false,
        };
        if session.may_play_on(now) {
            self.waited = Duration::ZERO;
        } else if matches!(last_step, Step::Held(HoldReason::Paused(_))) && is_own_choice {
            self.waited = if awaited == self.awaited { self.waited + PERIOD } else { PERIOD };
            self.awaited = awaited;
        } else {
            self.waited = self.waited.saturating_sub(WORTH_OF_PLAY * PERIOD);
        }
        self.longest = self.longest.max(self.waited);
    }
}

impl World {
    pub(super) fn check_waits(&self) -> Result<(), String> {
        for computer in &self.computers {
            let longest = computer.wait_checker.longest;
            if longest > LONGEST_WAIT {
                return Err(format!("{} waited {longest:?} for a paused player, and could not play on", computer.name));
            }
        }
        Ok(())
    }
}
