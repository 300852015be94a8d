//! Plays a replay on a console of its own, under the first pad's control.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use contra_console::{Console, Output, Snapshot};
use contra_netplay::{
    Pad,
    session::{HoldReason, Input, Step},
};
use embedded_graphics::{pixelcolor::Rgb888, prelude::*, primitives::Rectangle};

use super::format::{self, Block, Replay, ReplayError};
use crate::{
    clock,
    drawing::{Canvas, Place},
    libretro::Frontend,
    mirrors::Mirrors,
    rollback::{self, Command},
    room_screen::{Press, Presses},
    solo::Solo,
    stopwatch::Stopwatch,
};

const SEEK_SECONDS: i64 = 10;
const MAX_SPEED: u64 = 8;
/// Frames that are passed over get this much of each run.
const TIME_FOR_SKIPPING: Duration = Duration::from_millis(10);
/// States are kept this many frames apart as the replay plays, so that going back is quick.
const MARK_EVERY: u64 = 300;
const MAX_MARKS: usize = 4096;
/// The controls are shown for this many runs after a press.
const SHOWN_FOR: u32 = 240;

#[derive(Clone, Copy, Default)]
struct Position {
    frame: u64,
    block: usize,
    /// Into that block's frames.
    offset: u8,
}

pub(crate) struct Viewer {
    blocks: Vec<Block>,
    frames: u64,
    frames_a_second: u64,
    is_truncated: bool,
    console: Console,
    stopwatch: Stopwatch,
    at: Position,
    /// By frame: a block to start from, and the state there unless that block is one.
    marks: BTreeMap<u64, (usize, Option<Vec<u8>>)>,
    /// Frames before this one are passed over unseen.
    seek_to: u64,
    speed: u64,
    is_paused: bool,
    presses: Presses,
    runs_since_press: u32,
}

impl Viewer {
    pub(crate) fn new(replay: Replay, solo: &Solo) -> Result<Self, ReplayError> {
        let (mut marks, mut frame) = (BTreeMap::new(), 0);
        for (at, block) in replay.blocks.iter().enumerate() {
            match block {
                Block::State { .. } => _ = marks.insert(frame, (at, None)),
                Block::Frames { count, .. } => frame += u64::from(*count),
                _ => {}
            }
        }
        let console = Console::new(solo.console.cartridge(), solo.console.region());
        let mut console = console.map_err(|error| ReplayError::Damaged(error.to_string()))?;
        console.emulation_revision = replay.header.emulation_revision;
        let mut presses = Presses::default();
        // The button that started it is still down.
        presses.read(u16::MAX, false, false);
        let mut viewer = Self {
            frames: frame,
            frames_a_second: replay.frames_a_second(),
            is_truncated: replay.is_truncated,
            blocks: replay.blocks,
            console,
            stopwatch: solo.stopwatch.clone(),
            at: Position::default(),
            marks,
            seek_to: 0,
            speed: 1,
            is_paused: false,
            presses,
            runs_since_press: 0,
        };
        viewer.go_to_mark(0).map_err(ReplayError::Damaged)?;
        Ok(viewer)
    }

    pub(crate) fn console(&self) -> &Console {
        &self.console
    }

    pub(crate) fn state(&self) -> Snapshot {
        let mut state = self.console.snapshot();
        state.borrowed = true;
        state
    }

    /// To the last one that is not after `frame`.
    fn go_to_mark(&mut self, frame: u64) -> Result<(), String> {
        let (&frame, (block, state)) = self.marks.range(..=frame).next_back().ok_or("no first state")?;
        let ((Some(state), _) | (_, Some(Block::State { state, .. }))) = (state, self.blocks.get(*block)) else {
            return Err("no first state".into());
        };
        let state = rollback::vet(&mut self.console, state)?;
        self.console.restore(&state);
        self.at = Position { frame, block: *block, offset: 0 };
        Ok(())
    }

    fn seek(&mut self, frame: u64) -> Result<(), String> {
        self.seek_to = frame.min(self.frames - 1);
        let is_mark_nearer =
            self.marks.range(self.at.frame + 1..).next().is_some_and(|(&mark, _)| mark <= self.seek_to);
        if self.seek_to < self.at.frame || is_mark_nearer { self.go_to_mark(self.seek_to) } else { Ok(()) }
    }

    /// Plays the next frame. Returns whether the game is still the one that was recorded.
    fn play(&mut self, frontend: &Frontend, output: Output) -> Result<bool, String> {
        let (mut input, is_watched) = (Input::default(), self.speed == 1 && self.at.frame >= self.seek_to);
        let (count, changes, hash) = loop {
            match self.blocks.get(self.at.block).ok_or("it ends too soon")? {
                Block::Frames { count, changes, hash } if *count > 0 => break (*count, changes, *hash),
                Block::State { is_jump: true, state, .. } => {
                    let state = rollback::vet(&mut self.console, state)?;
                    self.console.restore(&state);
                }
                Block::Command(command) => {
                    let deed = Command::check(&mut self.console, command)?.deed();
                    is_watched.then(|| frontend.say(&format!("The host {deed}.")));
                    input.command = Some(command[..].into());
                }
                Block::Players(names) if is_watched => {
                    frontend.say(&format!(
                        "Playing: {}.",
                        Vec::from_iter(names.iter().map(ToString::to_string)).join(", ")
                    ));
                }
                _ => {}
            }
            self.at.block += 1;
        };
        input.pads = format::pads_at(changes, self.at.offset).map(|pad| Pad(pad.into()));
        rollback::play(&mut self.console, &mut self.stopwatch, &input, output).map_err(|fault| fault.to_string())?;
        (self.at.frame, self.at.offset) = (self.at.frame + 1, self.at.offset + 1);
        if self.at.offset < count {
            return Ok(true);
        }
        (self.at.block, self.at.offset) = (self.at.block + 1, 0);
        let (state, frame) = (self.console.snapshot(), self.at.frame);
        let is_true = hash.is_none_or(|hash| hash == state.hash().to_le_bytes());
        if is_true
            && self.marks.len() < MAX_MARKS
            && self.marks.range(frame.saturating_sub(MARK_EVERY)..=frame).next().is_none()
        {
            self.marks.insert(frame, (self.at.block, Some(self.console.pack_state(&state))));
        }
        Ok(is_true)
    }

    fn play_checked(&mut self, frontend: &Frontend, output: Output) -> Result<(), String> {
        if self.play(frontend, output)? {
            return Ok(());
        }
        let time = self.time(self.at.frame);
        let Some(next) =
            self.marks.range(self.at.frame..).next().map(|(&frame, _)| frame).filter(|&next| next < self.frames)
        else {
            return Err(format!("a desync from the recorded match at {time}"));
        };
        frontend
            .say(&format!("A desync from the recorded match at {time}. The replay goes on from {}.", self.time(next)));
        self.go_to_mark(next)
    }

    fn time(&self, frame: u64) -> String {
        clock::minutes_and_seconds(frame / self.frames_a_second)
    }

    fn obey(&mut self, press: Press) -> Result<(), String> {
        self.runs_since_press = 0;
        match press {
            Press::Choose | Press::Done if self.at.frame == self.frames => return self.seek(0),
            Press::Choose | Press::Done => self.is_paused = !self.is_paused,
            Press::Move(0, ..0) => self.speed = MAX_SPEED.min(self.speed * 2),
            Press::Move(0, _) => self.speed = self.speed.div_ceil(2),
            Press::Move(right, _) => {
                let frames = right as i64 * SEEK_SECONDS * self.frames_a_second as i64;
                return self.seek(self.at.frame.max(self.seek_to).saturating_add_signed(frames));
            }
            _ => {}
        }
        Ok(())
    }

    /// Returns whether a frame has been shown.
    fn advance(&mut self, frontend: &Frontend, output: Output) -> Result<bool, String> {
        let (began, is_seeking) = (Instant::now(), self.at.frame <= self.seek_to);
        if self.at.frame == self.frames || self.is_paused && !is_seeking {
            return Ok(false);
        }
        let shown = if is_seeking { self.seek_to } else { self.frames.min(self.at.frame + self.speed) - 1 };
        while self.at.frame < shown && began.elapsed() < TIME_FOR_SKIPPING {
            self.play_checked(frontend, Output::default())?;
        }
        if is_seeking && self.at.frame < shown {
            return Ok(false);
        }
        self.play_checked(frontend, output)?;
        if self.at.frame == self.frames {
            frontend.say(match self.is_truncated {
                true => "The replay ends here, where its file is cut off.",
                false => "The replay has ended.",
            });
        }
        Ok(true)
    }

    /// The step is [`Step::Outside`] once the replay has been stopped.
    pub(crate) fn run_frame(&mut self, frontend: &Frontend, pad: Pad, output: Output, mirrors: &mut Mirrors) -> Step {
        self.runs_since_press = self.runs_since_press.saturating_add(1);
        let obeyed = match self.presses.read(pad.0, false, false) {
            Some(Press::Back) => return Step::Outside,
            press => press.map_or(Ok(()), |press| self.obey(press)),
        };
        match obeyed.and_then(|()| self.advance(frontend, output)) {
            Ok(true) => {
                mirrors.show_watched(&mut self.console);
                Step::Advanced { resimulated: 0 }
            }
            Ok(false) => Step::Held(HoldReason::Input),
            Err(why) => {
                frontend.say(&format!("The replay can't go on: {why}."));
                Step::Outside
            }
        }
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas<'_>) {
        let state = match self.speed {
            _ if self.at.frame == self.frames => "Ended".into(),
            _ if self.at.frame <= self.seek_to => "Seeking".into(),
            _ if self.is_paused => "Paused".into(),
            1 if self.runs_since_press > SHOWN_FOR => {
                canvas.panel("REPLAY", Place::Corner, 0);
                return;
            }
            1 => "Playing".into(),
            speed => format!("Speed x{speed}"),
        };
        let (frame, keys) = (self.at.frame.max(self.seek_to), "A pause   Left/Right seek\nB stop    Up/Down speed");
        let time = format!("{} / {}", self.time(frame), self.time(self.frames));
        let bar = canvas.panel(&format!("{state:<9}{time:>16}\n{keys}"), Place::Corner, 4);
        for (width, colour) in [(self.frames, Rgb888::CSS_DIM_GRAY), (frame, Rgb888::CSS_GOLD)] {
            let size = Size::new((u64::from(bar.size.width) * width / self.frames) as u32, 2);
            canvas.fill(Rectangle::new(bar.top_left + Point::new(0, 2), size), colour);
        }
    }
}
