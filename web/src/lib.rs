//! Contra in a browser: the edge that joins a [`contra_player::Player`] and a NES to a page. It runs in a web worker, and
//! `worker/` has the script around it. Whatever has a structure goes to and from that script as JSON, in the shapes that
//! `shared/protocol.ts` declares.
#![cfg(target_family = "wasm")]
#![deny(unsafe_code)]

#[allow(unsafe_code)]
mod c_library;
mod catalogue;
mod destination;
mod files;
mod game;
mod imports;
mod library;
mod logger;
mod message;
mod microphone;
mod network;
mod replay;
mod view;
mod web_rtc;

pub use self::{
    catalogue::{inspect_game, option_table},
    destination::check_code_or_link,
    game::Game,
    logger::start_logging,
    microphone::{take_microphone_failure, take_microphone_samples},
    replay::game_of_replay,
    web_rtc::{take_peer_packet, take_peer_signal},
};
