//! One seat's input, by frame.

use crate::{Frame, Pad};

/// Frames of input kept. It covers a repair's replay and a desync's bundle.
pub(super) const KEPT_FRAMES: usize = 512;

pub(super) struct InputLog {
    pads: [Pad; KEPT_FRAMES],
    start: Frame,
    end: Frame,
    /// An empty seat's pad is known to be at rest from `end` on.
    vacant: bool,
}

impl InputLog {
    pub(super) fn new(start: Frame, vacant: bool) -> Self {
        Self { pads: [Pad::default(); KEPT_FRAMES], start, end: start, vacant }
    }

    /// The first frame that has not been logged.
    pub(super) fn end(&self) -> Frame {
        self.end
    }

    /// The first frame that would have to be predicted, if there is one.
    pub(super) fn known_to(&self) -> Option<Frame> {
        (!self.vacant).then_some(self.end)
    }

    pub(super) fn vacate(&mut self) {
        self.vacant = true;
    }

    pub(super) fn push(&mut self, pad: Pad) {
        self.pads[self.end.slot(KEPT_FRAMES)] = pad;
        self.end = self.end + 1;
    }

    pub(super) fn get(&self, frame: Frame) -> Option<Pad> {
        let kept = (self.start..self.end).contains(&frame) && (self.end - frame) as usize <= KEPT_FRAMES;
        kept.then(|| self.pads[frame.slot(KEPT_FRAMES)])
    }

    pub(super) fn last(&self) -> Pad {
        self.get(Frame(self.end.0.saturating_sub(1))).unwrap_or_default()
    }

    /// The prediction is that a player goes on holding what they held.
    pub(super) fn get_or_predict(&self, frame: Frame) -> Pad {
        self.get(frame).unwrap_or_else(|| if self.vacant { Pad::default() } else { self.last() })
    }
}
