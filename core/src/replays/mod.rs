//! Recordings of matches: written as a match goes, listed on the room screen, and played back.

mod format;
mod recorder;
mod shelf;
mod viewer;

pub(crate) use self::{recorder::Recorder, shelf::Shelf, viewer::Viewer};

/// As a player reads a time: `1:05`.
fn clock_time(seconds: f64) -> String {
    format!("{}:{:02}", seconds as u64 / 60, seconds as u64 % 60)
}
