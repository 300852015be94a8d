//! The C exports and a typed wrapper of the frontend's calls. This is the only unsafe code in the product.

mod declarations;
mod exports;
mod frontend;
mod keyboard;
mod logger;
mod microphone;
#[cfg(windows)]
mod pin;

pub(crate) use frontend::{Frontend, Geometry, Speed, StateUse, Timing};
pub(crate) use microphone::Microphone;
