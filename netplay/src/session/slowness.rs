//! Which computers run slower than real time.
//!
//! Only a computer itself can tell. To the others it looks like a bad link, or like whoever is waiting for it. So a slow
//! guest tells the host, and the host tells everyone.

use std::time::Duration;

use web_time::Instant;

use crate::Peer;

/// Frames are counted over this long.
const SPAN: Duration = Duration::from_secs(1);
/// A span is slow if it has less than this share of its frames.
const LEAST_SHARE: f32 = 0.96;
/// A computer is slow after this many slow spans in a row. A process that freezes once causes fewer.
const SLOW_SPANS: u32 = 3;
/// Holds are put down to a slow computer for this long after it last said that it is slow.
const SLOW_FOR: Duration = Duration::from_secs(6);
const TELL_PLAYER_EVERY: Duration = Duration::from_secs(30);

pub(super) struct Slowness {
    span_began: Instant,
    last_frame: Instant,
    frames_in_span: u32,
    slow_spans: u32,
    last_slow: Option<Instant>,
    /// The slow computers that the player has lately been told of, and when.
    named: Vec<(Peer, Instant)>,
    /// At the host: those that the guests have lately been told of, and when.
    announced: Vec<(Peer, Instant)>,
}

/// Adds `peer` to `list` unless it has been added in the last `time`, and returns whether it did.
fn add_once_in(time: Duration, list: &mut Vec<(Peer, Instant)>, peer: Peer, now: Instant) -> bool {
    list.retain(|&(_, at)| now < at + time);
    let is_new = list.iter().all(|&(listed, _)| listed != peer);
    if is_new {
        list.push((peer, now));
    }
    is_new
}

impl Slowness {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            span_began: now,
            last_frame: now,
            frames_in_span: 0,
            slow_spans: 0,
            last_slow: None,
            named: Vec::new(),
            announced: Vec::new(),
        }
    }

    pub(super) fn is_anyone_slow(&self, now: Instant) -> bool {
        self.last_slow.is_some_and(|at| now < at + SLOW_FOR)
    }

    /// Notes that that player's computer is slow. Returns whether it is time to tell the player so.
    pub(super) fn note_slow(&mut self, now: Instant, slow: Peer) -> bool {
        self.last_slow = Some(now);
        add_once_in(TELL_PLAYER_EVERY, &mut self.named, slow, now)
    }

    /// For a host: whether it is time to tell the guests of that slow computer.
    pub(super) fn is_announcement_due(&mut self, now: Instant, slow: Peer) -> bool {
        add_once_in(SPAN, &mut self.announced, slow, now)
    }

    /// Counts a frame. Returns whether this computer has now been slow for another [`SLOW_SPANS`].
    pub(super) fn count_frame(&mut self, now: Instant, period: Duration) -> bool {
        let gap = now.saturating_duration_since(std::mem::replace(&mut self.last_frame, now));
        self.frames_in_span += 1;
        let span = now.saturating_duration_since(self.span_began);
        if span < SPAN {
            return false;
        }
        // A gap as long as a span is a pause.
        let is_slow = gap < SPAN && period * self.frames_in_span < span.mul_f32(LEAST_SHARE);
        self.slow_spans = if is_slow { self.slow_spans + 1 } else { 0 };
        self.span_began = now;
        self.frames_in_span = 0;
        is_slow && self.slow_spans.is_multiple_of(SLOW_SPANS)
    }
}
