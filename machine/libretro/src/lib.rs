//! Another libretro core, loaded as a [`contra_machine::Machine`]. To that *inner core*, this crate is the frontend.
//!
//! Open its file as a [`CoreFile`], and load a game into that to get an [`InnerCore`]. `docs/link-cores.md` explains what
//! is known of each core, and how one that is not known is tested.
#![deny(unsafe_code)]

mod console;
mod content;
mod declared;
mod determinism_test;
mod error;
#[allow(unsafe_code, reason = "it is the boundary with the core's C")]
mod ffi;
mod frontend;
mod inner_core;
mod known_cores;
mod machine;
mod options;
mod resampler;
mod sound_seams;
mod state;
mod state_file;

pub use self::{
    content::{Content, cartridge_id},
    declared::{About, ButtonLabel, Controller, CoreEvent, MemoryArea, Video},
    error::OpenError,
    ffi::CoreFile,
    frontend::{Folders, JOYPAD_IDS, OtherInput},
    inner_core::InnerCore,
    machine::EMULATION_REVISION,
    options::{CoreOption, OptionCategory, OptionSource},
    state::{MAX_CHEATS, State},
};
