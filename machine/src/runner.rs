//! The one place that steps a machine's frames.

use std::{sync::Arc, time::Duration};

use contra_netplay::{
    FrameCost,
    session::{Input, Played, Visibility},
};

use crate::{
    clock::Clock,
    command::{Command, CommandError, CommandKind},
    frame_timer::FrameTimer,
    input::Controls,
    machine::{Fault, Machine, SaveOwner, StateError},
    output::{Output, Sound, WantedOutput},
    picture::Picture,
    run_ahead::{Auto, MAX_FRAMES_AHEAD, RunAhead},
};

const HIDDEN: WantedOutput = WantedOutput { picture: false, sound: false };

/// A machine, with the picture and sound of its last shown frame and what its frames cost.
///
/// The machine holds the player's own game, except while that is *parked* as a state to make way for a match or a replay.
pub struct Runner<M: Machine> {
    machine: M,
    clock: Arc<dyn Clock>,
    timer: FrameTimer,
    parked_own_game: Option<M::State>,
    /// Whose save the game that is played alone is on, whether or not that game is parked.
    owner: SaveOwner,
    /// Where the running game is kept while the machine is borrowed for a moment.
    scratch: M::State,
    wanted: WantedOutput,
    picture: Picture,
    sound: Sound,
    /// A frame has been shown since [`Self::begin_output`].
    has_shown: bool,
    /// The frame that is being played is one of a match or a replay.
    is_shared: bool,
    run_ahead: RunAhead,
    auto: Auto<M>,
    /// How far `picture` is ahead of the frame that was played.
    frames_ahead: usize,
    /// Of the last frame that was played, shown or hidden.
    last_controls: Controls,
    /// For the frames after the next shown one. With none, that frame's controls stay as they are.
    expected_controls: Option<[Controls; MAX_FRAMES_AHEAD]>,
}

impl<M: Machine> Runner<M> {
    /// `machine` holds the player's own game.
    pub fn new(machine: M, clock: Box<dyn Clock>) -> Self {
        Self::with_clock(machine, clock.into())
    }

    /// A runner for another game, on the same clock.
    pub fn for_another_game(&self, machine: M) -> Self {
        Self::with_clock(machine, self.clock.clone())
    }

    fn with_clock(machine: M, clock: Arc<dyn Clock>) -> Self {
        let (width, height) = machine.info().picture_size;
        let (scratch, picture) = (machine.save_state(), Picture::new(width, height));
        Self {
            auto: Auto::new(&scratch, &picture),
            scratch,
            machine,
            clock,
            timer: FrameTimer::default(),
            parked_own_game: None,
            owner: SaveOwner::ThisPlayer,
            wanted: WantedOutput { picture: true, sound: true },
            picture,
            sound: Sound::default(),
            has_shown: false,
            is_shared: false,
            run_ahead: RunAhead::Off,
            frames_ahead: 0,
            last_controls: Controls::default(),
            expected_controls: None,
        }
    }

    /// The machine, which holds the game on screen.
    pub fn machine(&self) -> &M {
        &self.machine
    }

    /// The same machine, to change.
    pub fn machine_mut(&mut self) -> &mut M {
        &mut self.machine
    }

    /// The edge's clock.
    pub fn clock(&self) -> &dyn Clock {
        &*self.clock
    }

    /// Call this at the start of each of the frontend's frames. `stretch` is [`Sound::stretch`].
    pub fn begin_output(&mut self, wanted: WantedOutput, stretch: f64) {
        self.wanted = wanted;
        self.sound.stretch = stretch;
        self.has_shown = false;
        self.expected_controls = None;
    }

    /// It counts from the next shown frame on, and changes nothing but the picture.
    pub fn set_run_ahead(&mut self, run_ahead: RunAhead) {
        self.run_ahead = run_ahead;
    }

    /// Gives run-ahead the best guess at the frames after the next shown one, until the next [`Self::begin_output`].
    pub fn expect_controls(&mut self, controls: [Controls; MAX_FRAMES_AHEAD]) {
        self.expected_controls = Some(controls);
    }

    /// How many frames run-ahead took for the last picture.
    pub fn frames_ahead(&self) -> usize {
        self.frames_ahead
    }

    /// Call this at its end. If no frame has been shown, the picture is the last one again and the sound fades out.
    pub fn end_output(&mut self) {
        if !self.wanted.sound {
            self.sound.samples.clear();
        } else if !self.has_shown {
            self.machine.hold_sound(&mut self.sound);
        }
    }

    /// The last picture that was shown.
    pub fn picture(&self) -> &Picture {
        &self.picture
    }

    /// The sound, once the output has ended.
    pub fn sound(&self) -> &Sound {
        &self.sound
    }

    /// Plays one frame, and times it. With run-ahead, a shown frame leaves the picture of a later one.
    pub fn run_frame(&mut self, controls: &Controls, visibility: Visibility) -> Result<Played, Fault> {
        let controls_before = std::mem::replace(&mut self.last_controls, *controls);
        let is_shown = visibility == Visibility::Shown;
        let wanted = if is_shown { self.wanted } else { HIDDEN };
        let played = if wanted.picture {
            self.frames_ahead = self.choose_frames_ahead([controls_before, *controls]);
            self.run_for_picture(controls)?
        } else {
            self.run_without_picture(controls, wanted)?
        };
        self.has_shown |= is_shown;
        Ok(played)
    }

    /// `controls` are those of the last frame and of the next.
    fn choose_frames_ahead(&mut self, controls: [Controls; 2]) -> usize {
        let setting = self.run_ahead;
        let fixed_frames = match setting {
            RunAhead::Off => 0,
            RunAhead::Auto if !self.machine.has_proved_exact() => 0,
            // A number of frames is the player's own choice, but only a test can show that a machine is able to.
            RunAhead::Auto | RunAhead::Frames(_) if !self.can_undo_frames() => 0,
            RunAhead::Frames(frames) => usize::from(frames).min(MAX_FRAMES_AHEAD),
            RunAhead::Auto => {
                if Auto::needs_hidden_cost(&self.machine, self.frame_cost()) {
                    self.time_a_hidden_frame_if_due();
                }
                return self.auto.choose_frames(&mut self.machine, controls, self.timer.frame_cost());
            }
        };
        self.auto.stand_by();
        fixed_frames
    }

    /// An untested machine starts its test here. What that finds reaches a match only with the next one.
    fn can_undo_frames(&mut self) -> bool {
        self.machine.can_undo_frames() || !self.is_shared && self.machine.has_proved_exact()
    }

    /// Plays a frame, and draws the one that is `frames_ahead` after it. The sound is always that of the frame played, so
    /// that it runs on unbroken whatever becomes of the frames ahead.
    fn run_for_picture(&mut self, controls: &Controls) -> Result<Played, Fault> {
        let (played, time) =
            self.run_timed(controls, WantedOutput { picture: self.frames_ahead == 0, ..self.wanted })?;
        let expected = self.expected_controls.unwrap_or([*controls; MAX_FRAMES_AHEAD]);
        let Some((drawn, hidden)) = expected[..self.frames_ahead].split_last() else {
            self.timer.add_shown(time);
            return Ok(played);
        };
        self.machine.save_state_into(&mut self.scratch);
        let ahead = hidden
            .iter()
            .try_for_each(|controls| self.run_without_picture(controls, HIDDEN).map(drop))
            .and_then(|()| self.run_timed(drawn, WantedOutput { picture: true, sound: false }));
        self.machine.load_state(&self.scratch);
        // A fault ahead is for the real frame to find. Until then, the last picture stays.
        if let Ok((_, time_with_picture)) = ahead {
            // What one frame with both would have cost, so that run-ahead doesn't change what other players are told.
            let time_for_sound = time.saturating_sub(self.timer.frame_cost().hidden);
            self.timer.add_shown(time_with_picture + time_for_sound);
        }
        Ok(played)
    }

    fn run_without_picture(&mut self, controls: &Controls, wanted: WantedOutput) -> Result<Played, Fault> {
        let (played, time) = self.run_timed(controls, wanted)?;
        self.timer.add_hidden(time);
        Ok(played)
    }

    fn run_timed(&mut self, controls: &Controls, wanted: WantedOutput) -> Result<(Played, Duration), Fault> {
        let output = Output {
            picture: wanted.picture.then_some(&mut self.picture),
            sound: wanted.sound.then_some(&mut self.sound),
        };
        let began = self.clock.now();
        let played = match self.is_shared {
            true => self.machine.run_shared_frame(controls, output)?,
            false => self.machine.run_frame(controls, output)?,
        };
        Ok((played, self.clock.now() - began))
    }

    /// Runs one frame of a match or a replay. Its command must have passed [`Self::check_command`].
    pub(crate) fn run_input(&mut self, input: &Input, visibility: Visibility) -> Result<Played, Fault> {
        if let Some(command) = &input.command {
            self.carry_out(command).map_err(|_| Fault)?;
        }
        if input.is_paused() {
            if visibility == Visibility::Shown && self.machine.can_undo_frames() {
                self.show_still();
            }
            return Ok(Played::default());
        }
        self.is_shared = true;
        let played = self.run_frame(&Controls { pads: input.pads }, visibility);
        self.is_shared = false;
        played
    }

    fn carry_out(&mut self, command: &[u8]) -> Result<(), CommandError> {
        match Command::decode(command)? {
            Command::Reset => self.machine.reset(),
            Command::Load(file) | Command::Start(file) | Command::GoBack(file) => {
                self.machine.load_state(&self.machine.read_state(&file)?.0)
            }
            Command::LoadKeepingSave(file) | Command::StartKeepingSave(file) | Command::ResetTo(file) => {
                let save = self.machine.battery().to_vec();
                self.machine.load_state(&self.machine.read_state(&file)?.0);
                self.machine.set_battery(&save);
            }
            Command::Cheats(cheats) => self.machine.set_cheats(&cheats),
            Command::PlugIn(file) => {
                self.machine.save_state_into(&mut self.scratch);
                self.machine.load_state(&self.machine.read_state(&file)?.0);
                self.machine.copy_settings_to(&mut self.scratch, None);
                self.machine.load_state(&self.scratch);
            }
        }
        Ok(())
    }

    /// Makes sure that a command from a peer or a file is safe to carry out.
    pub(crate) fn check_command(&mut self, bytes: &[u8]) -> Result<CommandKind, CommandError> {
        let command = Command::<M::Cheat>::decode(bytes)?;
        match &command {
            Command::Load(file)
            | Command::Start(file)
            | Command::LoadKeepingSave(file)
            | Command::StartKeepingSave(file)
            | Command::GoBack(file)
            | Command::ResetTo(file)
            | Command::PlugIn(file) => _ = self.check_state(file)?,
            Command::Reset | Command::Cheats(_) => {}
        }
        Ok(command.kind())
    }

    /// Reads a state from a peer or a replay, and makes sure that the machine can run it. What the file says of its save's
    /// owner is ignored: only this player's own doing decides that.
    pub(crate) fn check_state(&mut self, file: &[u8]) -> Result<M::State, StateError> {
        let (state, _) = self.machine.read_state(file)?;
        self.machine.try_out(&state)?;
        Ok(state)
    }

    /// What frames have cost lately.
    pub fn frame_cost(&self) -> FrameCost {
        self.timer.frame_cost()
    }

    /// A hidden frame's cost varies thirtyfold between games and scenes, and only rollbacks run one. Call this before each
    /// frame to keep the figure fresh without them. The game is left as it was.
    pub fn time_a_hidden_frame_if_due(&mut self) {
        if self.timer.needs_hidden_frame() && self.machine.can_undo_frames() {
            self.machine.save_state_into(&mut self.scratch);
            // A fault is for the real frame to find.
            let _ = self.run_without_picture(&Controls::default(), HIDDEN);
            self.machine.load_state(&self.scratch);
        }
    }

    /// Draws the picture that follows the machine's state, with no sound, and leaves the game as it was.
    pub fn show_still(&mut self) {
        self.machine.save_state_into(&mut self.scratch);
        // A fault is for the real frame to find.
        let _ = self.run_timed(&Controls::default(), WantedOutput { picture: self.wanted.picture, sound: false });
        self.machine.load_state(&self.scratch);
    }

    /// Lets `work` do anything to the machine, and then puts the running game back.
    pub fn then_restore<T>(&mut self, work: impl FnOnce(&mut M) -> T) -> T {
        self.machine.save_state_into(&mut self.scratch);
        let result = work(&mut self.machine);
        self.machine.load_state(&self.scratch);
        result
    }

    /// Copies a state, with no allocation on a steady frame.
    pub fn copy_state(&mut self, state: &M::State, into: &mut M::State) {
        if M::STATES_SHARE_MEMORY {
            return into.clone_from(state);
        }
        self.then_restore(|machine| {
            machine.load_state(state);
            machine.save_state_into(into);
        });
    }

    /// Lets `work` use the player's own game, whether or not that is parked.
    pub fn with_own_game<T>(&mut self, work: impl FnOnce(&mut M) -> T) -> T {
        let Some(own_game) = &mut self.parked_own_game else { return work(&mut self.machine) };
        self.machine.save_state_into(&mut self.scratch);
        self.machine.expect_game_of(self.owner);
        self.machine.load_state(own_game);
        let result = work(&mut self.machine);
        self.machine.save_state_into(own_game);
        self.machine.expect_game_of(SaveOwner::AnotherPlayer);
        self.machine.load_state(&self.scratch);
        result
    }

    /// Says whose save the next state is on that is loaded as the game to play alone.
    pub fn set_owner(&mut self, owner: SaveOwner) {
        self.owner = owner;
        if self.parked_own_game.is_none() {
            self.machine.expect_game_of(owner);
        }
    }

    /// Whether the player's own game is parked.
    pub fn has_parked_own_game(&self) -> bool {
        self.parked_own_game.is_some()
    }

    /// The cheats in the player's own game, whether or not that is parked.
    pub fn own_cheats(&self) -> &[M::Cheat] {
        self.parked_own_game.as_ref().map_or_else(|| self.machine.cheats(), M::cheats_in)
    }

    /// Keeps the player's own game as it is now, unless it is parked already.
    pub fn park_own_game(&mut self) {
        if self.parked_own_game.is_none() {
            self.parked_own_game = Some(self.machine.save_state());
            self.machine.expect_game_of(SaveOwner::AnotherPlayer);
        }
    }

    /// Puts the player's own game back into the machine, if it is parked.
    pub fn return_to_own_game(&mut self) {
        if let Some(own_game) = self.parked_own_game.take() {
            self.machine.expect_game_of(self.owner);
            self.machine.load_state(&own_game);
            self.machine.set_emulation_revision(self.machine.info().emulation_revision);
        }
    }
}
