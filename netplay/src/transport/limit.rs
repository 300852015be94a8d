//! A token bucket.

use std::time::Instant;

pub(super) struct RateLimit {
    per_second: f64,
    burst: f64,
    tokens: f64,
    refilled: Instant,
}

impl RateLimit {
    pub(super) fn new(per_second: u32, burst: u32) -> Self {
        Self { per_second: per_second.into(), burst: burst.into(), tokens: burst.into(), refilled: Instant::now() }
    }

    fn earned(&mut self, now: Instant) -> f64 {
        now.saturating_duration_since(std::mem::replace(&mut self.refilled, now)).as_secs_f64() * self.per_second
    }

    /// The reader has been busy since it last asked, so all that was sent meanwhile will come at once.
    pub(super) fn save_up(&mut self, now: Instant) {
        self.tokens += self.earned(now);
    }

    pub(super) fn allows(&mut self, now: Instant, cost: usize) -> bool {
        self.tokens = self.burst.min(self.tokens + self.earned(now)).max(self.tokens);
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
                limit.save_up(later);
            }
            (0..1000).filter(|_| limit.allows(later, 1)).count()
        };
        assert_eq!([true, false].map(allowed_after_a_minute), [20, 620]);
    }
}
