//! One player: a frontend's loop around a session, and hands on a pad.

use std::time::{Duration, Instant};

use contra_netplay::{
    Epoch, Frame, Pad, Wiring,
    session::{Arrival, Config, Event, Game, Input, Session, Step},
    wire::Sync,
};
use rand::{RngExt, rngs::StdRng};

use crate::toy::Toy;

pub(crate) const PERIOD: Duration = Duration::from_micros(16_639);
pub(crate) const ROLLBACK: Config = Config {
    sync: Sync::Rollback,
    delay: None,
    frame_period: PERIOD,
    frame_cost: Duration::from_millis(1),
    adopts_states: true,
    wiring: Wiring::STRAIGHT,
};
pub(crate) const LOCKSTEP: Config = Config { sync: Sync::Lockstep, ..ROLLBACK };

/// Confirmed frames in a row, from the start or from an imported state.
pub(crate) struct Stretch {
    pub(crate) first: Frame,
    pub(crate) first_state: u64,
    /// From here on, a guest was playing on without the host.
    pub(crate) alone_from: Option<Frame>,
    /// Each frame's input as this machine played it, and the state after it.
    pub(crate) frames: Vec<(Input, u64)>,
}

pub(crate) struct Machine {
    pub(crate) config: Config,
    pub(crate) period: Duration,
    pub(crate) session: Option<Session>,
    pub(crate) game: Toy,
    pub(crate) paused_since: Option<Duration>,
    pub(crate) inbox: Vec<(Instant, Epoch, Arrival)>,
    /// The chance of a change of pad on each frame.
    pub(crate) restlessness: f64,
    pub(crate) pad: Pad,
    pub(crate) pressed: Vec<Pad>,
    pub(crate) stretches: Vec<Stretch>,
    pub(crate) events: Vec<Event>,
    pub(crate) steps: Vec<Step>,
}

impl Machine {
    pub(crate) fn new(config: Config) -> Self {
        Self {
            config,
            period: PERIOD,
            session: None,
            game: Toy::new(),
            paused_since: None,
            inbox: Vec::new(),
            restlessness: 0.1,
            pad: Pad(0),
            pressed: Vec::new(),
            stretches: Vec::new(),
            events: Vec::new(),
            steps: Vec::new(),
        }
    }

    pub(crate) fn session(&mut self) -> &mut Session {
        self.session.as_mut().expect("the machine is in a match")
    }

    pub(crate) fn count(&self, is_wanted: impl Fn(&Event) -> bool) -> usize {
        self.events.iter().filter(|event| is_wanted(event)).count()
    }

    pub(crate) fn run_frame(&mut self, now: Instant, dice: &mut StdRng) {
        self.move_hands(dice);
        let Some(session) = &mut self.session else { return };
        self.game.work_on_replay(self.game.replay_speed.map_or(0, |most| dice.random_range(1..=most)));
        for (at, epoch, arrival) in self.inbox.drain(..) {
            session.handle(at, epoch, arrival, &mut self.game);
        }
        for (first, first_state) in self.game.imports.drain(..) {
            self.stretches.push(Stretch { first, first_state, alone_from: None, frames: Vec::new() });
        }
        session.begin_frame(now, self.pad);
        self.steps.push(session.run_frame(now, &mut self.game));
        self.events.extend(std::iter::from_fn(|| session.poll_event()));
        if let Some(stretch) = self.stretches.last_mut().filter(|_| session.is_playing()) {
            let new = (stretch.first + stretch.frames.len() as u32).until(session.confirmed());
            stretch.frames.extend(new.map(|frame| (self.game.input(frame).clone(), self.game.hash(frame + 1))));
        }
    }

    /// Like a person, it presses nothing new before it has a game, or once the picture has stood still for a moment.
    fn move_hands(&mut self, dice: &mut StdRng) {
        let is_moving = self.steps.iter().rev().take(6).any(|step| matches!(step, Step::Advanced { .. }));
        let is_seated = self.events.contains(&Event::Seated);
        let pad = match self.restlessness {
            0.0 => Pad(0),
            chance if dice.random_bool(chance) => Pad(self.pad.0 ^ 1 << dice.random_range(0..16)),
            _ => self.pad,
        };
        if is_moving && is_seated && pad != self.pad {
            self.pad = pad;
            self.pressed.push(pad);
        }
    }
}
