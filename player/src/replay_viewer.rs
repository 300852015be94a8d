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
    ui::{Canvas, Press, Presses, ReplayControl, ReplayScene, ReplayStatus, Speed, draw_replay_bar},
};

const SEEK_SECONDS: i64 = 10;
/// Frames that are passed over get this much of each of the frontend's frames.
const TIME_FOR_SKIPPING: Duration = Duration::from_millis(10);
/// The controls are shown for this many frames after a press.
const CONTROLS_SHOWN_FOR: u32 = 240;

/// Why the replay is no longer to be on screen.
pub(crate) enum Stopped {
    /// By the player's choice, or because it can't go on.
    ForGood,
    /// The player goes on from the frame on screen.
    ToPlayFromHere,
}

pub(crate) struct ReplayViewer {
    playback: Playback,
    /// Frames before this one are passed over unseen.
    seek_to: u64,
    speed: Speed,
    /// In slow motion, how long the frame on screen has been there.
    frames_shown_for: u64,
    is_paused: bool,
    pads_used: usize,
    shows_pads: bool,
    presses: Presses,
    frames_since_press: u32,
}

impl ReplayViewer {
    pub(crate) fn new(playback: Playback) -> Self {
        // The button that started it is still down.
        let presses = Presses::with_all_held();
        Self {
            pads_used: playback.pads_used(),
            playback,
            seek_to: 0,
            speed: Speed::NORMAL,
            frames_shown_for: 0,
            is_paused: false,
            shows_pads: true,
            presses,
            frames_since_press: 0,
        }
    }

    pub(crate) fn run_frame<M: Machine>(&mut self, context: &mut Context<M>, held: Buttons) -> Result<(), Stopped> {
        self.frames_since_press = self.frames_since_press.saturating_add(1);
        if let Some(control) = self.presses.read(held).and_then(|press| self.meaning_of(press)) {
            self.frames_since_press = 0;
            self.control(context, control)?;
        }
        self.advance(context).map_err(|error| self.fail(context, error))
    }

    fn fail<M: Machine>(&self, context: &mut Context<M>, error: PlaybackError) -> Stopped {
        context.notify(match error {
            PlaybackError::Desync(frame) => Notice::ReplayEndsInDesync { at_second: self.second_of(frame) },
            error => Notice::ReplayCantGoOn(error),
        });
        Stopped::ForGood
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

    /// The frames that have been played, or are about to have been.
    fn position(&self) -> u64 {
        self.playback.position().max(self.seek_to + 1)
    }

    fn meaning_of(&self, press: Press) -> Option<ReplayControl> {
        Some(match press {
            Press::Back => ReplayControl::Stop,
            Press::Done if self.is_paused || self.has_ended() => ReplayControl::PlayFromHere,
            Press::Choose | Press::Done => ReplayControl::TogglePause,
            Press::Shift => ReplayControl::TogglePads,
            Press::Move(0, ..0) => ReplayControl::Faster,
            Press::Move(0, _) => ReplayControl::Slower,
            Press::Move(right, _) if self.is_paused => ReplayControl::Step(right as i64),
            Press::Move(right, _) => {
                let frames = right as i64 * SEEK_SECONDS * self.playback.frames_a_second() as i64;
                ReplayControl::SeekTo(self.position().saturating_add_signed(frames))
            }
            Press::Toggle | Press::Character(_) | Press::Erase | Press::Escape => return None,
        })
    }

    pub(crate) fn control<M: Machine>(
        &mut self,
        context: &mut Context<M>,
        control: ReplayControl,
    ) -> Result<(), Stopped> {
        let mut position = None;
        match control {
            ReplayControl::Stop => return Err(Stopped::ForGood),
            ReplayControl::PlayFromHere => return Err(Stopped::ToPlayFromHere),
            ReplayControl::TogglePause if self.has_ended() => {
                self.is_paused = false;
                position = Some(0);
            }
            ReplayControl::TogglePause => self.is_paused = !self.is_paused,
            ReplayControl::TogglePads => self.shows_pads = !self.shows_pads,
            ReplayControl::Faster => self.speed = self.speed.doubled(),
            ReplayControl::Slower => self.speed = self.speed.halved(),
            ReplayControl::SeekTo(frames) => position = Some(frames),
            ReplayControl::Step(frames) => {
                self.is_paused = true;
                position = Some(self.position().saturating_add_signed(frames));
            }
        }
        let Some(position) = position else { return Ok(()) };
        self.seek(context, position.saturating_sub(1)).map_err(|error| self.fail(context, error))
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
        self.frames_shown_for += 1;
        if !is_seeking && self.frames_shown_for < self.speed.times_slower() {
            return Ok(());
        }
        self.frames_shown_for = 0;
        let at_speed = self.playback.frames().min(self.playback.position() + self.speed.times_faster()) - 1;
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
        let is_watched = self.speed.times_faster() == 1 && self.playback.position() >= self.seek_to;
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

    pub(crate) fn scene(&self) -> ReplayScene {
        ReplayScene {
            status: match () {
                () if self.has_ended() => ReplayStatus::Ended,
                () if self.is_paused => ReplayStatus::Paused,
                () if self.is_seeking() => ReplayStatus::Seeking,
                () => ReplayStatus::Playing,
            },
            speed: self.speed,
            position: self.position(),
            frames: self.playback.frames(),
            frames_a_second: self.playback.frames_a_second(),
            pads: self.playback.last_pads().map(|pad| pad.buttons),
            pads_shown: if self.shows_pads { self.pads_used } else { 0 },
        }
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas<'_>) {
        let scene = self.scene();
        let is_left_alone = scene.status == ReplayStatus::Playing
            && self.speed == Speed::NORMAL
            && self.frames_since_press > CONTROLS_SHOWN_FOR;
        draw_replay_bar(canvas, &scene, !is_left_alone);
    }
}
