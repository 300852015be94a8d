//! The room screen: a lobby that is drawn over the game, driven by the first pad or a keyboard.
//!
//! It is shown a [`Scene`] and answers with an [`Action`], and knows nothing else of online play. The game runs on behind it
//! with the pads at rest.

mod action;
mod entry;
mod friends_page;
mod games_page;
mod item;
mod menus;
mod outline;
mod outside_page;
mod paint;
mod personal_items;
mod room_page;
mod scene;
mod screen;
mod seating;
mod state_slot;

pub use self::{
    action::{Action, MenuSetting},
    outline::{Choice, OutlineItem, outline},
    scene::{
        Connection, FoundSaveRow, GamesScene, PersonRow, PersonStatus, Proposal, Question, ReplayRow, RoomScene,
        Rotation, Scene, SeatRow, VoiceScene,
    },
    state_slot::StateSlot,
};
pub(crate) use self::{paint::draw_countdown, screen::RoomScreen};
