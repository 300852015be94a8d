//! Recent hashes, and how often they have differed.

use std::time::Duration;

use web_time::Instant;

use crate::Frame;

/// Hashes are compared on every frame whose number is a multiple of this.
pub(super) const HASH_EVERY: u32 = 50;
pub(super) const KEPT_HASHES: usize = 16;
/// A third desync within this time ends the match.
const DESYNC_WINDOW: Duration = Duration::from_secs(60);

/// This computer's hashes of the latest confirmed hash frames.
#[derive(Default)]
pub(super) struct Hashes([Option<(Frame, u64)>; KEPT_HASHES]);

impl Hashes {
    pub(super) fn record(&mut self, frame: Frame, hash: u64) {
        self.0[Self::slot(frame)] = Some((frame, hash));
    }

    pub(super) fn at(&self, frame: Frame) -> Option<u64> {
        self.0[Self::slot(frame)].filter(|&(at, _)| at == frame).map(|(_, hash)| hash)
    }

    fn slot(frame: Frame) -> usize {
        Frame(frame.0 / HASH_EVERY).slot(KEPT_HASHES)
    }
}

/// How the hashes of a host and one guest have compared.
#[derive(Default)]
pub(super) struct HashHistory {
    /// The last frame at which both games were known to be equal.
    pub(super) agreed: Frame,
    /// After a reconnection, the first hash frame whose agreement shows that both games came through it the same.
    pub(super) barrier: Option<Frame>,
    last_desyncs: [Option<Instant>; 2],
}

impl HashHistory {
    /// Returns whether this agreement passes the barrier.
    pub(super) fn record_agreement(&mut self, frame: Frame) -> bool {
        self.agreed = frame;
        self.barrier.take_if(|barrier| *barrier <= frame).is_some()
    }

    /// Returns whether this desync is one too many.
    pub(super) fn record_desync(&mut self, now: Instant) -> bool {
        let [older, newer] = self.last_desyncs;
        self.last_desyncs = [newer, Some(now)];
        older.is_some_and(|older| now.saturating_duration_since(older) <= DESYNC_WINDOW)
    }
}

/// The last frame that is hashed, up to and including `frame`.
pub(super) fn last_hash_frame(frame: Frame) -> Frame {
    Frame(frame.0 / HASH_EVERY * HASH_EVERY)
}
