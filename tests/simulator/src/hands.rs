//! What a person holds on their controllers.

use std::collections::VecDeque;

use contra_machine::{Buttons, buttons};
use contra_netplay::SEATS;
use rand::{RngExt, rngs::StdRng};

const PLAY_ON_CHORD: Buttons = buttons::SELECT | buttons::START;

/// What a person holds on their controllers. They hold nothing until they are told to.
#[derive(Default)]
pub struct Hands {
    /// On each controller.
    pub held: [Buttons; SEATS],
    /// The chance on each frame that a button changes, while a match's game is moving.
    pub change_chance: f64,
    /// What to hold next, one on each such frame, before any more random changes.
    pub script: VecDeque<Buttons>,
    /// What was held after each scripted or random change, since presses were last forgotten.
    pub pressed: Vec<[Buttons; SEATS]>,
    pub(crate) wants_to_play_on: bool,
}

impl Hands {
    /// Makes the next scripted or random change, if one is due.
    pub(crate) fn play(&mut self, dice: &mut StdRng) {
        let first = match self.script.pop_front() {
            Some(scripted) => scripted,
            None if dice.random_bool(self.change_chance) => {
                (self.held[0] ^ 1 << dice.random_range(0..Buttons::BITS)) & !PLAY_ON_CHORD
            }
            None => return,
        };
        if first != self.held[0] {
            // Each controller holds something else, so that a mix-up between them shows.
            self.held = std::array::from_fn(|controller| first.rotate_left(controller as u32));
            self.pressed.push(self.held);
        }
    }

    /// Stops the random changes, and lets go of every button once the game moves.
    pub fn rest(&mut self) {
        self.change_chance = 0.0;
        self.script.push_back(0);
    }

    pub(crate) fn with_play_on_chord(&self) -> [Buttons; SEATS] {
        let mut held = self.held;
        held[0] |= PLAY_ON_CHORD;
        held
    }
}
