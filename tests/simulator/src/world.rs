//! Computers and their network in virtual time, and all that a story can make happen to them.

use std::{
    ops::{Index, IndexMut, Range},
    time::Duration,
};

use contra_machine::{Buttons, Machine};
use contra_netplay::room::Role;
use contra_player::{Player, Request, Startup, ui::Action};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use web_time::Instant;

use crate::{
    clock::{ms, secs},
    computer::Computer,
    network::Network,
    toy::{Game, PERIOD, Toy},
};

/// The first computer, by its player's name.
pub const ANN: usize = 0;
/// The second.
pub const BEN: usize = 1;
/// The third.
pub const CAT: usize = 2;
/// The fourth.
pub const DAN: usize = 3;
/// The fifth.
pub const EVE: usize = 4;
/// The first host in [`World::start_match`].
pub const HOST: usize = ANN;
/// Its first guest.
pub const GUEST: usize = BEN;

/// A job waits for the disk for up to this long.
const RUN_JOBS_EVERY: Duration = ms(50);
/// How long [`World::play_until`] waits.
const PATIENCE: Duration = secs(30);

/// Computers and their network. `world[who]` is one of the computers.
pub struct World {
    /// By their indexes, which are called `who`.
    pub computers: Vec<Computer>,
    /// What joins them.
    pub network: Network,
    /// For all that is random, outside the network.
    pub dice: StdRng,
    now: Duration,
    /// When each computer's next frame is due.
    next_frames: Vec<Duration>,
    next_jobs: Duration,
}

impl Index<usize> for World {
    type Output = Computer;

    fn index(&self, who: usize) -> &Computer {
        &self.computers[who]
    }
}

impl IndexMut<usize> for World {
    fn index_mut(&mut self, who: usize) -> &mut Computer {
        &mut self.computers[who]
    }
}

/// Making a world, and letting its time pass.
impl World {
    /// That many computers, on which nothing runs yet.
    pub fn switched_off(computers: usize, seed: u64) -> Self {
        let mut dice = StdRng::seed_from_u64(seed);
        let origin = Instant::now();
        Self {
            computers: (0..computers).map(|who| Computer::new(who, origin)).collect(),
            network: Network::new(computers, origin, dice.random()),
            now: Duration::ZERO,
            next_frames: (0..computers).map(|_| PERIOD.mul_f64(dice.random())).collect(),
            next_jobs: Duration::ZERO,
            dice,
        }
    }

    /// That many computers, each playing this game alone.
    pub fn new(computers: usize, game: Game) -> Self {
        let mut world = Self::switched_off(computers, 1);
        for who in world.everyone() {
            world.start_game(who, game);
        }
        world
    }

    /// The same, after [`Self::start_match`] with a guest on every other computer.
    pub fn in_match(players: usize, game: Game) -> Self {
        let mut world = Self::new(players, game);
        world.start_match(1..players);
        world
    }

    /// [`HOST`] opens a room, and these guests take their seats in turn.
    #[track_caller]
    pub fn start_match(&mut self, guests: impl IntoIterator<Item = usize>) -> &mut Self {
        self.host(HOST).play(secs(1));
        for guest in guests {
            self.join(guest).play_until(|world| world[guest].role_in_match() == Some(Role::Guest));
        }
        self.play(secs(1))
    }

    /// Every `who`.
    pub fn everyone(&self) -> Range<usize> {
        0..self.computers.len()
    }

    /// Since the world began.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// Lets that much time pass.
    pub fn play(&mut self, time: Duration) -> &mut Self {
        let end = self.now + time;
        loop {
            let (who, &due) = self.next_frames.iter().enumerate().min_by_key(|(_, due)| **due).unwrap();
            self.now = due.min(end);
            self.network.run_until(self.now);
            if due > end {
                return self;
            }
            self.run_frame(who);
            if self.now >= self.next_jobs {
                self.next_jobs = self.now + RUN_JOBS_EVERY;
                for computer in &mut self.computers {
                    computer.run_jobs();
                }
            }
        }
    }

    /// Plays a frame at a time until that is so. Panics if it isn't within half a minute.
    #[track_caller]
    pub fn play_until(&mut self, is_done: impl Fn(&Self) -> bool) -> &mut Self {
        let is_done = self.comes_true_within(PATIENCE, is_done);
        assert!(is_done, "it never happened. The players were told:\n{}", self.transcript());
        self
    }

    /// Plays a frame at a time until that is so, or the time is up.
    pub fn comes_true_within(&mut self, time: Duration, is_true: impl Fn(&Self) -> bool) -> bool {
        let end = self.now + time;
        while !is_true(self) {
            if self.now >= end {
                return false;
            }
            self.play(PERIOD);
        }
        true
    }

    /// Every notice so far, for the message of a failure.
    pub fn transcript(&self) -> String {
        let mut transcript = String::new();
        for computer in &self.computers {
            for notice in &computer.notices {
                transcript += &format!("{}: {notice}\n", computer.name);
            }
        }
        transcript
    }

    fn run_frame(&mut self, who: usize) {
        let computer = &mut self.computers[who];
        computer.clock.catch_up_to(self.now);
        if !computer.is_paused {
            computer.run_frame(self.now, &mut self.dice);
            self.network.take_commands(who);
        }
        self.next_frames[who] = (self.now + computer.period).max(computer.clock.elapsed());
    }
}

/// What happens to a computer.
impl World {
    /// Loads the computer's game, after closing any that is running.
    pub fn start(&mut self, who: usize) -> &mut Self {
        self.start_with(who, |_| {})
    }

    /// The same with another game.
    pub fn start_game(&mut self, who: usize, game: Game) -> &mut Self {
        self[who].game = game;
        self.start(who)
    }

    /// The same with a role, invites or settings of the story's choosing.
    pub fn start_with(&mut self, who: usize, change: impl FnOnce(&mut Startup)) -> &mut Self {
        self.quit(who);
        let port = self.network.plug_in(who);
        let computer = &mut self.computers[who];
        computer.clock.catch_up_to(self.now);
        computer.start(port, self.dice.random(), change);
        self
    }

    /// Closes the game, if one is running.
    pub fn quit(&mut self, who: usize) -> &mut Self {
        if self[who].is_running() {
            self.with_player(who, Player::unload);
            self[who].save_checker.quit();
            self[who].run_jobs();
        }
        self.crash(who)
    }

    /// The frontend is gone at once, with no word to anyone.
    pub fn crash(&mut self, who: usize) -> &mut Self {
        self[who].crash();
        self.network.unplug(who);
        self
    }

    /// Stops the frontend's frames, or lets them go on.
    pub fn set_paused(&mut self, who: usize, is_paused: bool) -> &mut Self {
        self[who].is_paused = is_paused;
        self
    }

    /// Lets that much time pass, in which the frontend stops and goes on by turns.
    pub fn pause_in_bursts(&mut self, who: usize, stopped: Duration, running: Duration, time: Duration) -> &mut Self {
        let end = self.now + time;
        while self.now < end {
            self.set_paused(who, true).play(stopped).set_paused(who, false).play(running);
        }
        self
    }

    /// Sets the time of day forward, or back if `seconds` is negative. No time passes.
    pub fn jump_clock(&mut self, who: usize, seconds: i64) -> &mut Self {
        self[who].clock.move_time_of_day(seconds);
        self
    }

    /// Cuts these computers off from the rest.
    pub fn split(&mut self, group: &[usize]) -> &mut Self {
        for &inside in group {
            for outside in self.everyone().filter(|other| !group.contains(other)) {
                self.cut_one_way(inside, outside).cut_one_way(outside, inside);
            }
        }
        self
    }

    /// Nothing gets through from the one to the other.
    pub fn cut_one_way(&mut self, from: usize, to: usize) -> &mut Self {
        self.network.cut(from, to);
        self
    }

    /// Undoes every cut.
    pub fn heal(&mut self) -> &mut Self {
        self.network.heal();
        self
    }

    /// Closes the link between two computers, and both see that. What was on its way is lost.
    pub fn kill_link(&mut self, first: usize, second: usize) -> &mut Self {
        self.network.kill_link(first, second);
        self
    }
}

/// What a person does.
impl World {
    /// Lets `work` call the player, as a frontend does between two frames.
    pub fn with_player<T>(&mut self, who: usize, work: impl FnOnce(&mut Player<Toy>) -> T) -> T {
        self[who].clock.catch_up_to(self.now);
        let result = self[who].with_player(work);
        self.network.take_commands(who);
        result
    }

    /// Chooses that on the room screen.
    pub fn act(&mut self, who: usize, action: Action) -> &mut Self {
        self[who].clock.catch_up_to(self.now);
        self[who].act(action);
        self.network.take_commands(who);
        self
    }

    /// Asks for that in the frontend's options.
    pub fn request(&mut self, who: usize, request: Request) -> &mut Self {
        self.with_player(who, |player| player.request(request));
        self
    }

    /// Opens a room with the code in the settings.
    pub fn host(&mut self, who: usize) -> &mut Self {
        self.act(who, Action::Host)
    }

    /// Looks for the room with the code in the settings, to play.
    pub fn join(&mut self, who: usize) -> &mut Self {
        self.act(who, Action::Join(Role::Guest, self[who].settings.code.unwrap()))
    }

    /// The same, to watch.
    pub fn watch(&mut self, who: usize) -> &mut Self {
        self.act(who, Action::Join(Role::Spectator, self[who].settings.code.unwrap()))
    }

    /// Leaves the room.
    pub fn leave(&mut self, who: usize) -> &mut Self {
        self.act(who, Action::Leave)
    }

    /// Holds these buttons on the first controller from now on.
    pub fn hold(&mut self, who: usize, buttons: Buttons) -> &mut Self {
        self[who].hands.held[0] = buttons;
        self
    }

    /// Holds them for a tenth of a second, and lets go.
    pub fn tap(&mut self, who: usize, buttons: Buttons) -> &mut Self {
        self.hold(who, buttons).play(ms(100)).hold(who, 0)
    }

    /// Everyone changes a button with that chance on each frame of a match.
    pub fn press_at_random(&mut self, chance: f64) -> &mut Self {
        for computer in &mut self.computers {
            computer.hands.change_chance = chance;
        }
        self
    }

    /// Presses Select and Start on the next frame, if the game then offers to go on without someone.
    pub fn play_on(&mut self, who: usize) -> &mut Self {
        self[who].hands.wants_to_play_on = true;
        self
    }

    /// Presses the reset button.
    pub fn reset(&mut self, who: usize) -> &mut Self {
        self.with_player(who, Player::reset);
        self
    }

    /// Replaces the cheats.
    pub fn set_cheats(&mut self, who: usize, cheats: &[u8]) -> &mut Self {
        self.with_player(who, |player| player.set_cheats(cheats.to_vec()));
        self
    }

    /// A state file, as the frontend saves it.
    pub fn save_state(&mut self, who: usize) -> Vec<u8> {
        self[who].clock.catch_up_to(self.now);
        self[who].save_state()
    }

    /// A state of the game on screen that is marked as another player's, as the first release saved for a guest.
    pub fn borrowed_state(&self, who: usize) -> Vec<u8> {
        let toy = self[who].player().machine();
        let mut state = toy.state;
        state.is_borrowed = true;
        toy.pack_state(&state)
    }

    /// Returns whether the state was loaded.
    pub fn load_state(&mut self, who: usize, file: &[u8]) -> bool {
        self[who].clock.catch_up_to(self.now);
        self[who].load_state(file)
    }
}
