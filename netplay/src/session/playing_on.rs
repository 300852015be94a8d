//! Going on without those who are missing. `reunions.rs` has the way back to them.

use web_time::Instant;

use super::{HoldReason, Role, Session, host::Host};
use crate::Peer;

impl Session {
    /// Whether this player has waited long enough to [`Self::play_on`].
    pub fn may_play_on(&self, now: Instant) -> bool {
        let match_state = &self.match_state;
        match &self.role {
            Role::Host(_) => Host::overdue_guests(match_state, now).next().is_some(),
            Role::Guest(_) if self.is_stranded() && match_state.is_paused_too_long(match_state.host, now) => true,
            Role::Guest(guest) if guest.may_leave_paused_host(match_state, now) => true,
            Role::Guest(_) | Role::Spectator(_) => {
                (match_state.has_other_players() || self.is_stranded())
                    && matches!(match_state.absence_of(match_state.host, now), Some(HoldReason::Lost(_)))
            }
        }
    }

    /// Whom [`Self::play_on`] would leave behind.
    pub fn would_play_on_without(&self, now: Instant) -> Vec<Peer> {
        match &self.role {
            Role::Host(_) => Host::overdue_guests(&self.match_state, now).collect(),
            Role::Guest(_) | Role::Spectator(_) => {
                Vec::from_iter(self.may_play_on(now).then_some(self.match_state.host))
            }
        }
    }

    /// Stops waiting. A host's game goes on with the absent pads at rest, and a guest's goes on alone. The guest
    /// keeps that game until it chooses to [`Self::take_seat`], or the host goes on from it.
    ///
    /// The guests of a host who is only paused go on together, under another host.
    pub fn play_on(&mut self, now: Instant) {
        if !self.may_play_on(now) {
            return;
        }
        match &mut self.role {
            Role::Host(host) => host.play_on(&mut self.match_state, now),
            // It has no one to hold an election with.
            Role::Guest(guest) if guest.stage.apart().is_some() => guest.play_on(&mut self.match_state),
            Role::Guest(guest) if self.match_state.is_paused_too_long(self.match_state.host, now) => {
                guest.leave_paused_host(&mut self.match_state, now);
            }
            Role::Guest(guest) => guest.play_on(&mut self.match_state),
            Role::Spectator(_) => {}
        }
    }

    /// Whether this is a guest whose game goes on without its host.
    pub fn is_playing_on(&self) -> bool {
        matches!(&self.role, Role::Guest(guest) if guest.stage.apart().is_some_and(|apart| apart.plays_on))
    }
}
