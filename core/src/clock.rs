//! The time of day, and lengths of time as a player reads them.

use std::time::{Duration, SystemTime};

pub(crate) fn since_1970() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// As in `1:05`.
pub(crate) fn minutes_and_seconds(seconds: u64) -> String {
    format!("{}:{:02}", seconds / 60, seconds % 60)
}
