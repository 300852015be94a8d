//! What a frame costs on this machine.

use std::time::{Duration, Instant};

use contra_console::{Console, Controls, Fault, Output, Played, Snapshot};
use contra_netplay::FrameCost;

const SAMPLES: usize = 15;
/// If this many frames pass with no hidden one, one is run just to time it.
const FRAMES_BETWEEN_TRIALS: u32 = 30;

/// The times of the last frames of one kind.
#[derive(Clone, Default)]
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

/// Runs frames and times them.
#[derive(Clone, Default)]
pub(crate) struct Stopwatch {
    /// From `CONTRA_FRAME_COST_MS`, which makes this machine as slow as another.
    pub(crate) least_cost: Duration,
    shown: Samples,
    hidden: Samples,
    frames_since_hidden: u32,
    /// Where the console is kept during a trial. It stays, so that only the first trial allocates.
    before_trial: Option<Box<Snapshot>>,
}

impl Stopwatch {
    pub(crate) fn new() -> Self {
        let milliseconds = std::env::var("CONTRA_FRAME_COST_MS").ok().and_then(|text| text.parse::<u8>().ok());
        Self { least_cost: Duration::from_millis(milliseconds.unwrap_or(0).into()), ..Self::default() }
    }

    pub(crate) fn run_frame(
        &mut self,
        console: &mut Console,
        controls: Controls,
        output: Output,
    ) -> Result<Played, Fault> {
        let began = Instant::now();
        let played = console.run_frame(controls, output);
        if let Some(rest) = self.least_cost.checked_sub(began.elapsed()) {
            std::thread::sleep(rest);
        }
        if output.picture {
            self.shown.add(began.elapsed());
            self.frames_since_hidden = self.frames_since_hidden.saturating_add(1);
        } else {
            self.hidden.add(began.elapsed());
            self.frames_since_hidden = 0;
        }
        played
    }

    /// A hidden frame's cost varies thirtyfold between games and scenes, and only rollbacks run one. Call this before each
    /// frame to keep the figure fresh without them. It leaves the console as it was, apart from its last picture.
    pub(crate) fn time_a_hidden_frame_if_due(&mut self, console: &mut Console) {
        let has_a_median = self.hidden.taken >= 3;
        if has_a_median && self.frames_since_hidden < FRAMES_BETWEEN_TRIALS {
            return;
        }
        let mut before = self.before_trial.take().unwrap_or_else(|| Box::new(console.snapshot()));
        console.capture(&mut before);
        // A fault is for the real frame to find.
        let _ = self.run_frame(console, Controls::default(), Output::default());
        console.restore(&before);
        self.before_trial = Some(before);
    }

    pub(crate) fn frame_cost(&self) -> FrameCost {
        FrameCost { shown: self.shown.typical(), hidden: self.hidden.typical() }
    }
}
