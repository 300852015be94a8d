//! A thousand evenings of play, each with its own link, computers, faults and choices.

use std::{ops::Range, panic::AssertUnwindSafe, time::Duration};

use contra_machine::RunAhead;
use contra_netplay::{
    SEATS, Wiring,
    room::{Refusal, Role},
    session::PAUSE_OVER_AFTER,
    wire::{Spectators, Sync},
};
use contra_player::{
    Notice,
    ui::{Action, Connection, PersonRow, PersonStatus, outline},
};
use contra_simulator::{Game, HOST, Link, PERIOD, Shelf, World, ms, secs};
use rand::{RngExt, seq::IndexedRandom};

const GAMES: [Game; 2] = [Game::ARCADE, Game::QUEST];

/// Whether something that has happened may have cost a player their seat or pad, and with it the presses of that moment.
#[derive(Clone, Copy, PartialEq)]
enum Presses {
    Kept,
    MayBeLost,
}

struct Evening {
    world: World,
    /// The computers before this one play, and the rest watch.
    players: usize,
    /// They also pause, go back, take turns and pick games.
    is_party: bool,
    /// Every state that anyone has saved.
    state_files: Vec<Vec<u8>>,
}

impl Evening {
    fn new(seed: u64) -> Self {
        let players = 2 + (seed % 3) as usize;
        let spectators = [0, 1, 0, 2, 0][(seed % 5) as usize];
        let mut world = World::switched_off(players + spectators, seed);
        let dice = &mut world.dice;
        world.network.link = Link {
            round_trip: ms(dice.random_range(1..300)),
            jitter: ms(dice.random_range(0..40)),
            loss: dice.random_range(0.0..0.1),
            duplicates: dice.random_range(0.0..0.1),
            bursts: dice.random_bool(0.3).then(|| (ms(dice.random_range(50..700)), secs(dice.random_range(2..6)))),
            stream_bytes_per_second: None,
            is_relayed: seed.is_multiple_of(7),
        };
        let sync = if dice.random_bool(0.3) { Sync::Lockstep } else { Sync::Rollback };
        let game = *GAMES.choose(dice).unwrap();
        let run_ahead = match seed % 8 {
            0 => RunAhead::Auto,
            1 => RunAhead::Frames(3),
            _ => RunAhead::Off,
        };
        let is_party = seed % 4 == 3;
        for (computer, number) in world.computers.iter_mut().zip(1_u64..) {
            // Everyone's save is a different one, so that the checker can tell them apart.
            computer.saves.insert(Game::QUEST.id, (number << 32).to_le_bytes().into());
            computer.game = game;
            if is_party && dice.random_bool(0.8) {
                computer.shelf.insert(Shelf::default()).contents().games.extend(GAMES);
            }
            computer.settings.sync = sync;
            computer.settings.input_delay = dice.random_bool(0.3).then(|| dice.random_range(0..=12));
            computer.period = PERIOD.mul_f64(dice.random_range(0.99..1.01));
            computer.hands.change_chance = dice.random_range(0.02..0.4);
            computer.take_seat_chance = 0.03;
            computer.settings.run_ahead = run_ahead;
            if dice.random() {
                computer.frame_cost.hidden = Duration::from_micros(dice.random_range(600..3000));
            }
        }
        // Each seat that is left over may become some player's second pad.
        for _ in players..SEATS {
            world.computers[dice.random_range(0..players)].settings.local_pads += dice.random_range(0..=1);
        }
        world.network.two_faced = (seed % 7 < 2).then_some(1 + seed as usize % (players - 1));
        let mut evening = Self { world, players, is_party, state_files: Vec::new() };
        evening.world.start(HOST).host(HOST);
        for who in evening.world.everyone().skip(1) {
            evening.come_back(who);
        }
        evening
    }

    fn anyone(&mut self) -> usize {
        self.world.dice.random_range(self.world.everyone())
    }

    /// The host of the largest room.
    fn host(&self) -> Option<usize> {
        let network = &self.world.network;
        let hosts = self.world.everyone().filter(|&who| network.host_of(who) == Some(who));
        hosts.max_by_key(|&host| self.world.everyone().filter(|&who| network.are_linked(who, host)).count())
    }

    /// Loads the game if it isn't running, and looks for the room.
    fn come_back(&mut self, who: usize) {
        if !self.world[who].is_running() {
            self.world.start(who);
        }
        if who < self.players {
            self.world.join(who);
        } else {
            self.world.watch(who);
        }
    }

    /// Plays through a fault after which everyone is still in their seat.
    fn harmless_fault(&mut self, time: Duration) {
        let [who, other] = [(); 2].map(|()| self.anyone());
        let world = &mut self.world;
        let group = Vec::from_iter(world.everyone().filter(|_| world.dice.random()));
        match world.dice.random_range(0..5) {
            0 => world.split(&group).play(time).heal(),
            1 => world.cut_one_way(who, other).play(time).heal(),
            2 => world.set_paused(who, true).play(time).set_paused(who, false),
            3 => world.set_paused(who, true).split(&[who]).play(time).heal().play(time / 2).set_paused(who, false),
            _ => world.kill_link(who, other),
        };
    }

    /// Plays through a fault that may cost a seat, fork the match or replace its host.
    fn grave_fault(&mut self, time: Duration) {
        let [who, other] = [(); 2].map(|()| self.anyone());
        let host = self.host().unwrap_or(HOST);
        let world = &mut self.world;
        let group = Vec::from_iter(world.everyone().filter(|_| world.dice.random()));
        // Around the 10 s after which a host is replaced.
        let long_time = ms(world.dice.random_range(9000..13_000));
        let mut gone = Vec::new();
        match world.dice.random_range(0..18) {
            0 => _ = world.crash(who).play(time),
            1 => _ = world.quit(who).play(time),
            2 => _ = world.split(&group).play(secs(3)).play_on(who).play(time).heal(),
            3 => _ = world.split(&group).play(secs(3)).play_on(host).play_on(who).play(long_time).heal(),
            4 => _ = world.set_paused(who, true).play(secs(11)).play_on(host).play(time).set_paused(who, false),
            5 => {
                // Its last packets reach only some of the others.
                world.cut_one_way(who, other).play(time / 20).leave(who).heal().play(secs(3)).play_on(host).play(time);
                gone.push(who);
            }
            6 | 7 => {
                world.leave(host).play(time);
                gone.push(host);
            }
            8 => _ = world.split(&[who]).play(time / 20).crash(host).heal().play(long_time),
            9 => _ = world.split(&[host]).play(long_time).heal(),
            10 => _ = world.split(&group).play(long_time).heal().play(time / 10).split(&[who]).play(time).heal(),
            11 => _ = world.quit(host).play(time / 20).crash(who).play(time),
            12 => _ = world.set_paused(host, true).play(secs(11)).play_on(who).play(time).set_paused(host, false),
            13 => {
                // The host is back in the middle of the election, which a cut or another pause may hinder.
                world.set_paused(host, true).set_paused(other, true).split(&group).play(time).heal();
                world.play(long_time).play_on(who).play(time / 10).set_paused(host, false).set_paused(other, false);
            }
            14 => {
                let period = std::mem::replace(&mut world[who].period, ms(80) + time / 4);
                world.play(long_time).play_on(host).play_on(other).play(time)[who].period = period;
                world.play(PAUSE_OVER_AFTER);
            }
            15 => {
                let running = ms(world.dice.random_range(20..1500));
                world.pause_in_bursts(who, time, running, long_time).play_on(host).play_on(other);
                world.pause_in_bursts(who, time, running, time).play(PAUSE_OVER_AFTER);
            }
            16 => {
                world.set_paused(who, true).play(time / 4).crash(host).play(long_time).set_paused(who, false);
            }
            _ => {
                world.crash(host).play(secs(3));
                if world.dice.random() {
                    let time_to_restart = ms(world.dice.random_range(0..12_000));
                    world.play_on(who).play(time_to_restart).start(host).host(host).play(secs(5));
                }
                for who in world.everyone().filter(|&who| who != host) {
                    if world[who].scene().room.is_some_and(|room| room.may_take_over) {
                        world.act(who, Action::TakeOver);
                    }
                }
                world.play(time);
            }
        }
        for who in self.world.everyone() {
            if self.world[who].is_running() && self.world[who].scene().may_play_on && self.world.dice.random() {
                self.world.act(who, Action::PlayOn);
            } else if gone.contains(&who) || !self.world[who].is_running() {
                self.come_back(who);
            } else if self.world[who].scene().room.is_some_and(|room| room.offered_game.is_some()) {
                self.world.act(who, Action::TakeGame);
            }
        }
    }

    /// Someone changes the game on screen, and the host's link to one of the others may die just then.
    fn change_the_match(&mut self) {
        let who = self.anyone();
        let host = self.host().filter(|_| self.world.dice.random_bool(0.9)).unwrap_or(who);
        let world = &mut self.world;
        match world.dice.random_range(0..6) {
            0 => _ = world.reset(host),
            1 => {
                let cheat = world.dice.random();
                world.set_cheats(host, &[cheat]);
            }
            2 => {
                for who in world.everyone() {
                    if world[who].scene().room.is_some_and(|room| !room.is_ready) {
                        world.act(who, Action::ToggleReady);
                    }
                }
                if world.play(ms(500))[host].scene().room.is_some_and(|room| room.role == Role::Host && room.may_start)
                {
                    world.act(host, Action::Start).play(secs(3));
                }
            }
            _ => {
                let saver = if world.dice.random() { host } else { who };
                let is_from_first_release = world.dice.random_bool(0.2) && saver != host;
                self.state_files.push(if is_from_first_release {
                    world.borrowed_state(saver)
                } else {
                    world.save_state(saver)
                });
                let file = self.state_files.choose(&mut world.dice).unwrap();
                world.play(ms(300)).load_state(host, file);
            }
        }
        if world.dice.random() {
            let time = ms(world.dice.random_range(0..60));
            world.play(time).kill_link(host, who);
        }
    }

    /// Someone makes a choice that the room screen offers them, changes a setting, or has trouble with their disk.
    fn make_a_choice(&mut self, time: Duration) -> Presses {
        let who = self.anyone();
        let world = &mut self.world;
        match world.dice.random_range(0..6) {
            0 => world[who].settings.input_delay = world.dice.random_bool(0.7).then(|| world.dice.random_range(0..=12)),
            1 if world[who].scene().may_use_save => _ = world.act(who, Action::UseSave),
            1 => _ = world.act(who, Action::KeepSave),
            2 => {
                world[who].disk.is_stalled = world.dice.random();
                world[who].disk.is_full = !world[who].disk.is_stalled;
                world.play(time)[who].disk.is_stalled = false;
                world[who].disk.is_full = false;
            }
            3 => {
                if let Some(person) = world[who].scene().people.choose(&mut world.dice) {
                    let choices = [Action::RemoveFriend(person.key), Action::AddFriend(person.key)];
                    let choice = choices[usize::from(person.status == PersonStatus::Met)].clone();
                    world.act(who, choice)[who].settings.presence ^= true;
                }
            }
            _ => {
                for who in world.everyone() {
                    world[who].settings.presence = true;
                    for person in world[who].scene().people {
                        world.act(who, Action::AddFriend(person.key));
                    }
                }
                for host in world.everyone() {
                    if world[host].scene().room.is_some_and(|room| room.role == Role::Host) {
                        let choices =
                            [Action::InviteFriend(world[who].key()), Action::OpenToFriends(world.dice.random())];
                        let choice = choices.choose(&mut world.dice).unwrap().clone();
                        world.act(host, choice);
                    }
                }
                let people = world.play(ms(300))[who].scene().people;
                let may_join =
                    |person: &&PersonRow| matches!(person.status, PersonStatus::Hosting { may_join: true, .. });
                if let Some(host) = people.iter().find(may_join) {
                    world.act(who, Action::JoinFriend(host.key));
                    return Presses::MayBeLost;
                }
            }
        }
        Presses::Kept
    }

    /// The host does something to the room.
    fn rule_the_room(&mut self, time: Duration) {
        let who = self.anyone();
        let Some(host) = self.host() else { return };
        let world = &mut self.world;
        let Some(room) = world[host].scene().room.filter(|room| room.role == Role::Host) else { return };
        match world.dice.random_range(0..6) {
            0 => _ = world.act(host, Action::ToggleLock),
            1 => {
                let [are_shut_out, may_sit, may_listen] = world.dice.random();
                let rules = Spectators { are_shut_out, may_sit, may_listen };
                world.act(host, Action::AllowSpectators(rules));
            }
            2 => {
                let guests = room.seats.iter().filter(|row| row.connection != Connection::Own).map(|row| row.peer);
                let others = Vec::from_iter(guests.chain(room.watching.iter().map(|(peer, _)| *peer)));
                if let Some(&peer) = others.choose(&mut world.dice) {
                    world.act(host, Action::Remove(peer));
                }
            }
            3 => {
                let wiring = Wiring([(); SEATS].map(|()| world.dice.random_range(0..=SEATS as u8)));
                world.act(host, Action::Rewire(wiring));
            }
            4 => {
                world.leave(who).play(time);
                self.come_back(who);
            }
            _ => {
                let game = *GAMES.choose(&mut world.dice).unwrap();
                let jump = *[0, 0, -3600, 3600].choose(&mut world.dice).unwrap();
                world.act(host, Action::ChangeGame).jump_clock(who, jump).play(time / 4).start_game(host, game);
                for who in world.everyone().filter(|&who| who != host) {
                    world.play(time / 8).start_game(who, game);
                }
            }
        }
    }

    /// A few people choose what the room screen offers them, with no regard for each other, and a link may die meanwhile.
    fn act_as_a_party(&mut self, time: Duration) {
        for _ in 0..self.world.dice.random_range(1..6) {
            let [who, other] = [(); 2].map(|()| self.anyone());
            let who = self.host().filter(|_| self.world.dice.random_bool(0.3)).unwrap_or(who);
            let world = &mut self.world;
            let (scene, game) = (world[who].scene(), GAMES.choose(&mut world.dice).unwrap().listed());
            let choices = [
                Action::Pause,
                Action::Unpause,
                Action::GoBack(5),
                Action::SitOut,
                Action::TakeSeat,
                Action::PassPad,
                Action::LeaveQueue,
                Action::SetSeats(world.dice.random_range(2..=4)),
                Action::Propose(Some(game.clone())),
                Action::Pick(game),
            ];
            let answers = scene.question.iter().map(|question| Action::Answer(question.clone(), true));
            let items = outline(&scene);
            let is_offered = |action: &Action| scene.room.is_some() && items.iter().any(|item| item.offers(action));
            if let Some(action) =
                Vec::from_iter(choices.into_iter().chain(answers).filter(is_offered)).choose(&mut world.dice)
            {
                world.act(who, action.clone());
            }
            let wait = time.mul_f64(world.dice.random_range(0.0..0.4));
            if world.play(wait).dice.random_bool(0.15) {
                world.kill_link(who, other);
            }
        }
    }

    fn play_an_episode(&mut self) -> Presses {
        let time = ms(self.world.dice.random_range(50..4000));
        if self.is_party && self.world.dice.random_bool(0.8) {
            self.act_as_a_party(time);
            if self.world.dice.random() {
                return Presses::MayBeLost;
            }
        }
        match self.world.dice.random_range(0..14) {
            0..3 => self.harmless_fault(time),
            3..6 => self.change_the_match(),
            6..8 => return self.make_a_choice(time),
            8..10 => {
                self.rule_the_room(time);
                return Presses::MayBeLost;
            }
            _ => {
                self.grave_fault(time);
                return Presses::MayBeLost;
            }
        }
        Presses::Kept
    }

    /// As people would after a call: the host of the largest room opens it to all, and whoever is not in it joins it.
    fn gather(&mut self) -> usize {
        let host = self.host().unwrap_or_else(|| {
            // The room may open with the rules that it last had.
            self.world.host(HOST).play(ms(50));
            HOST
        });
        if let Some(room) = self.world[host].scene().room {
            // A game that was taken over may have gone on under a new code.
            for computer in &mut self.world.computers {
                computer.settings.code = Ok(room.code);
            }
            if room.is_locked {
                self.world.act(host, Action::ToggleLock);
            }
            let rules = Spectators { are_shut_out: false, may_sit: true, ..room.spectators };
            self.world.act(host, Action::AllowSpectators(rules));
            if self.is_party {
                self.end_the_party(host);
            }
        }
        let game = self.world[host].game;
        for who in self.world.everyone().filter(|&who| who != host) {
            if self.world.network.host_of(who) != Some(host) || !self.world.network.are_linked(who, host) {
                if self.world[who].game != game {
                    self.world.start_game(who, game);
                }
                self.come_back(who);
            }
            self.world[who].take_seat_chance = 1.0;
        }
        host
    }

    /// The host goes back to the game that they have loaded, and everyone who was a player at first has a seat again.
    fn end_the_party(&mut self, host: usize) {
        let game = self.world[host].game;
        self.world.act(host, Action::Pick(game.listed())).act(host, Action::SetSeats(4)).play(secs(3));
        for who in self.world.everyone().filter(|&who| who != host) {
            let is_seated = self.world[who].player().role() == Some(Role::Guest);
            if self.world[who].game != game || is_seated != (who < self.players) {
                self.world.leave(who).start_game(who, game);
            } else {
                self.world.act(who, Action::LeaveQueue);
            }
        }
        self.world.play(secs(1)).act(host, Action::TakeSeat).act(host, Action::Unpause).play(secs(1));
    }

    /// Whoever the host has removed gives up, and everyone else must be in the host's match before long.
    fn wait_for_everyone(&mut self, host: usize) -> Result<(), String> {
        let told_before = Vec::from_iter(self.world.computers.iter().map(|computer| computer.notices.len()));
        // A spectator who has become the host has a seat that was a player's.
        let may_be_full = host >= self.players;
        let is_barred = |world: &World, who: usize| {
            let is_removal = |notice: &Notice| match notice {
                Notice::Refused { refusal, .. } => {
                    *refusal == Refusal::Removed || may_be_full && *refusal == Refusal::Full
                }
                _ => false,
            };
            world[who].notices[told_before[who]..].iter().any(is_removal)
        };
        let is_in = |world: &World, who: usize| {
            let is_playing = world[who].role_in_match().is_some() && !world[who].session().is_playing_on();
            is_playing && world.network.are_linked(who, host)
        };
        let others = self.world.everyone().filter(|&who| who != host);
        if !self
            .world
            .comes_true_within(secs(8), |world| others.clone().all(|who| is_in(world, who) || is_barred(world, who)))
        {
            return Err("not everyone got into the room".into());
        }
        for who in others {
            if is_barred(&self.world, who) {
                self.world.quit(who);
            }
        }
        Ok(())
    }

    fn play(&mut self) -> Result<(), String> {
        let mut presses = Presses::Kept;
        self.world.play(secs(1));
        for _ in 0..self.world.dice.random_range(1..6) {
            let calm = ms(self.world.dice.random_range(0..3000));
            self.world.play(calm);
            if self.play_an_episode() == Presses::MayBeLost || self.is_party {
                presses = Presses::MayBeLost;
            }
        }
        self.world.play(secs(1)).network.link = Link { round_trip: ms(20), jitter: ms(2), ..Link::GATE };
        let mut host = HOST;
        if presses == Presses::MayBeLost {
            // An election that is about to end would give the room a second host.
            self.world.play(secs(2)).comes_true_within(secs(12), |world| {
                world.everyone().any(|who| world.network.host_of(who) == Some(who))
            });
            host = self.gather();
        }
        self.wait_for_everyone(host)?;
        if self.world[host].role_in_match().is_some() {
            if presses == Presses::MayBeLost {
                self.world.act(host, Action::Rewire(Wiring::STRAIGHT)).play(secs(1)).forget_presses();
                let time = ms(self.world.dice.random_range(50..1000));
                self.harmless_fault(time);
            }
            self.world.play(secs(2)).converges()?;
            self.world.kept_every_press()?;
        }
        // The end of a match has its own ways to lose a save or a replay.
        let first_to_go = self.anyone();
        self.world.quit(first_to_go).play(ms(100));
        for who in self.world.everyone() {
            self.world.quit(who);
        }
        self.world.check()
    }
}

/// The first thousand, or what `CONTRA_SEED` names: one seed, or a range such as `1000..5000`, which excludes its end.
fn seeds_to_run() -> Range<u64> {
    let Ok(text) = std::env::var("CONTRA_SEED") else { return 0..1000 };
    let parse = |number: &str| number.parse::<u64>().expect("CONTRA_SEED is a number, or two with .. between them");
    let seeds = match text.split_once("..") {
        Some((first, end)) => parse(first)..parse(end),
        None => parse(&text)..parse(&text) + 1,
    };
    assert!(!seeds.is_empty(), "CONTRA_SEED names no seed");
    seeds
}

/// A seed that is run alone also prints what its players were told.
fn passes(seed: u64, is_alone: bool) -> bool {
    let mut evening = Evening::new(seed);
    let result = std::panic::catch_unwind(AssertUnwindSafe(|| evening.play())).unwrap_or(Err("it panicked".into()));
    if is_alone {
        println!("{}", evening.world.transcript());
    }
    if let Err(why) = &result {
        println!("FAILED: CONTRA_SEED={seed} cargo test -p contra-simulator any_seed: {why:.200}");
    }
    if seed % 1000 == 999 {
        println!("Reached seed {seed}");
    }
    result.is_ok()
}

#[test]
fn any_seed_ends_in_one_game_with_no_press_or_save_lost() {
    let seeds = seeds_to_run();
    let is_alone = seeds.end - seeds.start == 1;
    let failures = std::thread::scope(|scope| {
        let lanes = [0, 1].map(|lane| {
            let seeds = seeds.clone().filter(move |seed| seed % 2 == lane);
            scope.spawn(move || seeds.filter(|&seed| !passes(seed, is_alone)).count())
        });
        lanes.into_iter().map(|lane| lane.join().unwrap()).sum::<usize>()
    });
    assert_eq!(failures, 0, "seeds have failed");
}
