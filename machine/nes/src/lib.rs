//! The NES, as a [`contra_machine::Machine`]. This is the only code that knows tetanes-core.
#![forbid(unsafe_code)]

mod address;
mod board;
mod cartridge;
mod cheat;
mod console;
mod constants;
mod controls;
mod difference;
mod engine_state;
mod fast;
mod flash;
mod frame;
mod header;
mod instruction;
mod known_games;
mod mat;
mod mends;
mod migration;
mod mixer;
mod nes;
pub mod oracle;
mod overclock;
mod painter;
mod palette;
mod patch;
mod power_on;
mod revision_1;
mod save_format;
mod snapshot;
mod sprites;
mod state;
mod waveform;
mod work_ram;
mod zapper_light;

pub use board::Region;
pub use cartridge::{Cartridge, RomError};
pub use cheat::{Cheat, CheatError, MAX_CHEATS};
pub use console::{Console, Output};
pub use constants::{EMULATION_REVISION, HEIGHT, WIDTH};
pub use contra_netplay::Aim;
pub use controls::{Adapter, Controls};
pub use mat::Mat;
pub use mixer::Mixer;
pub use nes::{Nes, Settings};
pub use overclock::MAX_OVERCLOCK;
pub use painter::Painter;
pub use palette::{Colours, MAX_PALETTE_FILE_LEN, Palette, PaletteError};
pub use patch::{MAX_PATCH_LEN, PatchError, Patched, apply_patches};
pub use save_format::SaveFormat;
pub use snapshot::Snapshot;
pub use state::first_difference;
pub use waveform::Volumes;

/// Star Scramble, the game that is played when no other is loaded. Its source is beside it.
pub const BUILT_IN_GAME: &[u8] = include_bytes!("../game/star-scramble.nes");
