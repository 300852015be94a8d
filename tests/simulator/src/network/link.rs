//! What happens to a packet.

use std::time::Duration;

use rand::{RngExt, rngs::StdRng};

use crate::clock::ms;

/// The quality of the way between any two computers.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// With no jitter.
    pub round_trip: Duration,
    /// Each way, plus or minus. It reorders packets.
    pub jitter: Duration,
    /// The share of packets that are lost.
    pub loss: f64,
    /// The share of datagrams that come twice.
    pub duplicates: f64,
    /// A blackout of this length, this often.
    pub bursts: Option<(Duration, Duration)>,
    /// How fast the reliable stream is, or `None` if a message takes no longer than a packet.
    pub stream_bytes_per_second: Option<u32>,
    /// It goes through a relay.
    pub is_relayed: bool,
}

impl Link {
    /// The link on which a match must feel right. A world starts with it.
    pub const GATE: Self = Self {
        round_trip: ms(80),
        jitter: ms(10),
        loss: 0.005,
        duplicates: 0.0,
        bursts: None,
        stream_bytes_per_second: None,
        is_relayed: false,
    };

    /// How long a packet sent now takes, if it arrives.
    pub(crate) fn trip(&self, now: Duration, dice: &mut StdRng) -> Option<Duration> {
        let in_burst = self.bursts.is_some_and(|(length, every)| {
            now.as_micros() as u64 % (every.as_micros() as u64) < length.as_micros() as u64
        });
        let trip = (self.round_trip / 2
            + Duration::from_micros(dice.random_range(0..=2 * self.jitter.as_micros() as u32).into()))
        .saturating_sub(self.jitter);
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
