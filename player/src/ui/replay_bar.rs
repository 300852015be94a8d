//! A replay's controls, and what is drawn over it: how far it has got, and what each pad holds.

use std::fmt;

use contra_machine::{Buttons, buttons};
use contra_netplay::SEATS;
use embedded_graphics::{pixelcolor::Rgb888, prelude::*, primitives::Rectangle};

use super::{
    canvas::{Align, Canvas, LAYOUT, MARGIN, Pen},
    font::SMALL,
};
use crate::time_text::minutes_and_seconds;

const WHILE_PLAYING: [&str; 2] = ["A (X key) pause  Left/Right seek  Select pads", "B (Z key) stop   Up/Down speed"];
const WHILE_STILL: [&str; 2] =
    ["A (X key) play  Left/Right step a frame", "B (Z key) stop  Start (Enter) play from here"];
const WIDTH: u32 = LAYOUT.width - 2 * MARGIN as u32;
const LINE: i32 = 9;
const PAD: Size = Size::new(32, 13);

/// Each button's left, top, width and height on the picture of a pad.
const BUTTONS: [(Buttons, [u8; 4]); 8] = [
    (buttons::UP, [4, 2, 3, 3]),
    (buttons::LEFT, [1, 5, 3, 3]),
    (buttons::RIGHT, [7, 5, 3, 3]),
    (buttons::DOWN, [4, 8, 3, 3]),
    (buttons::SELECT, [11, 8, 3, 2]),
    (buttons::START, [15, 8, 3, 2]),
    (buttons::B, [20, 7, 4, 4]),
    (buttons::A, [25, 7, 4, 4]),
];
/// Not every console has these, so they show only while they are held.
const OTHER_BUTTONS: [(Buttons, [u8; 4]); 4] =
    [(buttons::Y, [20, 2, 4, 4]), (buttons::X, [25, 2, 4, 4]), (buttons::L, [1, 0, 8, 1]), (buttons::R, [21, 0, 8, 1])];

/// What can be done to a replay that is on screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReplayControl {
    /// Goes back to the player's own game.
    Stop,
    /// Goes on alone from the frame on screen.
    PlayFromHere,
    /// At the end, it starts again.
    TogglePause,
    /// Shows or hides what the pads hold.
    TogglePads,
    /// Doubles the speed.
    Faster,
    /// Halves it.
    Slower,
    /// To where that many frames have been played.
    SeekTo(u64),
    /// Pauses, and moves by that many frames.
    Step(i64),
}

/// How fast a replay plays, from an eighth of its own speed to eight times that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Speed {
    doublings: i8,
}

impl Speed {
    /// As it was played.
    pub const NORMAL: Self = Self { doublings: 0 };
    const MAX_DOUBLINGS: i8 = 3;

    pub(crate) fn doubled(self) -> Self {
        Self { doublings: Self::MAX_DOUBLINGS.min(self.doublings + 1) }
    }

    pub(crate) fn halved(self) -> Self {
        Self { doublings: (self.doublings - 1).max(-Self::MAX_DOUBLINGS) }
    }

    pub(crate) fn times_faster(self) -> u64 {
        1 << self.doublings.max(0)
    }

    pub(crate) fn times_slower(self) -> u64 {
        1 << (-self.doublings).max(0)
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.times_slower() {
            1 => write!(formatter, "x{}", self.times_faster()),
            times => write!(formatter, "x1/{times}"),
        }
    }
}

/// What a replay is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum ReplayStatus {
    Playing,
    Paused,
    Seeking,
    Ended,
}

/// A replay as it is shown.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct ReplayScene {
    pub status: ReplayStatus,
    pub speed: Speed,
    /// How many of its frames have been played.
    pub position: u64,
    pub frames: u64,
    pub frames_a_second: u64,
    /// What each pad holds on the frame on screen.
    pub pads: [Buttons; SEATS],
    /// How many of those the player wants to see.
    pub pads_shown: usize,
}

/// Along the foot of the picture, from the bottom up: the time bar, the controls, and the pads with the time beside them.
pub(crate) fn draw_replay_bar(canvas: &mut Canvas<'_>, scene: &ReplayScene, shows_controls: bool) {
    let pen = Pen { font: &SMALL, scale: 1, colour: Rgb888::WHITE };
    let mut top = LAYOUT.height as i32 - MARGIN - 2;
    for (frames, colour) in [(scene.frames, Rgb888::CSS_DIM_GRAY), (scene.position, Rgb888::CSS_GOLD)] {
        let width = (u64::from(WIDTH) * frames / scene.frames) as u32;
        canvas.fill(Rectangle::new(Point::new(MARGIN, top), Size::new(width, 2)), colour);
    }

    if shows_controls {
        let is_still = matches!(scene.status, ReplayStatus::Paused | ReplayStatus::Ended);
        top -= 2 * LINE + 2;
        canvas.shade(Rectangle::new(Point::new(MARGIN, top), Size::new(WIDTH, 2 * LINE as u32 + 2)));
        for (row, line) in (0..).zip(if is_still { WHILE_STILL } else { WHILE_PLAYING }) {
            canvas.text(line, Point::new(MARGIN + 2, top + 1 + row * LINE), Align::Left, pen);
        }
    }

    top -= PAD.height as i32 + 1;
    draw_pads(canvas, scene, top);
    let status = match scene.status {
        ReplayStatus::Playing if scene.speed == Speed::NORMAL => "Replay".into(),
        ReplayStatus::Playing => scene.speed.to_string(),
        ReplayStatus::Paused => "Paused".into(),
        ReplayStatus::Seeking => "Seeking".into(),
        ReplayStatus::Ended => "Ended".into(),
    };
    let [played, length] =
        [scene.position, scene.frames].map(|frames| minutes_and_seconds(frames / scene.frames_a_second));
    let text = format!("{status} {played}/{length}");
    let size = Size::new(SMALL.width(&text) + 4, PAD.height);
    let corner = Point::new(MARGIN + (WIDTH - size.width) as i32, top);
    canvas.shade(Rectangle::new(corner, size));
    canvas.text(&text, corner + Point::new(2, 3), Align::Left, pen);
}

/// Only the pads, at the foot of the picture.
pub(crate) fn draw_replay_pads(canvas: &mut Canvas<'_>, scene: &ReplayScene) {
    draw_pads(canvas, scene, (LAYOUT.height - PAD.height) as i32 - MARGIN);
}

fn draw_pads(canvas: &mut Canvas<'_>, scene: &ReplayScene, top: i32) {
    for (at, &held) in (0..).zip(scene.pads.iter().take(scene.pads_shown)) {
        draw_pad(canvas, Point::new(MARGIN + at * PAD.width as i32, top), held);
    }
}

fn draw_pad(canvas: &mut Canvas<'_>, corner: Point, held: Buttons) {
    canvas.shade(Rectangle::new(corner, PAD - Size::new(2, 0)));
    let others = OTHER_BUTTONS.into_iter().filter(|(button, _)| held & button != 0);
    for (button, [left, top, width, height]) in BUTTONS.into_iter().chain(others) {
        let area = Rectangle::new(corner + Point::new(left.into(), top.into()), Size::new(width.into(), height.into()));
        canvas.fill(area, if held & button != 0 { Rgb888::CSS_GOLD } else { Rgb888::CSS_DIM_GRAY });
    }
}
