//! Keeps a host and a guest equally far ahead of each other's input, so that they share the rolling back.
//!
//! Each side measures its *lead*: how far past a frame it was when that frame's input arrived. Half the difference
//! between the two leads is the *skew*, the frames by which this side runs ahead. Latency cancels out.

use std::time::Duration;

use web_time::Instant;

use crate::Frame;

/// The game holds for a frame when the skew is above this. Above half a frame, a hold leaves less skew than it found;
/// the rest is a margin for noise.
const HOLD_ABOVE: f32 = 0.72;
/// A large skew, as after a pause, shows in a few samples; a small one takes more.
const LARGE_SKEW: f32 = 1.5;
const SAMPLES_FOR_LARGE: u32 = 4;
const SAMPLES_FOR_SMALL: u32 = 16;
/// The most that the sound is stretched. A listener can't hear 1%.
const MAX_TRIM: f32 = 0.01;
const TRIM_PER_FRAME_OF_SKEW: f32 = 0.025;

pub(super) struct ClockSync {
    pub(super) period: Duration,
    /// The frame that was last played, and when.
    last_played: Option<(Frame, Instant)>,
    /// This side's latest lead, in frames.
    lead: f32,
    /// The mean skew since the last reset, in frames.
    skew: f32,
    /// How many samples `skew` is the mean of, up to [`SAMPLES_FOR_SMALL`].
    samples: u32,
    /// A mean skew that is never reset. A side that keeps holding for input resets `skew` before it means anything.
    rough_skew: f32,
    /// How many more frames to hold for the skew that was last measured.
    holds_due: u32,
    /// Samples are ignored until then, since the peer's lead doesn't show a hold of ours until a round trip later.
    stale_until: Option<Instant>,
}

impl ClockSync {
    pub(super) fn new(period: Duration) -> Self {
        Self {
            period,
            last_played: None,
            lead: 0.0,
            skew: 0.0,
            samples: 0,
            rough_skew: 0.0,
            holds_due: 0,
            stale_until: None,
        }
    }

    pub(super) fn played(&mut self, frame: Frame, now: Instant) {
        self.last_played = Some((frame, now));
    }

    /// The game stood still, so what was measured no longer holds.
    pub(super) fn reset(&mut self, now: Instant, round_trip: Duration) {
        self.skew = 0.0;
        self.samples = 0;
        self.stale_until = Some(now + round_trip + 2 * self.period);
    }

    /// Takes a sample from a datagram that arrived `at` that time, with new input up to `end` and the peer's own lead.
    pub(super) fn measure(&mut self, at: Instant, end: Frame, their_lead: i8) {
        let Some((frame, played_at)) = self.last_played else { return };
        let into_frame = at.saturating_duration_since(played_at).div_duration_f32(self.period).min(2.0);
        self.lead = (i64::from(frame.0) + 1 - i64::from(end.0)) as f32 + into_frame;
        let sample = (self.lead - f32::from(their_lead) / 4.0) / 2.0;
        self.rough_skew += (sample - self.rough_skew) / SAMPLES_FOR_LARGE as f32;
        if self.holds_due > 0 || self.stale_until.is_some_and(|until| at < until) {
            return;
        }
        let mut error = sample - self.skew;
        if self.samples >= SAMPLES_FOR_SMALL {
            // One late packet or one slow frame must not look like drift.
            error = error.clamp(-1.0, 1.0);
        }
        self.samples = (self.samples + 1).min(SAMPLES_FOR_SMALL);
        self.skew += error / self.samples as f32;
    }

    /// In quarters of a frame.
    pub(super) fn lead(&self) -> i8 {
        (self.lead * 4.0).round() as i8
    }

    /// Whether the peer's game is well behind ours. Its input is then late because its computer is slow, and a longer
    /// delay would not help.
    pub(super) fn is_far_ahead(&self) -> bool {
        self.rough_skew > LARGE_SKEW
    }

    /// Call it once for each frame that could otherwise advance: a `true` counts as one frame held.
    pub(super) fn should_hold(&mut self) -> bool {
        let large = self.samples >= SAMPLES_FOR_LARGE && self.skew > LARGE_SKEW;
        if large || self.samples >= SAMPLES_FOR_SMALL && self.skew > HOLD_ABOVE {
            self.holds_due = self.skew.round() as u32;
        }
        let due = self.holds_due > 0;
        self.holds_due -= u32::from(due);
        due
    }

    /// The share of samples to add. More samples slow a frontend that is paced by its sound.
    pub(super) fn trim(&self) -> f32 {
        (self.skew * TRIM_PER_FRAME_OF_SKEW).clamp(-MAX_TRIM, MAX_TRIM)
    }
}
