//! When the host changes the delay: up at once, and down only while the game is out of play.

use std::time::Duration;

use web_time::Instant;

use super::{delay, match_state::MatchState};
use crate::wire::{Change, Sync};

const REVIEW_EVERY: Duration = Duration::from_millis(250);
/// The delay is raised by the pings of this much of the past.
const RECENT: Duration = Duration::from_secs(5);
/// A lower delay must have been enough for this long.
const HISTORY: Duration = Duration::from_secs(60);
/// Every pad at rest for this many frames is taken for a break in play.
const REST: u32 = 120;

pub(super) struct DelayTuning {
    last_review: Instant,
    last_raised: Instant,
}

impl DelayTuning {
    pub(super) fn new(now: Instant) -> Self {
        Self { last_review: now, last_raised: now }
    }

    /// A player's input has been late too often with a delay of `at_delay`.
    pub(super) fn after_late_input(
        &mut self,
        match_state: &mut MatchState,
        now: Instant,
        at_delay: u8,
    ) -> Option<Change> {
        let announced = match_state.agreed_delay.announced();
        // Several players tend to report the same trouble. A report about a lower delay has been acted on already.
        if at_delay < announced || !match_state.has_other_players() || fixed_for_all(match_state).is_some() {
            return None;
        }
        self.last_raised = now;
        let raised = delay::allowed(
            match_state.suited_delay(RECENT, now).unwrap_or(0).max(announced + 1),
            match_state.config.sync,
        );
        (raised > announced).then_some(Change::SetDelay(raised))
    }

    /// The change of delay, if any, that the host's option or the pings call for.
    pub(super) fn review(&mut self, match_state: &mut MatchState, now: Instant) -> Option<Change> {
        let announced = match_state.agreed_delay.announced();
        if let Some(fixed) = fixed_for_all(match_state) {
            return (fixed != announced).then_some(Change::SetDelay(fixed));
        }
        if now - self.last_review < REVIEW_EVERY
            || match_state.agreed_delay.is_changing()
            || match_state.most_missed_player(now).is_some()
        {
            return None;
        }
        self.last_review = now;
        let recent = match_state.suited_delay(RECENT, now)?;
        // Rollback hides a slower link instead of holding for it, so only the pings can show one.
        if match_state.config.sync == Sync::Rollback && recent > announced {
            self.last_raised = now;
            return Some(Change::SetDelay(recent));
        }
        let at_boundary =
            match_state.timeline.blank || match_state.timeline.confirmed - match_state.timeline.at_rest_since >= REST;
        if !at_boundary || now.saturating_duration_since(self.last_raised) < HISTORY {
            return None;
        }
        let supported = match_state.suited_delay(HISTORY, now)?.max(recent);
        (supported < announced).then_some(Change::TryDelay(supported))
    }
}

/// In lockstep, a delay that the host has fixed applies to every player.
pub(super) fn fixed_for_all(match_state: &MatchState) -> Option<u8> {
    match_state
        .config
        .delay
        .filter(|_| match_state.config.sync == Sync::Lockstep)
        .map(|fixed| delay::allowed(fixed, Sync::Lockstep))
}
