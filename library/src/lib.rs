//! The player's games on this computer's disks, found by their content, and those games' battery saves.
//!
//! A [`GameLibrary`] is a [`contra_player::Library`] for any [`GameLoader`]. It does all its work on one thread of its own.
//! `docs/library.md` has the rules as players meet them.
#![forbid(unsafe_code)]

mod archive;
mod cache;
pub mod file_access;
mod game_copy;
mod game_library;
mod game_path;
mod listings;
mod loader;
mod mailbox;
mod notices;
mod playlist;
mod quick_search;
mod retroarch_config;
mod save_choice;
mod save_file;
mod save_folders;
mod search;
mod sources;
mod stamps;
#[cfg(test)]
mod tests;
mod worker;

pub use self::{
    game_copy::extension_of,
    game_library::GameLibrary,
    game_path::GamePath,
    loader::{GameFile, GameIdentifier, GameLoader, Opened, SaveWriter},
    quick_search::{FoundGame, NotFound, find_game},
    retroarch_config::{RetroArchConfig, read_settings_file, setting},
    save_choice::path_apart,
    save_file::keep_damaged_save,
    sources::{BuiltInGame, LoadedContent, Sources},
};
