//! The host's part: it seats the guests, makes every decision and compares every hash.
//!
//! `state.rs` defines [`Host`], and each other file gives it the methods for one job.

mod absences;
mod confirming;
mod decisions;
mod messages;
mod repairs;
mod returns;
mod state;
mod update;
mod welcomes;

pub(super) use self::{decisions::next_open_frame, state::Host};
