//! The pings on one link: when to send them, what their pongs measure, and which of the peer's are still to be
//! answered.

use std::time::Duration;

use arrayvec::ArrayVec;
use web_time::Instant;

use crate::{Seats, session::MEASURING};

/// A link that has had no input to send for this long is idle, and nothing waits to share a packet with input.
pub(super) const IDLE_AFTER: Duration = Duration::from_millis(40);
/// After this long with no pong, a link is silent and a new one is raced against it. A 300 ms blackout stays just
/// under.
const SILENT_AFTER: Duration = Duration::from_millis(550);
/// A link's first pings go with every frame, while the input delay is being chosen.
const MEASURING_PING_INTERVAL: Duration = Duration::from_millis(12);
/// They slow down while this many are on their way. They are then filling a thin link's queue, which would drop a part of
/// the join.
const MAX_MEASURING_PINGS_ON_THEIR_WAY: u16 = 24;
const PING_INTERVAL: Duration = Duration::from_millis(95);
/// A spectator's link is pinged this many times more slowly, and may go this many times as long without a pong.
const SPECTATOR_SLOWDOWN: u32 = 5;
/// A ping counts as missed only once a pong has come for one that is more than this many later.
const MAX_REORDERING: i16 = 4;
/// A gap of more pings than this is an outage, and doesn't count as loss.
const MAX_LOSS_GAP: i16 = 12;
const PINGS_KEPT: usize = 128;

/// The numbers of the peer's pings that have yet to be answered, and when each came.
pub(super) type UnansweredPings = ArrayVec<(u16, Instant), 4>;

/// What one pong has shown.
pub(super) struct Measurement {
    pub(super) round_trip: Duration,
    /// How many earlier pings are now known to have been lost.
    pub(super) missed: u16,
}

pub(super) struct PingTracker {
    is_spectator_link: bool,
    pub(super) link_began: Instant,
    pub(super) last_input_sent: Option<Instant>,
    /// The number and time of each recent ping that has had no pong, at the index that its number gives.
    awaiting_pong: [Option<(u16, Instant)>; PINGS_KEPT],
    last_number: u16,
    /// Every ping up to this one has been answered or counted as missed.
    counted_up_to: u16,
    next_ping: Instant,
    /// Whether the last ping said that this computer is paused.
    said_paused: bool,
    first_pong: Option<Instant>,
    /// Until there has been a pong, it is when the link began.
    last_pong: Instant,
    pub(super) unanswered: UnansweredPings,
    /// Since when the peer's pings have said that it is paused.
    pub(super) peer_paused_since: Option<Instant>,
    /// The seats to which the peer's pings say that it has a working link.
    pub(super) peer_reaches: Seats,
}

impl PingTracker {
    pub(super) fn new(is_spectator_link: bool, now: Instant) -> Self {
        Self {
            is_spectator_link,
            link_began: now,
            last_input_sent: None,
            awaiting_pong: [None; PINGS_KEPT],
            last_number: 0,
            counted_up_to: 0,
            next_ping: now,
            said_paused: false,
            first_pong: None,
            last_pong: now,
            unanswered: ArrayVec::new(),
            peer_paused_since: None,
            peer_reaches: Seats::NONE,
        }
    }

    pub(super) fn is_idle(&self, now: Instant) -> bool {
        self.last_input_sent.is_none_or(|last| now - last >= IDLE_AFTER)
    }

    /// The time since the last pong. A pong needs both directions, so both ends notice a one-way cut.
    pub(super) fn silence(&self) -> Duration {
        self.last_pong.elapsed()
    }

    pub(super) fn is_silent(&self) -> bool {
        self.silence() >= if self.is_spectator_link { SILENT_AFTER * SPECTATOR_SLOWDOWN } else { SILENT_AFTER }
    }

    /// The number of a ping to send now, if one is due. One is due at once when this computer pauses or resumes.
    pub(super) fn start_ping(&mut self, now: Instant, paused: bool) -> Option<u16> {
        if paused == self.said_paused && now < self.next_ping {
            return None;
        }
        let on_their_way = self.last_number.wrapping_sub(self.counted_up_to);
        let interval = if self.is_spectator_link {
            PING_INTERVAL * SPECTATOR_SLOWDOWN
        } else if now - self.link_began < MEASURING && on_their_way < MAX_MEASURING_PINGS_ON_THEIR_WAY {
            MEASURING_PING_INTERVAL
        } else {
            PING_INTERVAL
        };
        self.said_paused = paused;
        self.next_ping = now + interval;
        self.last_number = self.last_number.wrapping_add(1);
        self.awaiting_pong[usize::from(self.last_number) % PINGS_KEPT] = Some((self.last_number, now));
        Some(self.last_number)
    }

    /// Returns whether the pongs must be sent now, and not wait to share a packet with input or with a ping. If
    /// so, `unanswered` must be emptied.
    pub(super) fn handle_ping(&mut self, at: Instant, number: u16, paused: bool, reaches: Seats) -> bool {
        self.peer_paused_since = if paused { self.peer_paused_since.or(Some(at)) } else { None };
        self.peer_reaches = reaches;
        self.unanswered.push((number, at));
        self.unanswered.is_full() || self.is_spectator_link
    }

    /// `held` is how long the peer kept the pong back, to share a packet with input.
    pub(super) fn handle_pong(&mut self, at: Instant, number: u16, held: Duration) -> Option<Measurement> {
        let (_, sent_at) = self.awaiting_pong[usize::from(number) % PINGS_KEPT].take_if(|(sent, _)| *sent == number)?;
        let missed = self.count_missed(number);
        self.last_pong = at;
        // A ping from before the first pong may have waited for the peer to finish the handshake, so it measures
        // nothing.
        if sent_at < *self.first_pong.get_or_insert(at) {
            return None;
        }
        Some(Measurement { round_trip: (at - sent_at).saturating_sub(held), missed })
    }

    fn count_missed(&mut self, answered: u16) -> u16 {
        if answered.wrapping_sub(self.counted_up_to) as i16 > MAX_LOSS_GAP {
            self.counted_up_to = answered;
        }
        let mut missed = 0;
        while answered.wrapping_sub(self.counted_up_to) as i16 > MAX_REORDERING {
            self.counted_up_to = self.counted_up_to.wrapping_add(1);
            let ping = self.awaiting_pong[usize::from(self.counted_up_to) % PINGS_KEPT];
            if ping.is_some_and(|(number, _)| number == self.counted_up_to) {
                missed += 1;
            }
        }
        missed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In a link's first two seconds, if each pong takes that many milliseconds.
    fn pings_sent(round_trip: u64) -> usize {
        let began = Instant::now();
        let (mut tracker, mut sent) = (PingTracker::new(false, began), Vec::new());
        for ms in 0..2000 {
            let now = began + Duration::from_millis(ms);
            sent.extend(tracker.start_ping(now, false).map(|number| (ms, number)));
            for &(_, number) in sent.iter().filter(|(sent_at, _)| sent_at + round_trip == ms) {
                tracker.handle_pong(now, number, Duration::ZERO);
            }
        }
        sent.len()
    }

    #[test]
    fn the_first_pings_are_fast_unless_they_pile_up() {
        assert_eq!([20, 200].map(pings_sent), [167; 2]);
        assert!(pings_sent(1500) < 50, "{}", pings_sent(1500));
    }
}
