//! Virtual time.

use std::{
    sync::{
        Arc,
        atomic::{AtomicI64, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use contra_machine::Clock;
use web_time::Instant;

/// The time of day at which every world begins.
const BEGINNING: Duration = secs(1_800_000_000);

/// That many milliseconds.
pub const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// That many seconds.
pub const fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

/// One computer's clock. It keeps up with the world, and runs ahead of it by what the current frame has cost.
#[derive(Clone)]
pub(crate) struct VirtualClock {
    origin: Instant,
    elapsed_nanos: Arc<AtomicU64>,
    /// How far the time of day has been set forward.
    seconds_ahead: Arc<AtomicI64>,
}

impl VirtualClock {
    pub(crate) fn new(origin: Instant) -> Self {
        Self { origin, elapsed_nanos: Arc::default(), seconds_ahead: Arc::default() }
    }

    /// Since the world began.
    pub(crate) fn elapsed(&self) -> Duration {
        Duration::from_nanos(self.elapsed_nanos.load(Relaxed))
    }

    pub(crate) fn catch_up_to(&self, time: Duration) {
        self.spend(time.saturating_sub(self.elapsed()));
    }

    pub(crate) fn move_time_of_day(&self, seconds: i64) {
        self.seconds_ahead.fetch_add(seconds, Relaxed);
    }

    pub(crate) fn spend(&self, time: Duration) {
        self.elapsed_nanos.store(self.elapsed_nanos.load(Relaxed) + time.as_nanos() as u64, Relaxed);
    }
}

impl Clock for VirtualClock {
    fn now(&self) -> Instant {
        self.origin + self.elapsed()
    }

    fn since_1970(&self) -> Duration {
        secs(BEGINNING.as_secs().saturating_add_signed(self.seconds_ahead.load(Relaxed))) + self.elapsed()
    }
}
