//! What a frame costs on this computer.

use std::time::Duration;

use contra_netplay::FrameCost;

const SAMPLES: usize = 15;
/// The fewest samples of which one slow frame doesn't decide the median.
const LEAST_SAMPLES: usize = 3;
/// After this many shown frames with no hidden one, the cost of a hidden frame is out of date.
const FRAMES_UNTIL_STALE: u32 = 30;

/// The times of the last frames of one kind.
#[derive(Default)]
struct Samples {
    times: [Duration; SAMPLES],
    taken: usize,
}

impl Samples {
    fn add(&mut self, time: Duration) {
        self.times[self.taken % SAMPLES] = time;
        self.taken += 1;
    }

    /// The median, so that one frame that lost its processor doesn't count.
    fn typical(&self) -> Duration {
        let (mut times, len) = (self.times, self.taken.clamp(1, SAMPLES));
        *times[..len].select_nth_unstable(len / 2).1
    }
}

#[derive(Default)]
pub(crate) struct FrameTimer {
    shown: Samples,
    hidden: Samples,
    frames_since_hidden: u32,
}

impl FrameTimer {
    pub(crate) fn add_shown(&mut self, time: Duration) {
        self.shown.add(time);
        self.frames_since_hidden = self.frames_since_hidden.saturating_add(1);
    }

    pub(crate) fn add_hidden(&mut self, time: Duration) {
        self.hidden.add(time);
        self.frames_since_hidden = 0;
    }

    pub(crate) fn needs_hidden_frame(&self) -> bool {
        self.hidden.taken < LEAST_SAMPLES || self.frames_since_hidden >= FRAMES_UNTIL_STALE
    }

    pub(crate) fn frame_cost(&self) -> FrameCost {
        FrameCost { shown: self.shown.typical(), hidden: self.hidden.typical() }
    }
}
