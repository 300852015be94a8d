//! Lengths of time as a player reads them.

/// As in `1:05`.
pub(crate) fn minutes_and_seconds(seconds: u64) -> String {
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// As in `2 hours ago`.
pub(crate) fn ago(seconds: u64) -> String {
    let (count, unit) = match seconds {
        ..60 => return "Just now".into(),
        60..3600 => (seconds / 60, "minute"),
        3600..86_400 => (seconds / 3600, "hour"),
        _ => (seconds / 86_400, "day"),
    };
    format!("{count} {unit}{} ago", if count == 1 { "" } else { "s" })
}
