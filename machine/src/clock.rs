//! The time, which only an edge of the program can read.

use std::time::Duration;

use web_time::Instant;

/// The system's clocks, or the simulator's.
pub trait Clock: Send + Sync {
    /// It never goes back.
    fn now(&self) -> Instant;

    /// The time of day, which may jump either way.
    fn since_1970(&self) -> Duration;
}
