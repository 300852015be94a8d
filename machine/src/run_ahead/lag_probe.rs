//! Measures a game's lag on two hidden copies of it. One is given a change of the controls, and the other is not. The lag
//! is the number of frames for which their pictures stay the same.

use crate::{
    input::Controls,
    machine::{Fault, Machine},
    output::Output,
    picture::Picture,
};

struct HiddenCopy<M: Machine> {
    state: M::State,
    controls: Controls,
    picture: Picture,
}

impl<M: Machine> HiddenCopy<M> {
    fn run_frame(&mut self, machine: &mut M) -> Result<(), Fault> {
        machine.load_state(&self.state);
        machine.run_frame(&self.controls, Output { picture: Some(&mut self.picture), sound: None })?;
        machine.save_state_into(&mut self.state);
        Ok(())
    }
}

/// A measurement may be spread over several of the frontend's frames. Its copies don't depend on the game meanwhile.
pub(super) struct LagProbe<M: Machine> {
    copies: [HiddenCopy<M>; 2],
    /// Where the running game is kept while the machine runs the copies.
    running_game: M::State,
    /// How many frames have had equal pictures.
    equal_frames: usize,
    /// The measurement is over once `equal_frames` is this.
    give_up_at: usize,
}

impl<M: Machine> LagProbe<M> {
    /// `state` and `picture` only give the sizes of its memory.
    pub(super) fn new(state: &M::State, picture: &Picture) -> Self {
        let copy = |()| HiddenCopy { state: state.clone(), controls: Controls::default(), picture: picture.clone() };
        Self { copies: [(); 2].map(copy), running_game: state.clone(), equal_frames: 0, give_up_at: 0 }
    }

    /// Gives up any measurement, for one from the machine's state now that compares at most that many frames.
    pub(super) fn start(&mut self, machine: &M, controls: [Controls; 2], frames: usize) {
        for (copy, controls) in self.copies.iter_mut().zip(controls) {
            machine.save_state_into(&mut copy.state);
            copy.controls = controls;
        }
        self.equal_frames = 0;
        self.give_up_at = frames;
    }

    pub(super) fn stop(&mut self) {
        self.give_up_at = self.equal_frames;
    }

    pub(super) fn is_measuring(&self) -> bool {
        self.equal_frames < self.give_up_at
    }

    /// Compares the pictures of one more frame, and gives the lag if they differ. The running game is left as it was.
    pub(super) fn compare_next_frame(&mut self, machine: &mut M) -> Option<usize> {
        if !self.is_measuring() {
            return None;
        }
        machine.save_state_into(&mut self.running_game);
        let outcome = self.copies.iter_mut().try_for_each(|copy| copy.run_frame(machine));
        machine.load_state(&self.running_game);
        if outcome.is_ok() && self.copies[0].picture == self.copies[1].picture {
            self.equal_frames += 1;
            return None;
        }
        self.stop();
        // A fault is for the real frame to find.
        outcome.is_ok().then_some(self.equal_frames)
    }
}
