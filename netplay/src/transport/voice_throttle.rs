//! Decides whether a link has room for voice beside the input.
//!
//! A thin link queues packets in a router, where nothing can put input first. So voice stops when round trips grow, and
//! tries again after a pause that gets longer each time.

use std::time::Duration;

use web_time::Instant;

/// How many round trips are kept: five seconds of pings.
const HISTORY: usize = 50;
/// Voice stops after this many slow round trips in a row. One or two are chance.
const SLOW_IN_A_ROW: u32 = 3;
/// A slow round trip is at least this much over the median.
const MIN_MARGIN: Duration = Duration::from_millis(15);
/// While voice is being sent, the threshold rises by at most this for each ping. Otherwise a queue that grows slowly
/// would take the threshold up with it.
const MAX_THRESHOLD_RISE: Duration = Duration::from_micros(50);
/// After this long without voice, any queue that it caused is gone.
const QUEUE_DRAINS_IN: Duration = Duration::from_secs(5);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(32);
/// The player is told when the pauses reach this length.
const NOTICEABLE_PAUSE: Duration = Duration::from_secs(4);
/// After this many packets with no pause, which is ten seconds of voice, the next pause is the shortest again.
const PACKETS_TO_RESET_PAUSE: u32 = 1000;

pub(super) struct VoiceThrottle {
    /// The latest is last.
    round_trips: Vec<Duration>,
    /// A longer round trip than this is slow.
    threshold: Duration,
    slow_in_a_row: u32,
    last_sent: Option<Instant>,
    sent_since_pause: u32,
    next_pause: Duration,
    paused_until: Option<Instant>,
}

impl VoiceThrottle {
    pub(super) fn new() -> Self {
        Self {
            round_trips: Vec::with_capacity(HISTORY),
            threshold: Duration::MAX,
            slow_in_a_row: 0,
            last_sent: None,
            sent_since_pause: 0,
            next_pause: FIRST_PAUSE,
            paused_until: None,
        }
    }

    /// Takes a ping's round trip. Returns whether this starts a pause that is long enough to tell the player of.
    pub(super) fn measure(&mut self, now: Instant, round_trip: Duration) -> bool {
        if self.round_trips.len() == HISTORY {
            self.round_trips.remove(0);
        }
        self.round_trips.push(round_trip);
        let mut sorted = self.round_trips.clone();
        sorted.sort_unstable();
        let quartile = |which: usize| sorted[sorted.len() * which / 4];
        let usual_limit = quartile(2) + MIN_MARGIN.max(2 * (quartile(3) - quartile(1)));
        let since_voice = self.last_sent.map_or(QUEUE_DRAINS_IN, |sent| now.saturating_duration_since(sent));
        self.threshold = if since_voice < QUEUE_DRAINS_IN && sorted.len() == HISTORY {
            usual_limit.min(self.threshold.saturating_add(MAX_THRESHOLD_RISE))
        } else {
            usual_limit
        };
        self.slow_in_a_row = if round_trip > self.threshold { self.slow_in_a_row + 1 } else { 0 };
        let voice_may_be_the_cause = self.sent_since_pause > 0 && since_voice <= round_trip + FIRST_PAUSE;
        if self.slow_in_a_row < SLOW_IN_A_ROW || !voice_may_be_the_cause {
            return false;
        }
        let pause = self.next_pause;
        self.paused_until = Some(now + pause);
        self.next_pause = LONGEST_PAUSE.min(4 * pause);
        self.sent_since_pause = 0;
        pause == NOTICEABLE_PAUSE
    }

    /// Whether a voice packet may go now. If so, it counts as sent.
    pub(super) fn admits(&mut self, now: Instant) -> bool {
        if self.paused_until.is_some_and(|until| now < until || self.slow_in_a_row > 0) {
            return false;
        }
        self.paused_until = None;
        self.last_sent = Some(now);
        self.sent_since_pause = self.sent_since_pause.saturating_add(1);
        if self.sent_since_pause >= PACKETS_TO_RESET_PAUSE {
            self.next_pause = FIRST_PAUSE;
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
        let start = Instant::now();
        let mut dice = StdRng::seed_from_u64(1);
        let mut throttle = VoiceThrottle::new();
        let mut queued_bytes = 0.0f64;
        let mut sent = 0;
        let mut delayed = 0;
        for tick in 0..30_000 {
            let now = start + Duration::from_millis(20) * tick;
            let sends = tick > 250 && throttle.admits(now);
            queued_bytes = (queued_bytes + if sends { 66.0 } else { 0.0 } - spare_bytes_a_second / 50.0).max(0.0);
            let queue_ms = queued_bytes / 8.0;
            sent += u32::from(sends);
            delayed += u32::from(queue_ms > 17.0);
            if tick % 5 == 0 {
                let jitter: f64 = dice.random_range(-10.0..10.0) + dice.random_range(-10.0..10.0);
                throttle.measure(now, Duration::from_secs_f64((round_trip_ms(tick) + jitter + queue_ms) / 1000.0));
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
