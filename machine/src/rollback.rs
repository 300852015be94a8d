//! A machine as a session sees it: a ring of states, and resimulation that keeps to the frame's time budget.

use contra_netplay::{
    Frame,
    session::{Game, Input, KEPT_STATES, Played, Visibility},
};

use crate::{
    command::CommandKind,
    machine::{Fault, Machine},
    runner::Runner,
};

/// However slow the computer, a slice has this many frames, so that it gains on the game, which advances by one.
const SHORTEST_SLICE: u32 = 2;

struct KeptFrame<State> {
    /// The state before this frame.
    state: State,
    input: Input,
    played: Played,
}

/// The last frames of a match.
///
/// When a guess at another player's input turns out wrong, the frames since then are *resimulated*: run again, hidden. If
/// that doesn't fit in one frame's time, it goes on in slices, while the wrongly predicted game stays on screen.
pub struct Rollback<M: Machine> {
    ring: Vec<KeptFrame<M::State>>,
    /// The next frame to be shown.
    frame: Frame,
    /// The last frame whose state follows from the latest inputs. It is never after `frame`.
    corrected_to: Frame,
    /// Where the game on screen is kept while the machine runs a slice.
    predicted: M::State,
    has_broken_down: bool,
    last_command: Option<CommandKind>,
    last_jump: Option<Frame>,
}

impl<M: Machine> Rollback<M> {
    /// The machine's state now is that of frame 0.
    pub fn new(machine: &M) -> Self {
        let start = machine.save_state();
        let kept = |_| KeptFrame { state: start.clone(), input: Input::default(), played: Played::default() };
        Self {
            ring: (0..KEPT_STATES).map(kept).collect(),
            frame: Frame(0),
            corrected_to: Frame(0),
            predicted: start,
            has_broken_down: false,
            last_command: None,
            last_jump: Some(Frame(0)),
        }
    }

    /// The game to give a session.
    pub fn as_game<'a>(&'a mut self, runner: &'a mut Runner<M>) -> RollbackGame<'a, M> {
        RollbackGame { rollback: self, runner }
    }

    /// The state before one of the last [`KEPT_STATES`] frames.
    pub fn state(&self, frame: Frame) -> &M::State {
        &self.kept(frame).state
    }

    /// The host's command that was carried out on one of those frames, if any was.
    pub fn command_at(&self, frame: Frame) -> Option<&[u8]> {
        debug_assert!(self.has_corrected_state(frame) && frame < self.corrected_to);
        self.kept(frame).input.command.as_deref()
    }

    /// The machine has had a fault, so no later frame can be played.
    pub fn has_broken_down(&self) -> bool {
        self.has_broken_down
    }

    /// The kind of the host's latest command, if one has arrived since the last call.
    pub fn take_last_command(&mut self) -> Option<CommandKind> {
        self.last_command.take()
    }

    /// A *jump* is where the game goes on from a state instead of from the frame before. Gives the frame of the latest, if
    /// there has been one since the last call.
    pub fn take_last_jump(&mut self) -> Option<Frame> {
        self.last_jump.take()
    }

    pub(crate) fn has_jumped(&self) -> bool {
        self.last_jump.is_some()
    }

    /// Whether the state at that frame follows from the latest inputs, and is still kept.
    fn has_corrected_state(&self, frame: Frame) -> bool {
        frame <= self.corrected_to && ((self.frame - frame) as usize) < KEPT_STATES
    }

    fn kept(&self, frame: Frame) -> &KeptFrame<M::State> {
        &self.ring[frame.slot(KEPT_STATES)]
    }

    fn kept_mut(&mut self, frame: Frame) -> &mut KeptFrame<M::State> {
        &mut self.ring[frame.slot(KEPT_STATES)]
    }
}

/// A [`Rollback`], and the runner that plays its frames.
pub struct RollbackGame<'a, M: Machine> {
    rollback: &'a mut Rollback<M>,
    runner: &'a mut Runner<M>,
}

impl<M: Machine> RollbackGame<'_, M> {
    /// Resimulates as many of the outstanding frames as there is time for. The rest wait for the next call.
    pub fn resimulate_a_slice(&mut self) {
        let cost = self.runner.frame_cost();
        let time_to_run_ahead = cost.hidden * self.runner.frames_ahead() as u32;
        let time = cost.time_to_resimulate(self.runner.machine().info().frame_period).saturating_sub(time_to_run_ahead);
        let (began, first) = (self.runner.clock().now(), self.rollback.corrected_to);
        self.resimulate_while(|frame, runner| {
            frame - first < SHORTEST_SLICE || runner.clock().now() - began + cost.hidden <= time
        });
    }

    /// Resimulates all that is outstanding, however long that takes. Returns the frame after the last that could be played.
    pub fn finish_resimulating(&mut self) -> Frame {
        self.resimulate_while(|_, _| true);
        self.rollback.corrected_to
    }

    fn resimulate_while(&mut self, may_play: impl Fn(Frame, &Runner<M>) -> bool) {
        let (first, end) = (self.rollback.corrected_to, self.rollback.frame);
        if first == end {
            return;
        }
        self.runner.machine().save_state_into(&mut self.rollback.predicted);
        self.runner.machine_mut().load_state(self.rollback.state(first));
        for frame in first.until(end) {
            if !may_play(frame, self.runner) {
                return self.runner.machine_mut().load_state(&self.rollback.predicted);
            }
            self.play(frame, Visibility::Hidden);
        }
    }

    fn play(&mut self, frame: Frame, visibility: Visibility) {
        let rollback = &mut *self.rollback;
        if rollback.has_broken_down {
            return;
        }
        match self.runner.run_input(&rollback.kept(frame).input, visibility) {
            Err(Fault) => rollback.has_broken_down = true,
            Ok(played) if frame == rollback.corrected_to => {
                rollback.corrected_to = frame + 1;
                rollback.kept_mut(frame).played = played;
                self.runner.machine().save_state_into(&mut rollback.kept_mut(frame + 1).state);
            }
            // It went on from a wrong prediction, and a later slice will play it again.
            Ok(_) => {}
        }
    }
}

impl<M: Machine> Game for RollbackGame<'_, M> {
    fn advance(&mut self, input: &Input, visibility: Visibility) {
        let frame = self.rollback.frame;
        self.rollback.kept_mut(frame).input = input.clone();
        self.resimulate_a_slice();
        self.rollback.frame = frame + 1;
        self.play(frame, visibility);
    }

    fn resimulate(&mut self, from: Frame, inputs: &[Input]) {
        let rollback = &mut *self.rollback;
        let end = from + inputs.len() as u32;
        debug_assert!(end >= rollback.frame, "a resimulation reaches the current frame");
        for (frame, input) in from.until(end).zip(inputs) {
            rollback.kept_mut(frame).input = input.clone();
        }
        // The inputs go past the current frame after an import, or as a match closes. There is then no predicted game to
        // show between slices.
        let must_finish_now = end > rollback.frame;
        rollback.frame = end;
        rollback.corrected_to = rollback.corrected_to.min(from);
        if must_finish_now {
            self.resimulate_while(|_, _| true);
        }
    }

    fn corrected_to(&self) -> Frame {
        self.rollback.corrected_to
    }

    fn played(&self, frame: Frame) -> Played {
        debug_assert!(self.rollback.has_corrected_state(frame) && self.rollback.has_corrected_state(frame + 1));
        self.rollback.kept(frame).played
    }

    fn hash(&self, frame: Frame) -> u64 {
        debug_assert!(self.rollback.has_corrected_state(frame));
        M::hash(self.rollback.state(frame))
    }

    fn export(&self, frame: Frame) -> Vec<u8> {
        debug_assert!(self.rollback.has_corrected_state(frame));
        self.runner.machine().pack_state(self.rollback.state(frame))
    }

    fn import(&mut self, frame: Frame, state: &[u8]) -> Result<(), String> {
        let state = self.runner.check_state(state).map_err(|error| error.to_string())?;
        // Before its first import, a guest or spectator still has its own game in the machine. Keep that for after the match.
        self.runner.park_own_game();
        self.runner.machine_mut().load_state(&state);
        let rollback = &mut *self.rollback;
        rollback.kept_mut(frame).state = state;
        rollback.frame = frame;
        rollback.corrected_to = frame;
        rollback.last_jump = Some(frame);
        Ok(())
    }

    fn check(&mut self, command: &[u8]) -> Result<(), String> {
        self.rollback.last_command = Some(self.runner.check_command(command).map_err(|error| error.to_string())?);
        Ok(())
    }
}
