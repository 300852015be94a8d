//! Which input each frame was played with, which it should have had, and resimulating where the two differ.

use std::{collections::VecDeque, sync::Arc};

use super::{
    Game, Input, KEPT_STATES, Visibility,
    input_log::{InputLog, KEPT_FRAMES},
};
use crate::{Frame, Pad, SEATS, Seat, Seats, Wiring, wire::MAX_STATE_LEN};

/// Unconfirmed frames may not push the confirmed state out of the game's ring.
const MAX_UNCONFIRMED: u32 = KEPT_STATES as u32 - 2;
/// A game may go on from a wrong prediction for this many frames while a resimulation goes on in slices. It then
/// holds, since a resimulation that is no faster than the game would otherwise never catch up.
const MAX_MISPREDICTED: u32 = 60;

/// The most bytes of commands in any [`KEPT_FRAMES`] frames. Commands are kept with their frames' input, so this bounds
/// what a host can make a guest store.
const MAX_COMMAND_BYTES: usize = 2 * MAX_STATE_LEN;

/// A decision that changes what a frame plays.
pub(super) enum FrameChange {
    Command(Arc<[u8]>),
    Rewire(Wiring),
}

pub(super) struct Timeline {
    /// The next frame to be played.
    pub(super) frame: Frame,
    /// The state at this frame is final.
    pub(super) confirmed: Frame,
    /// For a guest, the first frame that may still get a decision.
    pub(super) decided_to: Option<Frame>,
    /// This computer may confirm no further, so that an election or an unseating can't undo a confirmed frame. A guest
    /// gets the limit from the host, and the host from its guests. `None` is no limit.
    pub(super) confirmable_to: Option<Frame>,
    /// The first of the confirmed frames in a row that had every pad at rest.
    pub(super) at_rest_since: Frame,
    /// Whether the last confirmed frame was between scenes.
    pub(super) blank: bool,
    /// The game has no state from before this frame.
    oldest_state: Frame,
    /// The last frame that the game was at with no resimulation under way.
    last_corrected_at: Frame,
    logs: Box<[InputLog; SEATS]>,
    /// In the order of their frames, at most one a frame. Each is kept until no resimulation can reach it.
    changes: VecDeque<(Frame, FrameChange)>,
    /// The frame and length of each command in the [`KEPT_FRAMES`] frames up to the latest one.
    command_lens: VecDeque<(Frame, usize)>,
    /// The wiring from before the first of `changes`.
    first_wiring: Wiring,
    /// A ring of the input that each of the last [`KEPT_FRAMES`] frames was last played with.
    played_with: Vec<Input>,
    /// Scratch space, so that a resimulation doesn't allocate.
    resimulated_inputs: Vec<Input>,
}

impl Timeline {
    /// With every seat vacant.
    pub(super) fn new(frame: Frame, wiring: Wiring) -> Self {
        Self {
            frame,
            confirmed: frame,
            decided_to: None,
            confirmable_to: None,
            at_rest_since: frame,
            blank: false,
            oldest_state: frame,
            last_corrected_at: frame,
            logs: Box::new(std::array::from_fn(|_| InputLog::vacant(frame))),
            changes: VecDeque::new(),
            command_lens: VecDeque::new(),
            first_wiring: wiring,
            played_with: vec![Input::default(); KEPT_FRAMES],
            resimulated_inputs: Vec::with_capacity(KEPT_STATES),
        }
    }

    pub(super) fn log(&self, seat: Seat) -> &InputLog {
        &self.logs[seat.index()]
    }

    pub(super) fn log_mut(&mut self, seat: Seat) -> &mut InputLog {
        &mut self.logs[seat.index()]
    }

    /// The first frame that lacks input for one of these seats.
    pub(super) fn end_of(&self, seats: Seats) -> Frame {
        seats.iter().map(|seat| self.log(seat).end()).min().unwrap_or(self.frame)
    }

    /// `frame` must be at least [`Self::first_frame_after_changes`].
    pub(super) fn add_change(&mut self, frame: Frame, change: FrameChange) {
        if let FrameChange::Command(command) = &change {
            self.command_lens.retain(|&(earlier, _)| ((frame - earlier) as usize) < KEPT_FRAMES);
            self.command_lens.push_back((frame, command.len()));
        }
        self.changes.push_back((frame, change));
    }

    /// Whether a command of `len` bytes at `frame` is within the limits. A guest gets the host's answer, or a laxer one
    /// if it has joined since the earlier commands.
    pub(super) fn has_room_for_command(&self, frame: Frame, len: usize) -> bool {
        let recent = self.command_lens.iter().filter(|&&(earlier, _)| ((frame - earlier) as usize) < KEPT_FRAMES);
        let recent_bytes: usize = recent.map(|&(_, len)| len).sum();
        len <= MAX_STATE_LEN && recent_bytes + len <= MAX_COMMAND_BYTES
    }

    pub(super) fn wiring_at(&self, frame: Frame) -> Wiring {
        let latest = self.changes.iter().rev().find_map(|(at, change)| match change {
            FrameChange::Rewire(wiring) if *at <= frame => Some(*wiring),
            _ => None,
        });
        latest.unwrap_or(self.first_wiring)
    }

    pub(super) fn first_frame_after_changes(&self) -> Frame {
        self.changes.back().map_or(Frame(0), |&(frame, _)| frame + 1)
    }

    pub(super) fn unconfirmed_changes(&self) -> usize {
        self.changes.iter().filter(|(frame, _)| *frame >= self.confirmed).count()
    }

    /// The first frame that lacks an input, or may lack a decision.
    pub(super) fn known_to(&self) -> Frame {
        self.logs.iter().filter_map(InputLog::known_to).chain(self.decided_to).min().unwrap_or(self.frame)
    }

    /// Whether the game may go on, as far as unconfirmed frames and resimulation are concerned.
    pub(super) fn has_room(&self) -> bool {
        self.frame - self.confirmed < MAX_UNCONFIRMED && self.frame - self.last_corrected_at < MAX_MISPREDICTED
    }

    /// The confirmed state at `frame`, or nothing if the game no longer keeps it.
    pub(super) fn export(&self, frame: Frame, game: &impl Game) -> Vec<u8> {
        let kept = (self.oldest_state..=self.confirmed).contains(&frame) && self.frame - frame <= MAX_UNCONFIRMED;
        if kept { game.export(frame) } else { Vec::new() }
    }

    /// What was played from `from`, or from as far back as is kept, until `end`.
    pub(super) fn inputs(&self, from: Frame, end: Frame) -> (Frame, Vec<Input>) {
        let from = from.max(self.frame.back(KEPT_FRAMES as u32));
        (from, from.until(end).map(|frame| self.input(frame).clone()).collect())
    }

    /// What a recent frame was played with.
    pub(super) fn input(&self, frame: Frame) -> &Input {
        &self.played_with[frame.slot(KEPT_FRAMES)]
    }

    /// What `frame` should be played with: the input that has arrived, and predictions for the rest.
    fn best_input(&self, frame: Frame) -> Input {
        let command = self.changes.iter().find_map(|(at, change)| match change {
            FrameChange::Command(command) if *at == frame => Some(command.clone()),
            _ => None,
        });
        Input { pads: self.best_pads(frame), command }
    }

    pub(super) fn best_pads(&self, frame: Frame) -> [Pad; SEATS] {
        self.wiring_at(frame).connect(std::array::from_fn(|seat| self.logs[seat].get_or_predict(frame)))
    }

    pub(super) fn advance(&mut self, game: &mut impl Game) {
        self.play(self.best_input(self.frame), Visibility::Shown, game);
    }

    /// A spectator's frames are final before they are played.
    pub(super) fn advance_confirmed(&mut self, input: Input, visibility: Visibility, game: &mut impl Game) {
        self.play(input, visibility, game);
        self.confirmed = self.frame.min(game.corrected_to());
    }

    fn play(&mut self, input: Input, visibility: Visibility, game: &mut impl Game) {
        game.advance(&input, visibility);
        self.played_with[self.frame.slot(KEPT_FRAMES)] = input;
        self.frame = self.frame + 1;
    }

    /// Resimulates from the first frame on which the game read a wrong input. Returns how many frames that is.
    pub(super) fn correct(&mut self, game: &mut impl Game) -> u32 {
        if game.corrected_to() >= self.frame {
            self.last_corrected_at = self.frame;
        }
        let mut first_wrong = None;
        for frame in self.confirmed.until(self.frame) {
            let best = self.best_input(frame);
            let played_with = &mut self.played_with[frame.slot(KEPT_FRAMES)];
            if *played_with == best {
                continue;
            }
            // Which pads a frame reads isn't known until a resimulation that is under way has passed it.
            let read = if frame < game.corrected_to() { game.played(frame).pads_read } else { u8::MAX };
            let misread = (0..SEATS).any(|seat| read >> seat & 1 == 1 && played_with.pads[seat] != best.pads[seat]);
            // A light gun takes in the picture even on a frame that doesn't read it.
            let misaimed = played_with.pads.map(|pad| pad.light_gun) != best.pads.map(|pad| pad.light_gun);
            if misread || misaimed || played_with.is_paused() != best.is_paused() || played_with.command != best.command
            {
                first_wrong.get_or_insert(frame);
            }
            *played_with = best;
        }
        first_wrong.map_or(0, |from| self.resimulate(from, game))
    }

    /// Plays on to `end` unseen, as after a repair. Returns how many frames that is.
    pub(super) fn catch_up(&mut self, end: Frame, game: &mut impl Game) -> u32 {
        let from = self.frame;
        let end = end.min(self.confirmed + MAX_UNCONFIRMED);
        if from >= end {
            return 0;
        }
        for frame in from.until(end) {
            self.played_with[frame.slot(KEPT_FRAMES)] = self.best_input(frame);
        }
        self.frame = end;
        self.last_corrected_at = self.last_corrected_at + (end - from);
        self.resimulate(from, game)
    }

    fn resimulate(&mut self, from: Frame, game: &mut impl Game) -> u32 {
        self.resimulated_inputs.clear();
        self.resimulated_inputs
            .extend(from.until(self.frame).map(|frame| self.played_with[frame.slot(KEPT_FRAMES)].clone()));
        game.resimulate(from, &self.resimulated_inputs);
        self.frame - from
    }

    /// Confirms one more frame if it can. [`Self::correct`] must have seen the latest input.
    pub(super) fn confirm_next(&mut self, game: &impl Game) -> Option<Frame> {
        let final_to = self.logs.iter().filter_map(InputLog::final_to).fold(self.known_to(), Frame::min);
        if self.confirmed >= final_to.min(self.confirmable_to.unwrap_or(self.frame)).min(game.corrected_to()) {
            return None;
        }
        let frame = self.confirmed;
        self.confirmed = frame + 1;
        self.blank = game.played(frame).blank;
        if self.played_with[frame.slot(KEPT_FRAMES)].pads.iter().any(|pad| pad.pressed() != 0) {
            self.at_rest_since = self.confirmed;
        }
        if let Some((_, FrameChange::Rewire(wiring))) =
            self.changes.pop_front_if(|(at, _)| (frame - *at) as usize > KEPT_STATES)
        {
            self.first_wiring = wiring;
        }
        Some(self.confirmed)
    }

    /// Whether a state at `frame` is recent enough to resimulate from.
    pub(super) fn can_restart_at(&self, frame: Frame) -> bool {
        frame >= self.oldest_state && self.frame - frame < MAX_UNCONFIRMED
    }

    /// Goes on from a state that the game has just imported at `frame`, and returns the frame that play had reached.
    pub(super) fn restart_at(&mut self, frame: Frame) -> Frame {
        self.confirmed = frame;
        self.oldest_state = frame;
        self.at_rest_since = frame;
        self.last_corrected_at = frame;
        std::mem::replace(&mut self.frame, frame)
    }
}
