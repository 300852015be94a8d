//! One seat's input, by frame.

use crate::{Frame, Pad};

/// How many frames of input are kept: enough to resimulate after a repair, and for a desync report.
pub(super) const KEPT_FRAMES: usize = 512;

pub(super) struct InputLog {
    pads: [Pad; KEPT_FRAMES],
    start: Frame,
    end: Frame,
    /// The input from here to `end` has come only straight from another guest, who may have sent the host something
    /// else. It serves as a prediction until the host's copy replaces it. At the host this is always `end`.
    final_end: Frame,
    /// An empty seat's pad is known to be at rest from `end` on.
    vacant: bool,
}

impl InputLog {
    pub(super) fn vacant(start: Frame) -> Self {
        Self { pads: [Pad::default(); KEPT_FRAMES], start, end: start, final_end: start, vacant: true }
    }

    /// The first frame that has not been logged.
    pub(super) fn end(&self) -> Frame {
        self.end
    }

    /// The first frame that would have to be predicted, if there is one.
    pub(super) fn known_to(&self) -> Option<Frame> {
        (!self.vacant).then_some(self.end)
    }

    /// The first frame whose input is missing, or may yet be replaced.
    pub(super) fn final_end(&self) -> Frame {
        self.final_end
    }

    /// The same, unless the seat is vacant.
    pub(super) fn final_to(&self) -> Option<Frame> {
        (!self.vacant).then_some(self.final_end)
    }

    /// Starts the input of a new occupant. The pad was at rest until then.
    pub(super) fn occupy_at(&mut self, first: Frame) {
        self.end = self.end.max(first.back(KEPT_FRAMES as u32));
        while self.end < first {
            self.push(Pad::default());
        }
        self.final_end = self.end;
        self.vacant = false;
    }

    /// Ends the occupant's input before `end`, and drops any that was logged past it. `tail` is the host's copy of the
    /// input just before `end`, and replaces this one's.
    pub(super) fn vacate_at(&mut self, end: Frame, tail: &[Pad]) {
        for (frame, &pad) in (0..end.0).rev().zip(tail.iter().rev()) {
            self.pads[Frame(frame).slot(KEPT_FRAMES)] = pad;
        }
        self.end = end;
        self.final_end = end;
        self.vacant = true;
    }

    /// Adds the next frame's input for good.
    pub(super) fn push(&mut self, pad: Pad) {
        self.set_final(self.end, pad);
    }

    /// Adds the next frame's input until the host's copy of it comes.
    pub(super) fn push_provisional(&mut self, pad: Pad) {
        self.pads[self.end.slot(KEPT_FRAMES)] = pad;
        self.end = self.end + 1;
    }

    /// Adds or replaces the input of a frame from [`Self::final_end`] up to [`Self::end`], for good.
    pub(super) fn set_final(&mut self, frame: Frame, pad: Pad) {
        debug_assert!((self.final_end..=self.end).contains(&frame));
        self.pads[frame.slot(KEPT_FRAMES)] = pad;
        self.final_end = frame + 1;
        self.end = self.end.max(self.final_end);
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
