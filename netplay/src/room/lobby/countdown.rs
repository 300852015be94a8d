//! Who is ready, and the countdown to a start from power-on.

use std::time::Duration;

use web_time::Instant;

use super::state::Lobby;
use crate::wire::PlayerStatus;

pub(super) const COUNTDOWN: Duration = Duration::from_secs(3);

impl Lobby {
    /// Whether the player with that status is ready for the next start.
    pub fn is_ready(&self, status: &PlayerStatus) -> bool {
        status.ready_after == Some(self.roster.starts)
    }

    /// The same for this player.
    pub fn is_ready_here(&self) -> bool {
        self.is_ready(&self.status)
    }

    /// There are two members or more who have the game, and each is ready.
    pub fn all_are_ready(&self) -> bool {
        let mut players = self.roster.members.iter().filter(|member| self.has_rooms_game(member.peer) != Some(false));
        players.clone().count() > 1 && players.all(|member| self.is_ready(&member.status))
    }

    /// Makes this player ready, or no longer.
    pub fn toggle_ready(&mut self) {
        self.status.ready_after = (!self.is_ready_here()).then_some(self.roster.starts);
        self.set_status(self.me, self.status.clone());
    }

    /// For a host: counts down to starting everyone from power-on.
    pub fn start_countdown(&mut self, now: Instant) {
        self.starts_at.get_or_insert(now + COUNTDOWN);
    }

    /// Stops that.
    pub fn cancel_countdown(&mut self) {
        self.starts_at = None;
        self.roster.countdown = None;
    }

    /// Call this on every frame of a match. Returns whether this player hosts, and the countdown has just run out.
    pub fn count_down(&mut self, now: Instant, all_are_here: bool) -> bool {
        if !self.is_hosting() {
            // The host may have paused or gone, and the room screen stays shut during a countdown.
            if self.starts_at.is_some_and(|at| at <= now) {
                self.cancel_countdown();
            }
            return false;
        }
        if !(all_are_here && self.all_are_ready()) {
            self.starts_at = None;
        }
        let has_run_out = self.starts_at.take_if(|at| *at <= now).is_some();
        let seconds_left = self.starts_at.map(|at| (at - now).as_secs_f32().ceil() as u8);
        self.must_send |= has_run_out || self.roster.countdown != seconds_left;
        self.roster.countdown = seconds_left;
        self.roster.starts += u32::from(has_run_out);
        has_run_out
    }
}
