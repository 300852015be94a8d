//! A typed wrapper of the frontend's calls. This and `exports.rs` are the only unsafe code in the edge.

pub(crate) mod cells;
pub(crate) mod declarations;
pub(crate) mod frontend;
mod keyboard;
pub(crate) mod logger;
mod microphone;
mod pass_through;
#[cfg(windows)]
pub(crate) mod pin;

pub use declarations::MemoryArea;
pub use frontend::{Frontend, Geometry, PAD_BUTTON_IDS, Timing};
pub(crate) use frontend::{Speed, StateUse};
pub(crate) use microphone::Microphone;
pub use pass_through::own_library_path;
