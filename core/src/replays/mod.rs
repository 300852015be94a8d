//! Recordings of matches: written as a match goes, listed on the room screen, and played back.

mod format;
mod recorder;
mod shelf;
mod viewer;

pub(crate) use self::{recorder::Recorder, shelf::Shelf, viewer::Viewer};
