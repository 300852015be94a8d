//! The console as a session sees it: a ring of states, and resimulation that keeps to the frame's time budget.

mod command;

use std::time::Instant;

use contra_console::{Console, Fault, Output, Snapshot};
use contra_netplay::{
    Frame,
    session::{Game, Input, KEPT_STATES, Played},
};

pub(crate) use self::command::{Command, play, vet};
use crate::stopwatch::Stopwatch;

/// However slow the machine, a slice has this many frames, so that it gains on the game, which advances by one.
const SHORTEST_SLICE: u32 = 2;

struct Slot {
    /// The state at this frame.
    state: Box<Snapshot>,
    input: Input,
    played: Played,
}

pub(crate) struct Rollback {
    /// The game on screen. Until a resimulation has caught up with it, it goes on from the wrong prediction.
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
    ring: Vec<Slot>,
    /// Where the game on screen is kept while the console runs a slice of a resimulation.
    predicted: Box<Snapshot>,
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
            ring: (0..KEPT_STATES).map(slot).collect(),
            predicted: Box::new(start),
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

    /// Resimulates as many of the outstanding frames as there is time for. The rest wait for the next frame.
    pub(crate) fn resimulate_a_slice(&mut self) {
        let cost = self.stopwatch.frame_cost();
        let time = cost.time_to_resimulate(self.console.region().frame_period());
        let (began, first) = (Instant::now(), self.exact_to);
        self.resimulate_while(|frame| frame - first < SHORTEST_SLICE || began.elapsed() + cost.hidden <= time);
    }

    fn resimulate_while(&mut self, may_play: impl Fn(Frame) -> bool) {
        if self.exact_to == self.frame {
            return;
        }
        self.console.capture(&mut self.predicted);
        self.console.restore(&self.ring[self.exact_to.slot(KEPT_STATES)].state);
        for frame in self.exact_to.until(self.frame) {
            if !may_play(frame) {
                return self.console.restore(&self.predicted);
            }
            self.play(frame, Output::default());
        }
    }

    fn play(&mut self, frame: Frame, output: Output) {
        if self.is_faulty {
            return;
        }
        let input = &self.ring[frame.slot(KEPT_STATES)].input;
        match command::play(&mut self.console, &mut self.stopwatch, input, output) {
            Err(Fault) => self.is_faulty = true,
            Ok(played) if frame == self.exact_to => {
                self.exact_to = frame + 1;
                self.slot_mut(frame).played = played;
                self.console.capture(&mut self.ring[self.exact_to.slot(KEPT_STATES)].state);
            }
            Ok(_) => {}
        }
    }

    /// The last state, with every resimulation finished.
    pub(crate) fn settle(&mut self) -> &Snapshot {
        self.resimulate_while(|_| true);
        self.state(self.exact_to)
    }
}

impl Game for Rollback {
    fn advance(&mut self, input: &Input) {
        let frame = self.frame;
        self.slot_mut(frame).input = input.clone();
        self.resimulate_a_slice();
        self.frame = frame + 1;
        self.play(frame, self.output);
    }

    fn replay(&mut self, from: Frame, inputs: &[Input]) {
        let end = from + inputs.len() as u32;
        for (frame, input) in from.until(end).zip(inputs) {
            self.slot_mut(frame).input = input.clone();
        }
        // After an import there is no predicted game to show meanwhile.
        let must_finish_now = end > self.frame;
        self.frame = end;
        self.exact_to = self.exact_to.min(from);
        if must_finish_now {
            self.resimulate_while(|_| true);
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

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use contra_netplay::Pad;

    use super::*;
    use crate::content::Content;

    const STEER: Input = Input { pads: [Pad(0x80), Pad(0), Pad(0), Pad(0)], command: None };

    fn after_ten_frames_of(input: &Input, stopwatch: &Stopwatch) -> Rollback {
        let cartridge = Content::default().open().unwrap().0;
        let mut console = Console::new(&cartridge, cartridge.region()).unwrap();
        for _ in 0..30 {
            console.run_frame(Default::default(), Output::default()).unwrap();
        }
        let mut game = Rollback::new(&console, stopwatch, false).unwrap();
        game.output.picture = true;
        for _ in 0..10 {
            game.advance(input);
        }
        game
    }

    #[test]
    fn a_resimulation_that_does_not_fit_goes_on_in_slices_while_the_predicted_game_is_shown() {
        let [mut right, mut predicted] =
            [STEER, Input::default()].map(|input| after_ten_frames_of(&input, &Stopwatch::default()));
        let mut no_time_to_spare = Stopwatch::default();
        no_time_to_spare.least_cost = Duration::from_millis(9);
        let mut game = after_ten_frames_of(&Input::default(), &no_time_to_spare);
        let on_screen = |game: &Rollback| game.console.snapshot().hash();

        game.replay(Frame(0), &[STEER; 10]);
        for slice in 1..=9 {
            assert_eq!(on_screen(&game), on_screen(&predicted));
            assert_ne!(on_screen(&game), on_screen(&right));
            assert_eq!(game.exact_to(), Frame(SHORTEST_SLICE * (slice - 1)));
            for game in [&mut game, &mut right, &mut predicted] {
                game.advance(&Input::default());
            }
        }
        assert_eq!((game.exact_to(), on_screen(&game)), (Frame(19), on_screen(&right)));
        assert!((0..=19).map(Frame).all(|frame| game.hash(frame) == right.hash(frame)));
    }
}
