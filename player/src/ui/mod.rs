//! What Contra draws over the game, and the room screen's input. None of it is part of the emulated state.

mod canvas;
mod font;
mod overlay;
mod presses;
mod replay_bar;
mod room_screen;
mod voice_badges;

pub(crate) use self::{
    canvas::{Canvas, Place},
    overlay::{NOTICEABLE_PAUSE, Overlay, WayToRoom, draw_frames_ahead},
    presses::{Presses, TALK_BUTTON},
    replay_bar::{ReplayBar, ReplayStatus},
    room_screen::{RoomScreen, draw_countdown},
    voice_badges::{OwnBadge, draw_voice_badges},
};
pub use self::{
    presses::Press,
    room_screen::{
        Action, Choice, Connection, Fitness, FoundSaveRow, MenuSetting, OutlineItem, PersonRow, PersonStatus,
        ReplayRow, RoomScene, Scene, SeatRow, VoiceScene, outline,
    },
};
