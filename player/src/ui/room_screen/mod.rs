//! The room screen: a lobby that is drawn over the game, driven by the first pad or a keyboard.
//!
//! It is shown a [`Scene`] and answers with an [`Action`], and knows nothing else of online play. The game runs on behind it
//! with the pads at rest.

mod entry;
mod item;
mod menus;
mod outline;
mod paint;
mod scene;
mod screen;
mod seating;

pub use self::outline::{Choice, OutlineItem, outline};
pub use self::scene::{
    Action, Connection, Fitness, FoundSaveRow, MenuSetting, PersonRow, PersonStatus, ReplayRow, RoomScene, Scene,
    SeatRow, VoiceScene,
};
pub(crate) use self::{paint::draw_countdown, screen::RoomScreen};
