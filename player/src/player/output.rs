//! What the player sees and hears of a frame.

use std::fmt::{self, Write};

use contra_machine::{Machine, Picture, Sound};
use contra_netplay::Seats;

use super::state::Player;
use crate::{
    context::Context,
    mode::{GameOnScreen, Mode},
    room::Room,
    ui::{Canvas, OwnBadge, WayToRoom, draw_frames_ahead, draw_replay_pads, draw_voice_badges},
};

/// A frame's picture and sound, with everything of Contra's own in them.
pub struct FrameOutput<'a> {
    /// The last one again if the game was held, or no picture was wanted. With something drawn on it, it is in XRGB8888,
    /// and a small one may be up to [`crate::ui::MAX_MAGNIFICATION`] times as wide or high as the machine's.
    pub picture: &'a Picture,
    /// Left and right in turn. It is empty if no sound was wanted.
    pub sound: &'a [i16],
}

fn write_status<M: Machine>(line: &mut String, context: &Context<M>, room: Option<&Room<M>>) -> fmt::Result {
    match (context.games.lacked(), &context.games.wanted, room) {
        (Some(lacked), ..) => write!(line, "You need {}", lacked.title),
        (None, Some(wanted), _) => write!(line, "Loading {}", wanted.game.title),
        (None, None, Some(room)) => room.write_status(&context.game_info, line),
        (None, None, None) if context.is_testing_core => write!(line, "Testing {}", context.game_info.core),
        (None, None, None) => Ok(()),
    }
}

impl<M: Machine> Player<M> {
    /// What the player is waiting for, if anything. It is for an edge that shows notices in its own way.
    pub fn status_line(&self) -> String {
        let mut line = String::new();
        // Writing to a string can't fail.
        let _ = write_status(&mut line, &self.context, self.mode.room());
        line
    }

    /// How many frames run-ahead took for the last picture.
    pub fn frames_ahead(&self) -> usize {
        self.context.runner.frames_ahead()
    }

    /// Draws over the last frame, and mixes the others' voices in. Call it at most once a frame. `crosshair` is the pixel
    /// at which to mark a light gun's aim.
    pub fn output(&mut self, crosshair: Option<(i32, i32)>) -> FrameOutput<'_> {
        let scene = self.room_screen.is_open().then(|| self.scene());
        let now = self.context.now();
        let context = &mut self.context;
        let mut canvas = Canvas::new(context.runner.picture(), &mut self.drawn_picture);
        if let Some(scene) = &scene {
            self.room_screen.draw(&mut canvas, scene, self.notice_board.for_room_screen());
        } else {
            if let Some(at) = crosshair.filter(|_| !self.mode.game_on_screen().is_only_watched()) {
                canvas.crosshair(at);
            }
            let runs_ahead_alone = context.runner.frames_ahead() > 0 && self.mode.game_on_screen() == GameOnScreen::Own;
            if context.settings.shows_overlay && runs_ahead_alone {
                draw_frames_ahead(&mut canvas, context.runner.frames_ahead());
            }
            match &mut self.mode {
                Mode::Solo => {}
                // An edge with a panel has its own time bar and controls.
                Mode::Playback(viewer) if matches!(self.way_to_room, WayToRoom::Panel) => {
                    draw_replay_pads(&mut canvas, &viewer.scene())
                }
                Mode::Playback(viewer) => viewer.draw(&mut canvas),
                Mode::InRoom(room) => room.draw(&mut canvas, now, context.settings.shows_overlay, self.way_to_room),
            }
            self.shortcuts.draw(&mut canvas);
            self.notice_board.draw(&mut canvas, |line| write_status(line, context, self.mode.room()));
        }

        let voice = &mut context.voice;
        let own_badge = match voice.device.microphone() {
            Some(microphone) if microphone.is_on_air => Some(OwnBadge::OnAir),
            Some(_) if voice.sends_on_speech(context.settings.voice.policy) => Some(OwnBadge::Listening),
            Some(_) => Some(OwnBadge::Idle),
            None => None,
        };
        let speaker = |seat| self.mode.room()?.lobby().others().find(|member| member.seats.contains(seat));
        let speakers = Seats::ALL.iter().filter(|&seat| voice.device.is_speaking(seat)).filter_map(speaker);
        draw_voice_badges(&mut canvas, own_badge, speakers.map(|member| &member.status.name));

        let Sound { samples, rate, .. } = context.runner.sound();
        let sound =
            if samples.is_empty() { samples } else { voice.device.mix(samples, *rate as u32, context.settings.voice) };
        FrameOutput { picture: canvas.finish(), sound }
    }
}
