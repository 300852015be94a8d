//! A match in figures, for the summary and the report after it. It takes the same memory however long the match is.

use contra_netplay::{
    room::Role,
    session::{Event, Gauges, HoldReason, Step},
    wire::Sync,
};
use serde::Serialize;
use serde_json::{Value, json};
use web_time::Instant;

use crate::notice::{MatchSummary, Relayed};

/// How often each whole number came up. The last also counts everything above it.
struct Histogram(Vec<u32>);

impl Histogram {
    fn up_to(most: usize) -> Self {
        Self(vec![0; most + 1])
    }

    fn add(&mut self, value: usize) {
        let last = self.0.len() - 1;
        self.0[value.min(last)] += 1;
    }

    fn percentile(&self, percent: u64) -> usize {
        let wanted = (self.0.iter().copied().map(u64::from).sum::<u64>() * percent).div_ceil(100);
        let mut seen = 0;
        let reaches = |&count: &u32| {
            seen += u64::from(count);
            seen >= wanted
        };
        self.0.iter().position(reaches).unwrap_or(0)
    }

    fn percentiles(&self) -> Value {
        json!({ "p50": self.percentile(50), "p90": self.percentile(90), "p99": self.percentile(99), "max": self.percentile(100) })
    }
}

#[derive(Default, Serialize)]
struct HeldFrames {
    late_input: u32,
    clock_sync: u32,
    #[serde(rename = "slow_replay")]
    slow_resimulation: u32,
    pause: u32,
    lost_link: u32,
}

#[derive(Default, Serialize)]
struct Counts {
    frames: u32,
    held_frames: HeldFrames,
    rollbacks: u32,
    reconnections: u32,
    reconnections_hash_checked: u32,
    hashes_compared: u32,
    desyncs: u32,
    delay_decreases_cancelled: u32,
}

pub(super) struct Statistics {
    pub(super) is_relayed: bool,
    began: Instant,
    counts: Counts,
    /// Frames of the hold for input that is going on.
    waited: u32,
    /// Reconnections that no agreed hash has followed yet.
    unchecked: u32,
    relayed_frames: u32,
    direct_frames: u32,
    ping: Histogram,
    jitter: Histogram,
    loss: Histogram,
    delay: Histogram,
    rollback: Histogram,
}

impl Statistics {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            is_relayed: false,
            began: now,
            counts: Counts::default(),
            waited: 0,
            unchecked: 0,
            relayed_frames: 0,
            direct_frames: 0,
            ping: Histogram::up_to(1500),
            jitter: Histogram::up_to(750),
            loss: Histogram::up_to(100),
            delay: Histogram::up_to(12),
            rollback: Histogram::up_to(128),
        }
    }

    pub(super) fn add_frame(&mut self, step: Step, gauges: Gauges) {
        // A pause or a lost link looks like late input until it is known for what it is.
        let waited = std::mem::take(&mut self.waited);
        let held = &mut self.counts.held_frames;
        match step {
            Step::Held(HoldReason::Input) => {
                held.late_input += 1;
                self.waited = waited + 1;
            }
            Step::Held(HoldReason::Paused(_)) => {
                held.late_input -= waited;
                held.pause += waited + 1;
            }
            Step::Held(HoldReason::Lost(_)) => {
                held.late_input -= waited;
                held.lost_link += waited + 1;
            }
            Step::Held(HoldReason::ClockSync) => held.clock_sync += 1,
            Step::Held(HoldReason::Resimulation) => held.slow_resimulation += 1,
            Step::Advanced { resimulated } => self.add_played_frame(resimulated, gauges),
            Step::AwaitingState => {}
        }
    }

    fn add_played_frame(&mut self, resimulated: u8, gauges: Gauges) {
        self.counts.frames += 1;
        if resimulated > 0 {
            self.counts.rollbacks += 1;
            self.rollback.add(resimulated.into());
        }
        if self.is_relayed {
            self.relayed_frames += 1;
        } else {
            self.direct_frames += 1;
        }
        self.ping.add(gauges.ping.as_millis() as usize);
        self.jitter.add(gauges.jitter.as_millis() as usize);
        self.loss.add((gauges.loss * 100.0).round() as usize);
        self.delay.add(gauges.delay.into());
    }

    pub(super) fn add_event(&mut self, event: &Event) {
        let counts = &mut self.counts;
        match event {
            Event::Reconnected => {
                counts.reconnections += 1;
                self.unchecked += 1;
            }
            Event::Agreed { barrier, .. } => {
                counts.hashes_compared += 1;
                if *barrier {
                    counts.reconnections_hash_checked += std::mem::take(&mut self.unchecked);
                }
            }
            Event::Desync(_) => {
                counts.hashes_compared += 1;
                counts.desyncs += 1;
            }
            Event::DecreaseCancelled => counts.delay_decreases_cancelled += 1,
            _ => {}
        }
    }

    fn relayed(&self) -> Relayed {
        match (self.relayed_frames, self.direct_frames) {
            (0, _) => Relayed::Never,
            (_, 0) => Relayed::Always,
            _ => Relayed::Partly,
        }
    }

    pub(super) fn summary(&self, now: Instant) -> MatchSummary {
        let HeldFrames { late_input, clock_sync, slow_resimulation, .. } = self.counts.held_frames;
        let held = late_input + clock_sync + slow_resimulation;
        MatchSummary {
            seconds: (now - self.began).as_secs(),
            ping_ms: self.ping.percentile(50),
            input_delay: self.delay.percentile(50),
            held_percent: 100.0 * f64::from(held) / f64::from((self.counts.frames + held).max(1)),
            reconnections: self.counts.reconnections,
            relayed: self.relayed(),
        }
    }

    pub(super) fn report(&self, now: Instant, role: Role, sync: Sync) -> Value {
        let mut report = json!({
            "format": 1,
            "release": contra_info::VERSION,
            "role": format!("{role:?}").to_lowercase(),
            "sync": format!("{sync:?}").to_lowercase(),
            "seconds": (now - self.began).as_secs(),
            "relayed": self.relayed(),
            "ping_ms": self.ping.percentiles(),
            "jitter_ms": self.jitter.percentiles(),
            "loss_percent": self.loss.percentiles(),
            "delay_frames": self.delay.percentiles(),
            "rollback_frames": self.rollback.percentiles(),
        });
        if let (Value::Object(report), Value::Object(counts)) = (&mut report, json!(self.counts)) {
            report.extend(counts);
        }
        report
    }
}
