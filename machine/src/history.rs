//! The states of a game's last half minute, to go back to.

use std::{collections::VecDeque, time::Duration};

use crate::machine::Machine;

/// How far a player can go back.
pub const HISTORY_LENGTH: Duration = Duration::from_secs(30);
/// A machine with large states gets longer steps, so that they take no more than this.
const MAX_MEMORY: usize = 256 << 20;

/// States at even steps through the last [`HISTORY_LENGTH`] of play.
pub struct History<M: Machine> {
    /// The oldest first.
    states: VecDeque<M::State>,
    /// Their memory is reused, so that a steady frame allocates nothing.
    spare_states: Vec<M::State>,
    step: Duration,
    frames_a_step: u32,
    frames_since_state: u32,
}

impl<M: Machine> History<M> {
    /// For states about `step` apart, or further if they are large.
    pub fn new(machine: &M, step: Duration) -> Self {
        let most_steps = (MAX_MEMORY / machine.state_memory().max(1)).saturating_sub(1).max(1);
        let step = step.max(HISTORY_LENGTH / most_steps as u32);
        let frames_a_step = step.div_duration_f32(machine.info().frame_period).round().max(1.0) as u32;
        let len = HISTORY_LENGTH.div_duration_f32(step).round() as usize + 1;
        let mut blank = machine.save_state();
        machine.save_state_into(&mut blank);
        Self {
            states: VecDeque::with_capacity(len),
            spare_states: vec![blank; len],
            step,
            frames_a_step,
            frames_since_state: 0,
        }
    }

    /// Call this for each frame that has been played for good. When a state is due, `save_into` is given the place for it.
    pub fn add_frame(&mut self, save_into: impl FnOnce(&mut M::State)) {
        self.frames_since_state += 1;
        if (self.states.is_empty() || self.frames_since_state >= self.frames_a_step)
            && let Some(mut state) = self.spare_states.pop().or_else(|| self.states.pop_front())
        {
            save_into(&mut state);
            self.states.push_back(state);
            self.frames_since_state = 0;
        }
    }

    /// Forgets that much of the latest play, or all but the oldest state. Returns the state from then, unless there is none.
    pub fn go_back(&mut self, time: Duration) -> Option<&M::State> {
        let part_of_step = self.frames_since_state as f32 / self.frames_a_step as f32;
        let steps = (time.div_duration_f32(self.step) - part_of_step).round().max(0.0) as usize;
        let kept = self.states.len().saturating_sub(steps).max(1).min(self.states.len());
        self.spare_states.extend(self.states.drain(kept..));
        self.frames_since_state = 0;
        self.states.back()
    }

    /// The game has gone on from something else.
    pub fn clear(&mut self) {
        self.spare_states.extend(self.states.drain(..));
    }
}
