//! The real clocks.

use std::time::Duration;

use contra_machine::Clock;
use web_time::{Instant, SystemTime};

/// The operating system's, or the browser's.
pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Instant {
        Instant::now()
    }

    fn since_1970(&self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }
}
