//! Reads the frontend's microphone, which can block, on the frame thread.

use std::time::{Duration, Instant};

use contra_netplay::voice::RATE;

use crate::ffi::{Frontend, Microphone};

/// Sound that is older than this is not worth reading.
const MAX_BACKLOG: Duration = Duration::from_millis(100);
const SLOW_READ: Duration = Duration::from_millis(8);
/// It is closed once reads have been slow this often, and for this long in all, with no quiet second between them.
const MAX_SLOW_READS: u32 = 3;
const MAX_STALL: Duration = Duration::from_millis(100);
const QUIET: Duration = Duration::from_secs(1);

pub(super) struct FrontendCapture {
    microphone: Microphone,
    /// The microphone's sound has been read up to this moment.
    read_to: Instant,
    slow_reads: u32,
    stall: Duration,
    last_slow: Instant,
    buffer: Vec<i16>,
}

impl FrontendCapture {
    pub(super) fn open(frontend: &Frontend) -> Result<Self, String> {
        let (microphone, now) = (frontend.open_microphone(RATE)?, Instant::now());
        Ok(Self { microphone, read_to: now, slow_reads: 0, stall: Duration::ZERO, last_slow: now, buffer: Vec::new() })
    }

    pub(super) fn rate(&self) -> u32 {
        self.microphone.rate
    }

    /// Asks for no more than real time has produced. An error is the cause, for the player.
    pub(super) fn read(&mut self, samples: &mut Vec<f32>) -> Result<(), String> {
        let (began, rate) = (Instant::now(), f64::from(self.rate()));
        if began.saturating_duration_since(self.read_to) > MAX_BACKLOG {
            // This is the only way to have the frontend drop what it has stored.
            self.microphone.switch(false);
            self.microphone.switch(true);
            self.read_to = Instant::now();
            return Ok(());
        }
        self.buffer.resize((began.saturating_duration_since(self.read_to).as_secs_f64() * rate) as usize, 0);
        let count = if self.buffer.is_empty() { 0 } else { self.microphone.read(&mut self.buffer).unwrap_or(0) };
        samples.extend(self.buffer[..count].iter().map(|&sample| f32::from(sample) / 32768.0));
        self.read_to += Duration::from_secs_f64(count as f64 / rate);
        self.note_wait(began)
    }

    fn note_wait(&mut self, began: Instant) -> Result<(), String> {
        let waited = began.elapsed();
        if waited < SLOW_READ {
            return Ok(());
        }
        // A device hands its sound over in batches. Staying this much further behind saves waiting for the next.
        self.read_to += waited;
        if began - self.last_slow > QUIET {
            self.slow_reads = 0;
            self.stall = Duration::ZERO;
        }
        self.slow_reads += 1;
        self.stall += waited;
        self.last_slow = began + waited;
        let is_too_slow = self.slow_reads >= MAX_SLOW_READS && self.stall >= MAX_STALL;
        if is_too_slow { Err("the frontend's microphone is so slow that it holds up the game".into()) } else { Ok(()) }
    }
}
