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

    pub(super) fn allows(&mut self, now: Instant, cost: usize) -> bool {
        let elapsed = now.saturating_duration_since(std::mem::replace(&mut self.refilled, now));
        self.tokens = self.burst.min(self.tokens + elapsed.as_secs_f64() * self.per_second);
        let allowed = self.tokens >= cost as f64;
        if allowed {
            self.tokens -= cost as f64;
        }
        allowed
    }
}
