//! What is drawn over a replay: how far it has got, and its controls.

use embedded_graphics::{pixelcolor::Rgb888, prelude::*, primitives::Rectangle};

use super::canvas::{Canvas, Place};
use crate::time_text::minutes_and_seconds;

const CONTROLS: &str = "A pause   Left/Right seek\nB stop    Up/Down speed";

pub(crate) enum ReplayStatus {
    Playing {
        speed: u64,
    },
    /// It plays at its own speed, and the player has pressed nothing for a while.
    ControlsHidden,
    Paused,
    Seeking,
    Ended,
}

pub(crate) struct ReplayBar {
    pub(crate) status: ReplayStatus,
    pub(crate) position: u64,
    pub(crate) frames: u64,
    pub(crate) frames_a_second: u64,
}

impl ReplayBar {
    pub(crate) fn draw(&self, canvas: &mut Canvas<'_>) {
        let status = match self.status {
            ReplayStatus::ControlsHidden => {
                canvas.panel("REPLAY", Place::Corner, 0);
                return;
            }
            ReplayStatus::Playing { speed: 1 } => "Playing".into(),
            ReplayStatus::Playing { speed } => format!("Speed x{speed}"),
            ReplayStatus::Paused => "Paused".into(),
            ReplayStatus::Seeking => "Seeking".into(),
            ReplayStatus::Ended => "Ended".into(),
        };
        let [played, length] =
            [self.position, self.frames].map(|frames| minutes_and_seconds(frames / self.frames_a_second));
        let time = format!("{played} / {length}");
        let bar = canvas.panel(&format!("{status:<9}{time:>16}\n{CONTROLS}"), Place::Corner, 4);
        for (frames, colour) in [(self.frames, Rgb888::CSS_DIM_GRAY), (self.position, Rgb888::CSS_GOLD)] {
            let size = Size::new((u64::from(bar.size.width) * frames / self.frames) as u32, 2);
            canvas.fill(Rectangle::new(bar.top_left + Point::new(0, 2), size), colour);
        }
    }
}
