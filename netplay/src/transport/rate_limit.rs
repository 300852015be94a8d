//! A token bucket.

use web_time::Instant;

pub(super) struct RateLimit {
    per_second: f64,
    burst: f64,
    tokens: f64,
    refilled: Instant,
}

impl RateLimit {
    /// Starts with `burst` tokens, which is also the most that it normally holds.
    pub(super) fn new(per_second: u32, burst: u32) -> Self {
        Self { per_second: per_second.into(), burst: burst.into(), tokens: burst.into(), refilled: Instant::now() }
    }

    /// The tokens earned since the last refill, which is now.
    fn take_earned(&mut self, now: Instant) -> f64 {
        let elapsed = now.saturating_duration_since(self.refilled);
        self.refilled = now;
        elapsed.as_secs_f64() * self.per_second
    }

    /// Refills the bucket even past its burst. For a reader that has been kept from reading since it last asked: all
    /// that was sent meanwhile will come at once, and is no flood.
    pub(super) fn refill_past_burst(&mut self, now: Instant) {
        self.tokens += self.take_earned(now);
    }

    /// Takes `cost` tokens, if the bucket has that many.
    pub(super) fn allows(&mut self, now: Instant, cost: usize) -> bool {
        let refilled = self.burst.min(self.tokens + self.take_earned(now));
        self.tokens = self.tokens.max(refilled);
        let allowed = self.tokens >= cost as f64;
        if allowed {
            self.tokens -= cost as f64;
        }
        allowed
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn what_waited_for_a_paused_reader_is_no_flood() {
        let allowed_after_a_minute = |was_reading: bool| {
            let mut limit = RateLimit::new(10, 20);
            let later = limit.refilled + Duration::from_secs(60);
            if !was_reading {
                limit.refill_past_burst(later);
            }
            (0..1000).filter(|_| limit.allows(later, 1)).count()
        };
        assert_eq!([true, false].map(allowed_after_a_minute), [20, 620]);
    }
}
