//! Taking a match back by some seconds. Every player keeps the states for that, since any may come to host it.

use std::time::Duration;

use contra_machine::{Command, History, Machine, Rollback, Runner};
use contra_netplay::{Frame, session::Session};

const TIME_BETWEEN_STATES: Duration = Duration::from_secs(1);

/// The confirmed states since the host last did anything to the game. None of them is on another save.
pub(super) struct MatchHistory<M: Machine> {
    pub(super) states: History<M>,
    /// The first frame that has not been looked at.
    next: Frame,
    /// This player's own command to go back. The states from before its target stay.
    pub(super) own_command: Option<Vec<u8>>,
}

impl<M: Machine> MatchHistory<M> {
    pub(super) fn new(machine: &M) -> Self {
        Self { states: History::new(machine, TIME_BETWEEN_STATES), next: Frame(0), own_command: None }
    }

    /// The match has started, or has gone on from an imported state, at that frame.
    pub(super) fn note_jump(&mut self, frame: Frame) {
        self.next = frame;
        self.states.clear();
    }

    /// Call this on every frame.
    pub(super) fn update(&mut self, runner: &mut Runner<M>, session: &Session, rollback: &Rollback<M>) {
        for frame in self.next.until(session.confirmed()) {
            let input = session.confirmed_input(frame);
            if let Some(command) = input.command.as_deref()
                && self.own_command.take_if(|own| own == command).is_none()
            {
                self.states.clear();
            }
            if !input.is_paused() {
                self.states.add_frame(|state| runner.copy_state(rollback.state(frame + 1), state));
            }
        }
        self.next = self.next.max(session.confirmed());
    }

    /// The command that goes back by that many seconds, or as far as there are states, and the save that it brings.
    pub(super) fn command_to_go_back(&mut self, machine: &M, seconds: u8) -> Option<(Vec<u8>, Vec<u8>)> {
        let state = self.states.go_back(Duration::from_secs(seconds.into()))?;
        Some((Command::<M::Cheat>::GoBack(machine.pack_state(state)).encode(), M::battery_in(state).to_vec()))
    }
}
