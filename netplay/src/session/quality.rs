//! What the pings say about a link.

use std::{collections::VecDeque, time::Duration};

use web_time::Instant;

const MAX_SAMPLES: usize = 1024;
/// A slower answer sat in a queue through an outage, and says nothing about the link.
const MAX_ROUND_TRIP: Duration = Duration::from_millis(1500);
/// A link is called bad only on at least this many pings. Among fewer, as at its start or around a cut, one unlucky
/// ping would be enough.
const PINGS_TO_JUDGE: usize = 25;

struct Sample {
    at: Instant,
    round_trip: Duration,
    missed: u16,
}

/// Statistics of the pings in some span of time.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Summary {
    pub(super) samples: usize,
    missed: usize,
    pub(super) median: Duration,
    pub(super) p99: Duration,
    pub(super) jitter: Duration,
    pub(super) loss: f32,
}

impl Summary {
    pub(super) fn is_bad(&self) -> bool {
        self.samples + self.missed >= PINGS_TO_JUDGE
            && (self.median.as_millis() > 250 || self.jitter.as_millis() > 30 || self.loss > 0.08)
    }
}

pub(super) struct Quality {
    samples: VecDeque<Sample>,
    /// Scratch space, so that [`Self::over`] doesn't allocate.
    sorted: Vec<Duration>,
}

impl Quality {
    pub(super) fn new() -> Self {
        Self { samples: VecDeque::with_capacity(MAX_SAMPLES), sorted: Vec::with_capacity(MAX_SAMPLES) }
    }

    pub(super) fn add(&mut self, at: Instant, round_trip: Duration, missed: u16) {
        if round_trip > MAX_ROUND_TRIP {
            return;
        }
        if self.samples.len() == MAX_SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back(Sample { at, round_trip, missed });
    }

    pub(super) fn first_at(&self) -> Option<Instant> {
        self.samples.front().map(|sample| sample.at)
    }

    /// The pings of the last `span`.
    pub(super) fn over(&mut self, span: Duration, now: Instant) -> Summary {
        let recent = self.samples.iter().filter(|sample| now.saturating_duration_since(sample.at) <= span);
        self.sorted.clear();
        self.sorted.extend(recent.clone().map(|sample| sample.round_trip));
        let samples = self.sorted.len();
        if samples == 0 {
            return Summary::default();
        }
        let change: Duration = self.sorted.windows(2).map(|pair| pair[0].abs_diff(pair[1])).sum();
        let missed = recent.map(|sample| usize::from(sample.missed)).sum();
        self.sorted.sort_unstable();
        Summary {
            samples,
            missed,
            median: self.sorted[samples / 2],
            p99: self.sorted[(samples - 1) * 99 / 100],
            jitter: change / 2 / (samples as u32 - 1).max(1),
            // A ping has to survive both directions.
            loss: 1.0 - (samples as f32 / (samples + missed) as f32).sqrt(),
        }
    }
}
