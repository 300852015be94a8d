//! Whether a link has room for voice beside the input.
//!
//! The queue of a thin link is in a router, where nothing can put input first. So voice stops when round trips grow, and
//! tries again after a pause that grows each time.

use std::time::{Duration, Instant};

/// Five seconds of pings.
const HISTORY: usize = 50;
/// One or two slow answers are chance.
const SLOW_IN_A_ROW: u32 = 3;
const LEAST_MARGIN: Duration = Duration::from_millis(15);
/// How fast the usual round trip may grow while voice flows, for each ping.
const CREEP: Duration = Duration::from_micros(50);
/// After this long without voice, the round trip is the link's own.
const DRAINED: Duration = Duration::from_secs(5);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(32);
/// A pause this long is worth a word to the player.
const NOTICEABLE: Duration = Duration::from_secs(4);
/// Ten seconds of voice without trouble forgive the earlier pauses.
const FORGIVEN_AFTER: u32 = 500;

pub(super) struct Headroom {
    round_trips: Vec<Duration>,
    ceiling: Duration,
    slow_in_a_row: u32,
    last_sent: Option<Instant>,
    sent_in_a_row: u32,
    pause: Duration,
    paused_until: Option<Instant>,
}

impl Headroom {
    pub(super) fn new() -> Self {
        Self {
            round_trips: Vec::with_capacity(HISTORY),
            ceiling: Duration::MAX,
            slow_in_a_row: 0,
            last_sent: None,
            sent_in_a_row: 0,
            pause: FIRST_PAUSE,
            paused_until: None,
        }
    }

    /// Returns whether voice has now had to give way for long enough to tell the player.
    pub(super) fn measure(&mut self, now: Instant, round_trip: Duration) -> bool {
        if self.round_trips.len() == HISTORY {
            self.round_trips.remove(0);
        }
        self.round_trips.push(round_trip);
        let mut sorted = self.round_trips.clone();
        sorted.sort_unstable();
        let quartile = |which: usize| sorted[sorted.len() * which / 4];
        let usual_limit = quartile(2) + LEAST_MARGIN.max(2 * (quartile(3) - quartile(1)));
        let since_voice = self.last_sent.map_or(DRAINED, |sent| now.saturating_duration_since(sent));
        let has_history = sorted.len() == HISTORY;
        self.ceiling = match since_voice < DRAINED && has_history {
            true => usual_limit.min(self.ceiling.saturating_add(CREEP)),
            false => usual_limit,
        };
        self.slow_in_a_row = if round_trip > self.ceiling { self.slow_in_a_row + 1 } else { 0 };
        if self.slow_in_a_row < SLOW_IN_A_ROW || self.sent_in_a_row == 0 || since_voice > round_trip + FIRST_PAUSE {
            return false;
        }
        let pause = self.pause;
        (self.paused_until, self.pause, self.sent_in_a_row) = (Some(now + pause), LONGEST_PAUSE.min(4 * pause), 0);
        pause == NOTICEABLE
    }

    /// Whether a voice packet may go now. If so, it counts as sent.
    pub(super) fn admits(&mut self, now: Instant) -> bool {
        if self.paused_until.is_some_and(|until| now < until || self.slow_in_a_row > 0) {
            return false;
        }
        (self.paused_until, self.last_sent, self.sent_in_a_row) =
            (None, Some(now), self.sent_in_a_row.saturating_add(1));
        if self.sent_in_a_row >= FORGIVEN_AFTER {
            self.pause = FIRST_PAUSE;
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    /// The share of ten minutes' voice that is sent, and the share of the time with a queue of over a frame.
    fn talk(spare_bytes_a_second: f64, round_trip_ms: impl Fn(u32) -> f64) -> (f64, f64) {
        let (start, mut dice, mut headroom) = (Instant::now(), StdRng::seed_from_u64(1), Headroom::new());
        let (mut queued_bytes, mut sent, mut delayed) = (0.0f64, 0, 0);
        for tick in 0..30_000 {
            let now = start + Duration::from_millis(20) * tick;
            let sends = tick > 250 && headroom.admits(now);
            queued_bytes = (queued_bytes + if sends { 66.0 } else { 0.0 } - spare_bytes_a_second / 50.0).max(0.0);
            let queue_ms = queued_bytes / 8.0;
            (sent, delayed) = (sent + u32::from(sends), delayed + u32::from(queue_ms > 17.0));
            if tick % 5 == 0 {
                let jitter: f64 = dice.random_range(-10.0..10.0) + dice.random_range(-10.0..10.0);
                headroom.measure(now, Duration::from_secs_f64((round_trip_ms(tick) + jitter + queue_ms) / 1000.0));
            }
        }
        (f64::from(sent) / 29_750.0, f64::from(delayed) / 30_000.0)
    }

    #[test]
    fn jitter_and_a_longer_route_hardly_stop_voice() {
        assert!(talk(1e6, |_| 80.0).0 > 0.995);
        assert!(talk(1e6, |tick| if tick < 10_000 { 80.0 } else { 250.0 }).0 > 0.98);
    }

    #[test]
    fn on_a_thin_link_voice_gives_way() {
        for spare in [500.0, 2000.0, 3100.0] {
            let (_, delayed) = talk(spare, |_| 80.0);
            assert!(delayed < 0.1, "{spare}: {delayed}");
        }
    }
}
