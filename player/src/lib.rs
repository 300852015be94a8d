//! All that a player of Contra does, on any console and any platform.
//!
//! A [`Player`] is given a frame's input, and gives back a picture, sound and [`Event`]s. It has no clock, thread, file or
//! socket of its own. An *edge*, such as the libretro core or the simulator, supplies those as a [`Platform`].
#![forbid(unsafe_code)]

mod borrowed_game;
mod context;
mod event;
mod fitness;
mod found_saves;
mod friends;
mod game_finder;
mod game_relation;
mod library;
mod match_save;
mod mode;
pub mod notice;
mod online_match;
mod own_game;
mod owners_rule;
mod platform;
mod player;
mod replay_viewer;
mod room;
mod room_target;
mod settings;
mod state_file;
pub mod storage;
mod time_text;
pub mod ui;
mod voice;
mod web_player;

pub use contra_netplay::GameId;

pub use self::{
    event::Event,
    found_saves::FoundSave,
    game_relation::GameRelation,
    library::{Library, LibraryEvent, LibraryGame, Listing},
    mode::GameOnScreen,
    notice::Notice,
    online_match::MatchView,
    platform::{Invites, Platform, Startup},
    player::{FrameInput, FrameOutput, Player, Request},
    settings::{MicrophoneSource, Settings, VoicePolicy, VoiceSettings},
    ui::Hotkeys,
    voice::{MicrophoneStatus, TalkMode, VoiceDevice},
    web_player::{NotAWebAddress, WebPlayer},
};
