//! Real [`contra_player::Player`]s in virtual time.
//!
//! A [`World`] has a few [`Computer`]s. Each runs a player on a [`Toy`] console, with a clock, a disk and a network that are
//! models. Everything that is random comes from the world's seed, so a run can be repeated exactly. [`World::check`] judges
//! all that has happened.
#![forbid(unsafe_code)]

mod checker;
mod clock;
mod computer;
mod disk;
mod hands;
mod network;
mod shelf;
mod silence;
pub mod toy;
mod world;

pub use self::{
    checker::history,
    clock::{ms, secs},
    computer::{CODE, Computer},
    disk::Disk,
    hands::Hands,
    network::{Link, Network},
    shelf::Shelf,
    toy::{Game, PERIOD, Toy},
    world::{ANN, BEN, CAT, DAN, EVE, GUEST, HOST, World},
};
