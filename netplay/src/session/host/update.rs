//! What a host does on every frame.

use web_time::Instant;

use super::state::Host;
use crate::session::{Game, match_state::MatchState};

impl Host {
    /// The host's work after each frame.
    pub(in crate::session) fn update(&mut self, match_state: &mut MatchState, now: Instant, game: &impl Game) {
        let seated = self.guests.iter().filter(|guest| match_state.seating.has(guest.peer));
        let known_to_all = seated.map(|guest| guest.decisions).min().unwrap_or(u32::MAX);
        self.unacknowledged.retain(|decision| decision.number > known_to_all);
        for index in 0..self.guests.len() {
            if self.guests[index].wants_seat {
                if !self.guests[index].awaits_standing {
                    self.try_to_welcome(match_state, now, index, game);
                }
            } else if match_state.seating.has(self.guests[index].peer) {
                self.guests[index].compare_hashes(match_state, now, game);
            }
        }
        if match_state.has_other_players()
            && let Some(change) = self.tuning.review(match_state, now)
        {
            self.decide(match_state, now, change);
        }
        self.tell_who_is_away(match_state, now);
        self.spectator_feed.update(match_state, now, game);
    }
}
