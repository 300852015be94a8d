//! One seat's input, by frame.

use crate::{Frame, Pad};

/// How many frames of input are kept: enough to resimulate after a repair, and for a desync report.
pub(super) const KEPT_FRAMES: usize = 512;

pub(super) struct InputLog {
    pads: [Pad; KEPT_FRAMES],
    start: Frame,
    end: Frame,
    /// An empty seat's pad is known to be at rest from `end` on.
    vacant: bool,
}

impl InputLog {
    pub(super) fn vacant(start: Frame) -> Self {
        Self { pads: [Pad::default(); KEPT_FRAMES], start, end: start, vacant: true }
    }

    /// The first frame that has not been logged.
    pub(super) fn end(&self) -> Frame {
        self.end
    }

    /// The first frame that would have to be predicted, if there is one.
    pub(super) fn known_to(&self) -> Option<Frame> {
        (!self.vacant).then_some(self.end)
    }

    /// Starts the input of a new occupant. The pad was at rest until then.
    pub(super) fn occupy_at(&mut self, first: Frame) {
        self.end = self.end.max(first.back(KEPT_FRAMES as u32));
        while self.end < first {
            self.push(Pad::default());
        }
        self.vacant = false;
    }

    /// Ends the occupant's input before `end`. Any that was logged past it is dropped, and any that is missing is taken
    /// from `tail`, which is the input just before `end`.
    pub(super) fn vacate_at(&mut self, end: Frame, tail: &[Pad]) {
        let lacking = (end - self.end) as usize;
        for &pad in &tail[tail.len().saturating_sub(lacking)..] {
            self.push(pad);
        }
        self.end = end;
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
        self.get(self.end.back(1)).unwrap_or_default()
    }

    /// The prediction is that a player goes on holding what they held.
    pub(super) fn get_or_predict(&self, frame: Frame) -> Pad {
        self.get(frame).unwrap_or_else(|| if self.vacant { Pad::default() } else { self.last() })
    }
}
