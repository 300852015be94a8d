//! The [`Player`] itself. `state.rs` defines it, and each other file gives it the methods for one job.

mod actions;
mod controls;
mod frame;
mod friendships;
mod game;
mod other_saves;
mod others_cheats;
mod output;
mod picked_game;
mod replays;
mod rooms;
mod saves;
mod scene;
mod startup;
mod state;
mod states;

pub use self::{frame::FrameInput, output::FrameOutput, rooms::Request, state::Player};
