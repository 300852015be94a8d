//! What is drawn over a match: who it is waiting for, and the link's figures. A player who is alone gets only run-ahead's.

use std::{
    collections::VecDeque,
    fmt::{self, Write},
    time::Duration,
};

use contra_machine::MAX_FRAMES_AHEAD;
use contra_netplay::{
    Name,
    room::Role,
    session::{Gauges, HoldReason, Step},
    wire::Pause,
};
use embedded_graphics::{pixelcolor::Rgb888, prelude::*};

use super::{
    canvas::{Canvas, Place},
    hotkeys::Hotkeys,
};

/// A shorter pause is a hiccup, and not worth a word.
pub(crate) const NOTICEABLE_PAUSE: Duration = Duration::from_millis(250);
const FRAMES_A_COLUMN: u32 = 3;
/// As wide as the figures above it, and so about six seconds.
const COLUMNS: usize = 115;
const GRAPH_HEIGHT: u32 = 22;
const PING_MS_A_PIXEL: u128 = 15;
const RUN_AHEAD_LINES: [&str; MAX_FRAMES_AHEAD + 1] = ["run-ahead 0", "run-ahead 1", "run-ahead 2", "run-ahead 3"];

/// How the player reaches the room's menu.
#[derive(Clone, Copy)]
pub(crate) enum WayToRoom {
    /// The left one of these opens the room screen.
    Button(Hotkeys),
    /// The edge has a panel of its own.
    Panel,
}

/// As in "To stop waiting, open Room".
impl fmt::Display for WayToRoom {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Button(hotkeys) => write!(formatter, "press {}", hotkeys.room_button()),
            Self::Panel => formatter.write_str("open Room"),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Column {
    ping: Duration,
    deepest_rollback: u8,
    held: bool,
}

pub(crate) struct Overlay {
    /// What run-ahead took for the last picture.
    pub(crate) frames_ahead: usize,
    columns: VecDeque<Column>,
    frames: u32,
    /// Reused, so that drawing allocates nothing.
    text: String,
}

impl Default for Overlay {
    fn default() -> Self {
        let columns = vec![Column::default(); COLUMNS].into();
        Self { frames_ahead: 0, columns, frames: 0, text: String::with_capacity(256) }
    }
}

impl Overlay {
    pub(crate) fn add_frame(&mut self, step: Step, gauges: Gauges) {
        if self.frames.is_multiple_of(FRAMES_A_COLUMN) {
            self.columns.pop_front();
            self.columns.push_back(Column { ping: gauges.ping, ..Column::default() });
        }
        self.frames += 1;
        let column = &mut self.columns[COLUMNS - 1];
        match step {
            Step::Advanced { resimulated } => column.deepest_rollback = column.deepest_rollback.max(resimulated),
            Step::Held(_) | Step::AwaitingState => column.held = true,
        }
    }

    fn write(&mut self, text: fmt::Arguments<'_>) -> &str {
        self.text.clear();
        // Writing to a string can't fail.
        let _ = self.text.write_fmt(text);
        &self.text
    }

    /// The graph has ping as a line, rollback depth as bars, and holds in red.
    pub(crate) fn draw_figures(&mut self, canvas: &mut Canvas<'_>, gauges: Gauges, is_relayed: bool) {
        let last_second = self.columns.iter().rev().take(60 / FRAMES_A_COLUMN as usize);
        let rollback = last_second.map(|column| column.deepest_rollback).max().unwrap_or(0);
        let (ping, jitter, loss) = (gauges.ping.as_millis(), gauges.jitter.as_millis(), gauges.loss * 100.0);
        let (delay, route) = (gauges.delay, if is_relayed { "relayed" } else { "direct" });
        let run_ahead = RUN_AHEAD_LINES[self.frames_ahead];
        let text = self.write(format_args!(
            "ping  {ping:4} ms {route:>9}\njitter{jitter:4} ms loss {loss:3.0}%\ndelay {delay:4}  rollback {rollback:2}\n\
            {run_ahead}"
        ));
        let graph = canvas.panel(text, Place::Corner, GRAPH_HEIGHT);
        let floor = graph.top_left.y + GRAPH_HEIGHT as i32 - 1;
        for (x, column) in (graph.top_left.x..).zip(&self.columns) {
            let at = |height: u128| Point::new(x, floor - height.min(u128::from(GRAPH_HEIGHT) - 2) as i32);
            let (height, colour) = if column.held {
                (u128::MAX, Rgb888::CSS_TOMATO)
            } else {
                (u128::from(column.deepest_rollback) * 2, Rgb888::CSS_GOLD)
            };
            canvas.line(at(0), at(height), if height == 0 { Rgb888::CSS_DIM_GRAY } else { colour });
            let ping = at(column.ping.as_millis() / PING_MS_A_PIXEL);
            canvas.line(ping, ping, Rgb888::CSS_AQUAMARINE);
        }
    }

    pub(crate) fn draw_absence(
        &mut self,
        canvas: &mut Canvas<'_>,
        peer: &Name,
        reason: HoldReason,
        way_to_play_on: Option<WayToRoom>,
    ) {
        // It doesn't name Select + Start, which does the same, since on many handhelds that quits the frontend.
        let choice = fmt::from_fn(|text| match way_to_play_on {
            Some(way) => write!(text, "\n\nTo stop waiting,\n{way}\nand choose Play on"),
            None => Ok(()),
        });
        let text = match reason {
            HoldReason::Lost(time) => {
                self.write(format_args!("{peer} is missing\nReconnecting for {} s{choice}", time.as_secs()))
            }
            HoldReason::Paused(time) if time >= NOTICEABLE_PAUSE => self.write(format_args!("{peer} paused{choice}")),
            _ => return,
        };
        canvas.panel(text, Place::Centre, 0);
    }

    pub(crate) fn draw_awaiting_new_host(&mut self, canvas: &mut Canvas<'_>, host: &Name) {
        canvas.panel(self.write(format_args!("{host} left\nWaiting for a new host")), Place::Centre, 0);
    }

    pub(crate) fn draw_pause(
        &mut self,
        canvas: &mut Canvas<'_>,
        Pause { by, go_back }: &Pause,
        role: Role,
        way: WayToRoom,
    ) {
        let next_step = fmt::from_fn(|text| match (role, way) {
            // An edge with a panel has buttons for these beside the picture.
            (Role::Spectator, _) | (_, WayToRoom::Panel) => Ok(()),
            (Role::Host, _) if go_back.is_some() => write!(text, "\n\nTo answer,\n{way}"),
            (_, WayToRoom::Button(_)) => text.write_str("\n\nStart (Enter key) resumes"),
        });
        let text = match go_back {
            Some(seconds) => self.write(format_args!("{by}\nasks to go back {seconds} s{next_step}")),
            None => self.write(format_args!("{by} paused{next_step}")),
        };
        canvas.panel(text, Place::Centre, 0);
    }
}

/// For a player who is alone, and so has no other figures.
pub(crate) fn draw_frames_ahead(canvas: &mut Canvas<'_>, frames: usize) {
    canvas.panel(RUN_AHEAD_LINES[frames], Place::Corner, 0);
}
