//! Rollback netplay over iroh, for any deterministic game.
//!
//! [`session`] decides what each frame plays and has no I/O, clock or thread. [`transport`] finds the other player
//! and keeps a link to them. [`wire`] is every message between the two, and [`voice`] lets them talk.
#![forbid(unsafe_code)]

mod ids;
mod room_code;
pub mod session;
mod text;
#[cfg(feature = "transport")]
pub mod transport;
#[cfg(feature = "voice")]
pub mod voice;
pub mod wire;

pub use ids::{Epoch, Frame, Pad, PlayerKey, SEATS, Seat, Wiring};
pub use room_code::{CodeError, RoomCode};
pub use text::{Line, Name, Text};
