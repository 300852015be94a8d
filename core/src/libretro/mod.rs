//! A typed wrapper of the frontend's calls. This and `exports.rs` are the only unsafe code in the product.

pub(crate) mod controllers;
pub(crate) mod declarations;
pub(crate) mod frontend;
mod keyboard;
pub(crate) mod logger;
mod microphone;
#[cfg(windows)]
pub(crate) mod pin;

pub(crate) use frontend::{Frontend, Geometry, Speed, StateUse, Timing};
pub(crate) use microphone::Microphone;
