//! The NES behind the Contra core. This is the only code that knows tetanes-core.
#![forbid(unsafe_code)]

mod address;
mod afterglow;
mod board;
mod cartridge;
mod cheat;
mod console;
mod controls;
mod difference;
mod fast;
mod flash;
mod frame;
mod header;
mod machine;
mod mixer;
pub mod oracle;
mod painter;
mod revision_1;
mod snapshot;
mod sprites;
mod state;
mod waveform;

pub use board::Region;
pub use cartridge::{Cartridge, RomError};
pub use cheat::{Cheat, CheatError, MAX_CHEATS};
pub use console::{Console, Output, Played};
pub use controls::{Adapter, Aim, Controls};
pub use frame::Fault;
pub use mixer::{Mixer, SAMPLE_RATE};
pub use painter::{Painter, Palette};
pub use snapshot::Snapshot;
pub use state::{StateError, first_difference};
pub use waveform::Volumes;

/// Goes up whenever the same input could give a different game. Only equal revisions play together.
pub const EMULATION_REVISION: u16 = 2;
/// The picture's width in pixels.
pub const WIDTH: usize = 256;
/// The picture's height in pixels.
pub const HEIGHT: usize = 240;
