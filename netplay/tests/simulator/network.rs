//! What happens to a packet.

use std::time::Duration;

use rand::{RngExt, rngs::StdRng};

pub(crate) const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

pub(crate) const fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub(crate) round_trip: Duration,
    /// Each way, plus or minus. It reorders packets.
    pub(crate) jitter: Duration,
    pub(crate) loss: f64,
    pub(crate) duplicates: f64,
    /// A blackout of this length, this often.
    pub(crate) bursts: Option<(Duration, Duration)>,
    /// How fast the reliable stream is, or `None` if a message takes no longer than a packet.
    pub(crate) stream_bytes_per_second: Option<u32>,
}

impl Link {
    pub(crate) const GATE: Self = Self {
        round_trip: ms(80),
        jitter: ms(10),
        loss: 0.005,
        duplicates: 0.0,
        bursts: None,
        stream_bytes_per_second: None,
    };

    /// How long a packet sent now takes, if it arrives.
    pub(crate) fn trip(&self, now: Duration, dice: &mut StdRng) -> Option<Duration> {
        let in_burst =
            self.bursts.is_some_and(|(length, every)| now.as_micros() % every.as_micros() < length.as_micros());
        let trip =
            (self.round_trip / 2 + self.jitter.mul_f64(dice.random_range(0.0..=2.0))).saturating_sub(self.jitter);
        (!in_burst && !dice.random_bool(self.loss)).then_some(trip)
    }
}

/// A token bucket, like those with which the transport tells a flood.
pub(crate) struct RateLimit {
    per_second: f64,
    burst: f64,
    tokens: f64,
    refilled_at: Duration,
}

impl RateLimit {
    pub(crate) fn new(per_second: u32, burst: u32) -> Self {
        Self { per_second: per_second.into(), burst: burst.into(), tokens: burst.into(), refilled_at: Duration::ZERO }
    }

    pub(crate) fn allows(&mut self, now: Duration, cost: usize) -> bool {
        let earned = (now - self.refilled_at).as_secs_f64() * self.per_second;
        self.refilled_at = now;
        self.tokens = self.burst.min(self.tokens + earned) - cost as f64;
        self.tokens >= 0.0
    }
}
