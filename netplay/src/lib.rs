//! Rollback netplay over iroh, for any deterministic game.
//!
//! [`session`] decides what each frame plays and has no I/O, clock or thread. [`room`] is all that a player
//! asks of a network, and [`transport`] does that with iroh: it finds the other players and keeps links to them.
//! [`wire`] is every message between them, and [`voice`] lets them talk.
#![forbid(unsafe_code)]

mod frame_cost;
mod ids;
mod pad;
pub mod room;
pub mod session;
mod text;
#[cfg(feature = "transport")]
pub mod transport;
#[cfg(feature = "voice")]
pub mod voice;
pub mod wire;

pub use frame_cost::{FrameCost, UNNOTICED_ROLLBACK};
pub use ids::{Epoch, Frame, GameId, Peer, PlayerKey, SEATS, Seat, Seats, Wiring};
pub use pad::{Aim, Pad};
pub use room::{CodeError, RoomCode};
pub use text::{Line, Name, Text};
