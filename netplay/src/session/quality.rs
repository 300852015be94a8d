//! What the pings say about a link as it is now. Those that waited out a silence, or took an earlier route, say nothing.

use std::{collections::VecDeque, time::Duration};

use web_time::Instant;

const MAX_SAMPLES: usize = 1024;
/// A slower answer sat in a queue through an outage, and says nothing about the link.
const MAX_ROUND_TRIP: Duration = Duration::from_millis(1500);
/// This long with no pong is a silence, such as a cut or a frozen process causes.
const SILENCE: Duration = Duration::from_millis(300);
/// A ping has waited out a silence if it was under way then, and took this much longer than the last one before.
const HELD_UP_BY: Duration = Duration::from_millis(50);
/// A link often passes through a relay on its way to a direct path. Punching a hole can take over 3 s, which iroh
/// spends on probes that get no answer, as in a home with a private IPv6 address and no IPv6 route.
const HOLE_PUNCHING_TIME: Duration = Duration::from_secs(4);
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
    pub(super) missed: usize,
    pub(super) median: Duration,
    pub(super) upper_quartile: Duration,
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
    /// Whether the pings go through a relay, and since when that has been so.
    route: Option<(bool, Instant)>,
    /// When the last pong came, and its round trip, whether or not it was kept.
    last_pong: Option<(Instant, Duration)>,
    /// When the last silence ended, and the last round trip before it.
    last_silence: Option<(Instant, Duration)>,
    /// Scratch space, so that [`Self::over`] doesn't allocate.
    sorted: Vec<Duration>,
}

impl Quality {
    pub(super) fn new() -> Self {
        Self {
            samples: VecDeque::with_capacity(MAX_SAMPLES),
            route: None,
            last_pong: None,
            last_silence: None,
            sorted: Vec::with_capacity(MAX_SAMPLES),
        }
    }

    /// Takes a pong that arrived `at` that time.
    pub(super) fn add(&mut self, at: Instant, round_trip: Duration, missed: u16, is_relayed: bool) {
        if self.route.is_none_or(|(was_relayed, _)| was_relayed != is_relayed) {
            self.route = Some((is_relayed, at));
            self.samples.clear();
        }
        if let Some((last_at, last_round_trip)) = self.last_pong.replace((at, round_trip))
            && at.saturating_duration_since(last_at) >= SILENCE
        {
            self.last_silence = Some((at, last_round_trip));
        }
        let was_sent_before = |moment| at.saturating_duration_since(moment) < round_trip;
        let was_held_up =
            self.last_silence.is_some_and(|(end, usual)| was_sent_before(end) && round_trip > usual + HELD_UP_BY);
        let took_earlier_route = self.route.is_some_and(|(_, since)| was_sent_before(since));
        if was_held_up || took_earlier_route || round_trip > MAX_ROUND_TRIP {
            return;
        }
        if self.samples.len() == MAX_SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back(Sample { at, round_trip, missed });
    }

    /// When the first pong came by the current route.
    pub(super) fn route_began(&self) -> Option<Instant> {
        self.route.map(|(_, since)| since)
    }

    /// Whether the link has been relayed for so short a time that a direct path may be about to take over.
    pub(super) fn may_turn_direct(&self, now: Instant) -> bool {
        self.route.is_some_and(|(is_relayed, since)| is_relayed && now < since + HOLE_PUNCHING_TIME)
    }

    /// Whether input may be late for the route's sake: it may yet turn direct, or has only just changed.
    pub(super) fn is_changing_route(&self, now: Instant) -> bool {
        self.may_turn_direct(now) || self.route_began().is_some_and(|began| now < began + MAX_ROUND_TRIP)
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
            upper_quartile: self.sorted[samples * 3 / 4],
            p99: self.sorted[(samples - 1) * 99 / 100],
            jitter: change / 2 / (samples as u32 - 1).max(1),
            // A ping has to survive both directions.
            loss: 1.0 - (samples as f32 / (samples + missed) as f32).sqrt(),
        }
    }
}
