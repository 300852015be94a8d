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
}

impl Link {
    pub(crate) const GATE: Self =
        Self { round_trip: ms(80), jitter: ms(10), loss: 0.005, duplicates: 0.0, bursts: None };

    /// How long a packet sent now takes, if it arrives.
    pub(crate) fn trip(&self, now: Duration, dice: &mut StdRng) -> Option<Duration> {
        let in_burst =
            self.bursts.is_some_and(|(length, every)| now.as_micros() % every.as_micros() < length.as_micros());
        let trip =
            (self.round_trip / 2 + self.jitter.mul_f64(dice.random_range(0.0..=2.0))).saturating_sub(self.jitter);
        (!in_burst && !dice.random_bool(self.loss)).then_some(trip)
    }
}
