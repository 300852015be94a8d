//! Contra as a libretro core: the edge that joins a [`contra_player::Player`] and a NES to a frontend, a disk, a microphone
//! and iroh. Its only public interface is libretro's, in C.
#![deny(unsafe_code)]

mod cheats;
mod config;
mod content;
mod custom_palette;
mod disk_thread;
#[allow(unsafe_code)]
mod exports;
mod exposed_memory;
mod file_access;
mod files;
mod frontend_features;
mod game;
mod game_path;
mod identity;
mod input;
#[allow(unsafe_code)]
mod libretro;
mod option_sync;
mod patch_files;
mod retroarch_override;
mod save_search;
mod screen;
mod startup;
mod voice;
