//! Who takes part in an election, and how many of them make a majority.
//!
//! A majority keeps two groups that can't reach each other from both going on. So it is counted among the computers
//! that could be playing elsewhere, which a guest who has left or is paused is not.

use std::time::Duration;

use web_time::Instant;

use super::{HoldReason, match_state::MatchState, peer_state::PeerState, timeouts::PASSED_OVER_AFTER};
use crate::Peer;

/// A guest passes no one over until it has itself been running for this long. Two who came back from their pauses at
/// the same moment would otherwise each go on without the other.
const STEADY_TIME: Duration = Duration::from_secs(1);

/// Why there is an election.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HostAbsence {
    Left,
    /// It may have crashed, or may still be playing out of reach.
    Silent,
    /// It has been paused for too long, and a guest has chosen to play on.
    Paused,
}

/// An election as this guest sees it.
pub(super) struct Electorate {
    /// The other guests who have a link to this one and are not paused, and so can vote and count votes.
    pub(super) reachable: Vec<Peer>,
    /// How many guests could vote, whether or not they are within reach. This one is among them.
    pub(super) guests: usize,
    /// The host may be playing, and so counts as one more computer.
    counts_host: bool,
}

impl Electorate {
    pub(super) fn of(match_state: &MatchState, absence: HostAbsence, now: Instant) -> Self {
        let MatchState { seating, host, peer_states, pace, .. } = match_state;
        let others = peer_states.iter().filter(|other| other.peer != *host && seating.has(other.peer));
        let absence_of = |guest: &PeerState| guest.link.presence.absence(now);
        let is_paused = |guest: &PeerState| matches!(absence_of(guest), Some(HoldReason::Paused(time)) if time >= PASSED_OVER_AFTER);
        let is_lost = |guest: &PeerState| matches!(absence_of(guest), Some(HoldReason::Lost(_)));
        // A paused guest who still has a link to a silent host will go on with that host.
        let stays_with_host = |guest: &PeerState| {
            absence == HostAbsence::Silent && !(guest.link.reaches & seating.seats_of(*host)).is_empty()
        };
        let may_pass_over = pace.steady_for(now) >= STEADY_TIME;
        let passed_over =
            others.clone().filter(|guest| may_pass_over && is_paused(guest) && !stays_with_host(guest)).count();
        let gone = others.clone().filter(|guest| guest.is_gone && is_lost(guest)).count();
        Self {
            reachable: others.filter(|guest| !is_paused(guest) && !is_lost(guest)).map(|guest| guest.peer).collect(),
            guests: seating.peers().count() - 1 - passed_over - gone,
            // A paused guest who has lost the host too shows that the fault is not at this end.
            counts_host: absence == HostAbsence::Silent && passed_over == 0,
        }
    }

    /// Whether this many guests are enough to go on.
    pub(super) fn is_majority(&self, supporters: usize) -> bool {
        2 * supporters > self.guests + usize::from(self.counts_host)
    }
}
