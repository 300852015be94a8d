//! A replay on screen, under the first pad's control.

use std::time::Duration;

use contra_machine::{
    Buttons, Machine,
    replay::{Playback, PlaybackError, PlaybackEvent, ReplayEnd},
};
use contra_netplay::session::Visibility;

use crate::{
    context::Context,
    notice::Notice,
    ui::{Canvas, Press, Presses, ReplayBar, ReplayStatus},
};

const SEEK_SECONDS: i64 = 10;
const MAX_SPEED: u64 = 8;
/// Frames that are passed over get this much of each of the frontend's frames.
const TIME_FOR_SKIPPING: Duration = Duration::from_millis(10);
/// The controls are shown for this many frames after a press.
const CONTROLS_SHOWN_FOR: u32 = 240;

/// The replay is no longer on screen, by the player's choice or because it can't go on.
pub(crate) struct Stopped;

pub(crate) struct ReplayViewer {
    playback: Playback,
    /// Frames before this one are passed over unseen.
    seek_to: u64,
    speed: u64,
    is_paused: bool,
    presses: Presses,
    frames_since_press: u32,
}

impl ReplayViewer {
    pub(crate) fn new(playback: Playback) -> Self {
        // The button that started it is still down.
        let presses = Presses::with_all_held();
        Self { playback, seek_to: 0, speed: 1, is_paused: false, presses, frames_since_press: 0 }
    }

    pub(crate) fn run_frame<M: Machine>(&mut self, context: &mut Context<M>, held: Buttons) -> Result<(), Stopped> {
        self.frames_since_press = self.frames_since_press.saturating_add(1);
        let result = match self.presses.read(held) {
            Some(Press::Back) => return Err(Stopped),
            Some(press) => self.take_press(context, press).and_then(|()| self.advance(context)),
            None => self.advance(context),
        };
        result.map_err(|error| {
            context.notify(match error {
                PlaybackError::Desync(frame) => Notice::ReplayEndsInDesync { at_second: self.second_of(frame) },
                error => Notice::ReplayCantGoOn(error),
            });
            Stopped
        })
    }

    fn has_ended(&self) -> bool {
        self.playback.position() == self.playback.frames()
    }

    fn is_seeking(&self) -> bool {
        self.playback.position() <= self.seek_to
    }

    fn second_of(&self, frame: u64) -> u64 {
        frame / self.playback.frames_a_second()
    }

    fn take_press<M: Machine>(&mut self, context: &mut Context<M>, press: Press) -> Result<(), PlaybackError> {
        self.frames_since_press = 0;
        match press {
            Press::Choose | Press::Done if self.has_ended() => return self.seek(context, 0),
            Press::Choose | Press::Done => self.is_paused = !self.is_paused,
            Press::Move(0, ..0) => self.speed = MAX_SPEED.min(self.speed * 2),
            Press::Move(0, _) => self.speed = self.speed.div_ceil(2),
            Press::Move(right, _) => {
                let frames = right as i64 * SEEK_SECONDS * self.playback.frames_a_second() as i64;
                return self.seek(context, self.playback.position().max(self.seek_to).saturating_add_signed(frames));
            }
            _ => {}
        }
        Ok(())
    }

    fn seek<M: Machine>(&mut self, context: &mut Context<M>, frame: u64) -> Result<(), PlaybackError> {
        self.seek_to = frame.min(self.playback.frames() - 1);
        Ok(self.playback.jump_towards(self.seek_to, &mut context.runner)?)
    }

    /// Passes over as many frames as are due and there is time for, and shows the next.
    fn advance<M: Machine>(&mut self, context: &mut Context<M>) -> Result<(), PlaybackError> {
        let is_seeking = self.is_seeking();
        if self.has_ended() || self.is_paused && !is_seeking {
            return Ok(());
        }
        let at_speed = self.playback.frames().min(self.playback.position() + self.speed) - 1;
        let frame_to_show = if is_seeking { self.seek_to } else { at_speed };
        let deadline = context.now() + TIME_FOR_SKIPPING;
        while self.playback.position() < frame_to_show && context.now() < deadline {
            self.play(context, Visibility::Hidden)?;
        }
        if is_seeking && self.playback.position() < frame_to_show {
            return Ok(());
        }
        self.play(context, Visibility::Shown)?;
        if self.has_ended() {
            context.notify(match self.playback.end() {
                ReplayEnd::Whole => Notice::ReplayEnded { is_cut_off: false },
                ReplayEnd::CutOff => Notice::ReplayEnded { is_cut_off: true },
                ReplayEnd::Damaged => Notice::ReplayEndsInDamage,
            });
        }
        Ok(())
    }

    fn play<M: Machine>(&mut self, context: &mut Context<M>, visibility: Visibility) -> Result<(), PlaybackError> {
        let is_watched = self.speed == 1 && self.playback.position() >= self.seek_to;
        self.playback.play(&mut context.runner, visibility)?;
        while let Some(event) = self.playback.poll_event() {
            match event {
                PlaybackEvent::Command(kind) if is_watched => context.notify(Notice::ReplayCommand(kind)),
                PlaybackEvent::Players(names) if is_watched => context.notify(Notice::ReplayPlayers(names)),
                PlaybackEvent::Command(_) | PlaybackEvent::Players(_) => {}
                PlaybackEvent::Damage(at) => {
                    context.notify(Notice::ReplaySkipsDamage { at_second: self.second_of(at) })
                }
                PlaybackEvent::Desync { at, resumed_at } => context.notify(Notice::ReplayDesync {
                    at_second: self.second_of(at),
                    resumed_at_second: self.second_of(resumed_at),
                }),
            }
        }
        Ok(())
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas<'_>) {
        let status = match self.speed {
            _ if self.has_ended() => ReplayStatus::Ended,
            _ if self.is_seeking() => ReplayStatus::Seeking,
            _ if self.is_paused => ReplayStatus::Paused,
            1 if self.frames_since_press > CONTROLS_SHOWN_FOR => ReplayStatus::ControlsHidden,
            speed => ReplayStatus::Playing { speed },
        };
        let bar = ReplayBar {
            status,
            position: self.playback.position().max(self.seek_to),
            frames: self.playback.frames(),
            frames_a_second: self.playback.frames_a_second(),
        };
        bar.draw(canvas);
    }
}
