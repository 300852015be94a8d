//! What Contra draws over the game, and the room screen's input. None of it is part of the emulated state.

mod canvas;
mod font;
mod hotkeys;
mod notice_board;
mod overlay;
mod presses;
mod replay_bar;
mod room_screen;
mod scaling;
mod shortcuts;
mod voice_badges;

pub(crate) use self::{
    canvas::Canvas,
    notice_board::NoticeBoard,
    overlay::{NOTICEABLE_PAUSE, Overlay, WayToRoom, draw_frames_ahead},
    presses::{Presses, TALK_BUTTON},
    replay_bar::{draw_replay_bar, draw_replay_pads},
    room_screen::{RoomScreen, draw_countdown},
    shortcuts::{Shortcut, Shortcuts, ShortcutsOffered},
    voice_badges::{OwnBadge, draw_voice_badges},
};
pub use self::{
    hotkeys::Hotkeys,
    presses::Press,
    replay_bar::{ReplayControl, ReplayScene, ReplayStatus, Speed},
    room_screen::{
        Action, Choice, Connection, FoundSaveRow, GamesScene, MenuSetting, OutlineItem, PersonRow, PersonStatus,
        Proposal, Question, ReplayRow, RoomScene, Rotation, Scene, SeatRow, StateSlot, VoiceScene, outline,
    },
    scaling::MAX_MAGNIFICATION,
    shortcuts::QUICK_LINES,
};
pub use crate::fitness::Fitness;
