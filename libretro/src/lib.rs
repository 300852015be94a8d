//! The libretro edge. It joins a [`contra_player::Player`] to a frontend, a disk, a microphone and iroh.
//!
//! A core implements [`Console`] for what is particular to its console, and [`export_core`] gives it libretro's C
//! functions.
#![deny(unsafe_code)]

mod cheats;
mod config;
mod console;
mod disk_thread;
#[allow(unsafe_code)]
#[doc(hidden)]
pub mod exports;
#[allow(unsafe_code)]
mod ffi;
mod files;
mod frontend_features;
mod game;
mod identity;
mod menus;
mod mirror;
mod option_sync;
mod retroarch_override;
mod save_search;
mod startup;
mod voice;

pub use contra_library::{GamePath, RetroArchConfig, file_access, read_settings_file, setting};

pub use self::{
    console::{Console, Content, FrameControls, LoadedGame},
    ffi::{Frontend, Geometry, MemoryArea, PAD_BUTTON_IDS, Timing, own_library_path},
    menus::{ButtonLabel, MenuCategory, MenuOption, OptionMenu},
    mirror::Mirror,
    save_search::SaveSearch,
    startup::library_sources,
};
