//! The NES behind the Contra core. This is the only code that knows tetanes-core.
#![forbid(unsafe_code)]

mod afterglow;
mod board;
mod cartridge;
mod cheat;
mod console;
mod controls;
mod difference;
mod header;
mod machine;
mod mixer;
mod painter;
mod snapshot;
mod sprites;
mod state;
mod waveform;

pub use board::Region;
pub use cartridge::{Cartridge, RomError};
pub use cheat::{Cheat, CheatError, MAX_CHEATS};
pub use console::{Console, Fault, Output, Played};
pub use controls::{Adapter, Aim, Controls};
pub use mixer::{Mixer, SAMPLE_RATE};
pub use painter::{Painter, Palette};
pub use snapshot::Snapshot;
pub use state::{StateError, first_difference};
pub use waveform::Volumes;

/// Goes up whenever the same input could give a different game. Only equal revisions play together.
pub const EMULATION_REVISION: u16 = 1;
/// The picture's width in pixels.
pub const WIDTH: usize = 256;
/// The picture's height in pixels.
pub const HEIGHT: usize = 240;
