//! What the players in a room know of each other: their roles and names, who is ready, and what has been said.

mod countdown;
mod games;
mod messages;
mod seating;
mod state;

pub use self::{
    messages::LobbyEvent,
    seating::Waiting,
    state::{ChatLine, Lobby},
};
