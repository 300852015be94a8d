//! What a frame costs on this machine.

use std::time::{Duration, Instant};

use contra_console::{Console, Controls, Fault, Output, Played};

const SAMPLES: usize = 15;

/// Runs frames and times them.
#[derive(Clone)]
pub(crate) struct Stopwatch {
    /// From `CONTRA_FRAME_COST_MS`, which makes this machine as slow as another.
    least_cost: Duration,
    costs: [Duration; SAMPLES],
    frames: usize,
}

impl Stopwatch {
    pub(crate) fn new() -> Self {
        let milliseconds = std::env::var("CONTRA_FRAME_COST_MS").ok().and_then(|text| text.parse::<u8>().ok());
        Self {
            least_cost: Duration::from_millis(milliseconds.unwrap_or(0).into()),
            costs: Default::default(),
            frames: 0,
        }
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
        self.costs[self.frames % SAMPLES] = began.elapsed();
        self.frames += 1;
        played
    }

    /// The median, so that one frame that lost its processor doesn't count.
    pub(crate) fn frame_cost(&self) -> Duration {
        let (mut costs, len) = (self.costs, self.frames.clamp(1, SAMPLES));
        *costs[..len].select_nth_unstable(len / 2).1
    }
}
