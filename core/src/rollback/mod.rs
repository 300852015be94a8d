//! The console as a session sees it: a ring of states, and replays that keep to the frame's time budget.

mod command;
mod worker;

use contra_console::{Console, Fault, Output, Snapshot};
use contra_netplay::{
    Frame,
    session::{Game, Input, KEPT_STATES, Played},
};

pub(crate) use self::command::{Command, play, vet};
use self::worker::Worker;
use crate::stopwatch::Stopwatch;

/// The share of a frame's period that a replay and the frame after it may take. The rest is for painting, for the
/// frontend, and for frames that cost more than the last few did.
const BUDGET: f64 = 0.5;

struct Slot {
    /// The state at this frame.
    state: Box<Snapshot>,
    input: Input,
    played: Played,
}

pub(crate) struct Rollback {
    /// The game on screen. While a replay is on the worker, it goes on from the wrong prediction.
    pub(crate) console: Console,
    pub(crate) stopwatch: Stopwatch,
    pub(crate) output: Output,
    /// The engine has broken down, and no state after [`Game::exact_to`] means anything.
    pub(crate) is_faulty: bool,
    /// What the host has just done, for the guest to be told.
    pub(crate) deed: Option<&'static str>,
    /// Where the game last went on from another machine's state, for the recorder to take.
    pub(crate) jump: Option<Frame>,
    /// The game began as another player's, so no state that arrives may reach this player's save.
    is_borrowed: bool,
    frame: Frame,
    exact_to: Frame,
    /// Whether the worker has been given the frames from `exact_to` on.
    on_worker: bool,
    ring: Vec<Slot>,
    worker: Worker,
}

impl Rollback {
    /// A copy of `own` at frame 0.
    pub(crate) fn new(own: &Console, stopwatch: &Stopwatch, is_borrowed: bool) -> Result<Self, String> {
        let cartridge = own.cartridge();
        let mut console = Console::new(cartridge, own.region()).map_err(|error| error.to_string())?;
        let start = own.snapshot();
        console.restore(&start);
        let slot = |_| Slot { state: Box::new(start.clone()), input: Input::default(), played: Played::default() };
        Ok(Self {
            console,
            stopwatch: stopwatch.clone(),
            output: Output::default(),
            is_faulty: false,
            deed: None,
            jump: Some(Frame(0)),
            is_borrowed,
            frame: Frame(0),
            exact_to: Frame(0),
            on_worker: false,
            ring: (0..KEPT_STATES).map(slot).collect(),
            worker: Worker::start(cartridge.clone(), stopwatch.clone())
                .map_err(|error| format!("Can't start a thread: {error}."))?,
        })
    }

    fn slot(&self, frame: Frame) -> &Slot {
        &self.ring[frame.slot(KEPT_STATES)]
    }

    fn slot_mut(&mut self, frame: Frame) -> &mut Slot {
        &mut self.ring[frame.slot(KEPT_STATES)]
    }

    pub(crate) fn state(&self, frame: Frame) -> &Snapshot {
        &self.slot(frame).state
    }

    /// Takes the frames that the worker has finished, and swaps its console in once it has caught up.
    pub(crate) fn collect(&mut self) {
        while let Some(outcome) = self.worker.poll() {
            let Ok((played, state)) = outcome else { return self.break_down() };
            let frame = self.exact_to;
            self.exact_to = frame + 1;
            self.slot_mut(frame).played = played;
            let stale = std::mem::replace(&mut self.slot_mut(frame + 1).state, state);
            self.worker.recycle(stale);
            if self.exact_to == self.frame {
                self.console.restore(&self.ring[self.frame.slot(KEPT_STATES)].state);
            }
        }
    }

    /// Replays what is outstanding: here if it fits the budget, and otherwise on the worker.
    pub(crate) fn catch_up(&mut self) {
        let frames = self.frame - self.exact_to;
        if frames == 0 {
            return;
        }
        let cost = (self.stopwatch.frame_cost() * (frames + 1)).as_secs_f64();
        let fits = cost * self.console.region().frame_rate() <= BUDGET;
        self.on_worker = !fits && (self.on_worker || self.hand_to_worker());
        if !self.on_worker {
            self.replay_inline();
        }
    }

    fn hand_to_worker(&self) -> bool {
        self.worker.start_from(self.state(self.exact_to))
            && self.exact_to.until(self.frame).all(|frame| self.worker.play(&self.slot(frame).input))
    }

    fn replay_inline(&mut self) {
        self.worker.cancel();
        self.console.restore(&self.ring[self.exact_to.slot(KEPT_STATES)].state);
        for frame in self.exact_to.until(self.frame) {
            self.play(frame, Output::default());
        }
    }

    fn play(&mut self, frame: Frame, output: Output) {
        if self.is_faulty {
            return;
        }
        let input = &self.ring[frame.slot(KEPT_STATES)].input;
        match command::play(&mut self.console, &mut self.stopwatch, input, output) {
            Err(Fault) => self.break_down(),
            Ok(played) if frame == self.exact_to => {
                self.exact_to = frame + 1;
                self.slot_mut(frame).played = played;
                self.console.capture(&mut self.ring[self.exact_to.slot(KEPT_STATES)].state);
            }
            Ok(_) => {}
        }
    }

    fn break_down(&mut self) {
        self.is_faulty = true;
        self.worker.cancel();
    }

    /// The last state, with every replay finished.
    pub(crate) fn settle(&mut self) -> &Snapshot {
        self.collect();
        self.replay_inline();
        self.state(self.exact_to)
    }
}

impl Game for Rollback {
    fn advance(&mut self, input: &Input) {
        let frame = self.frame;
        self.slot_mut(frame).input = input.clone();
        self.catch_up();
        // The worker gets this frame first, so that even on a slow machine it can be level by the next one.
        if self.exact_to < frame && !self.worker.play(input) {
            self.replay_inline();
        }
        self.frame = frame + 1;
        self.play(frame, self.output);
    }

    fn replay(&mut self, from: Frame, inputs: &[Input]) {
        let end = from + inputs.len() as u32;
        for (frame, input) in from.until(end).zip(inputs) {
            self.slot_mut(frame).input = input.clone();
        }
        self.worker.cancel();
        // After an import there is no predicted game to show meanwhile.
        let must_be_inline = end > self.frame;
        (self.frame, self.exact_to) = (end, self.exact_to.min(from));
        self.on_worker = false;
        if must_be_inline {
            self.replay_inline();
        }
    }

    fn exact_to(&self) -> Frame {
        self.exact_to
    }

    fn played(&self, frame: Frame) -> Played {
        self.slot(frame).played
    }

    fn hash(&self, frame: Frame) -> u64 {
        self.state(frame).hash()
    }

    fn export(&self, frame: Frame) -> Vec<u8> {
        self.console.pack_state(self.state(frame))
    }

    fn import(&mut self, frame: Frame, state: &[u8]) -> Result<(), String> {
        let mut state = command::vet(&mut self.console, state)?;
        state.borrowed |= self.is_borrowed;
        self.worker.cancel();
        self.console.restore(&state);
        *self.slot_mut(frame).state = state;
        (self.frame, self.exact_to, self.jump) = (frame, frame, Some(frame));
        Ok(())
    }

    fn check(&mut self, command: &[u8]) -> Result<(), String> {
        self.deed = Some(Command::check(&mut self.console, command)?.deed());
        Ok(())
    }
}
