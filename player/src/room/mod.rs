//! A room that the player hosts, has joined or is looking for.
//!
//! `state.rs` defines [`Room`], and each other file gives it the methods for one job. Any of them may return an [`Exit`],
//! which the player then passes to [`Room::leave`]: the one way out.

mod actions;
mod consent;
mod exit;
mod frame;
mod friendships;
mod games;
mod leaving;
mod membership;
mod migration;
mod net_events;
mod pausing;
mod reunion;
mod rotation;
mod rules;
mod scene;
mod spectator_notices;
mod state;
mod trust;

pub(crate) use self::{exit::Exit, state::Room};
