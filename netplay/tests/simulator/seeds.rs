//! A thousand matches, each with its own link, machines and faults.

use std::{ops::Range, panic::catch_unwind};

use contra_netplay::{
    SEATS, Wiring,
    session::{Config, Event, Input},
};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::{
    history::ConfirmedFrame,
    machine::{LOCKSTEP, Machine, PERIOD, ROLLBACK},
    network::{Link, ms, secs},
    rooms::RoomState,
    toy,
    world::{GUEST, HOST, World},
};

fn random_world(seed: u64) -> World {
    let mut dice = StdRng::seed_from_u64(seed);
    let link = Link {
        round_trip: ms(dice.random_range(1..300)),
        jitter: ms(dice.random_range(0..40)),
        loss: dice.random_range(0.0..0.1),
        duplicates: dice.random_range(0.0..0.1),
        bursts: dice.random_bool(0.3).then(|| (ms(dice.random_range(50..700)), secs(dice.random_range(2..6)))),
        stream_bytes_per_second: None,
    };
    let mode = if dice.random_bool(0.3) { LOCKSTEP } else { ROLLBACK };
    let players = dice.random_range(2..=SEATS);
    let spectators = dice.random_range(0..=2);
    let configs = (0..players + spectators).map(|_| Config {
        delay: dice.random_bool(0.3).then(|| dice.random_range(0..=12)),
        adopts_states: dice.random(),
        ..mode
    });
    let mut world = World::new(link, configs, seed);
    for spectator in &mut world.machines[players..] {
        spectator.pads = 0;
    }
    // Each seat that is left over may become some player's second pad.
    for _ in players..SEATS {
        world.machines[dice.random_range(0..players)].pads += dice.random_range(0..=1);
    }
    for machine in &mut world.machines {
        machine.period = PERIOD.mul_f64(dice.random_range(0.99..1.01));
        machine.pad_change_chance = dice.random_range(0.02..0.4);
        machine.game.resimulation_speed = dice.random_bool(0.5).then(|| dice.random_range(3..12));
    }
    world
}

/// Plays through one random fault or change. Returns whether it may have cost a player their seat or pad, and with it
/// the presses of that moment.
fn inject_fault(world: &mut World) -> bool {
    let [who, other] = [(); 2].map(|()| world.dice.random_range(0..world.machines.len()));
    let host = world.everyone().rfind(|&who| world.rooms[who].is_hosting).unwrap_or(HOST);
    let group = Vec::from_iter(world.everyone().filter(|_| world.dice.random()));
    let time = ms(world.dice.random_range(50..6000));
    // Around the 10 s after which a host is replaced.
    let long_time = ms(world.dice.random_range(9000..15_000));
    let kind = world.dice.random_range(0..19);
    match kind {
        0 => world.split(&group).play(time).heal(),
        1 => {
            world.cuts.insert((who, other));
            world.play(time).heal()
        }
        2 => world.set_paused(who, true).play(time).set_paused(who, false),
        3 => world.set_paused(who, true).split(&[who]).play(time).heal().play(time / 2).set_paused(who, false),
        4 | 5 => {
            let command = vec![world.dice.random()];
            if let Some(session) = &mut world.machines[host].session {
                _ = session.command(command);
            }
            if kind == 4 { world } else { world.play(time / 100).kill_link(host, who) }
        }
        6 => {
            let delay = world.dice.random_bool(0.7).then(|| world.dice.random_range(0..=12));
            if let Some(session) = &mut world.machines[who].session {
                session.set_delay(delay);
            }
            world
        }
        7 => {
            let wiring = Wiring([(); SEATS].map(|()| world.dice.random_range(0..=SEATS as u8)));
            if let Some(session) = &mut world.machines[host].session {
                _ = session.rewire(wiring);
            }
            world
        }
        8 => world.crash(who).play(time).restart(who),
        9 => world.leave(who).play(time).restart(who),
        10 => world.split(&group).play(secs(3)).play_on(who).play(time).heal(),
        11 => world.split(&group).play(secs(3)).play_on(host).play_on(who).play(long_time).heal(),
        12 => world.set_paused(who, true).play(secs(11)).play_on(host).play(time).set_paused(who, false),
        13 => {
            // Its last packets reach only some of the others.
            world.cuts.insert((who, other));
            world.play(time / 20).leave(who).heal().play(secs(3)).play_on(host).play(time).restart(who)
        }
        14 => world.leave(host).play(time).restart(host),
        15 => world.split(&[who]).play(time / 20).crash(host).heal().play(long_time).restart(host),
        16 => world.split(&[host]).play(long_time).heal(),
        17 => world.split(&group).play(long_time).heal().play(time / 10).split(&[who]).play(time).heal(),
        _ => world.leave(host).play(time / 20).crash(who).play(time).restart(host).restart(who),
    };
    kind >= 7
}

/// As people would after a call: whoever is not in the largest room leaves theirs, and joins that one.
fn gather(world: &mut World) {
    let rooms = world.everyone().filter(|&who| world.rooms[who].is_hosting);
    let host = rooms.max_by_key(|&who| world.rooms[who].contacts.len()).unwrap_or_else(|| {
        world.leave(HOST).rooms[HOST] = RoomState::new(true);
        HOST
    });
    for who in world.everyone().filter(|&who| who != host) {
        if world.rooms[who].host != Some(host) || !world.rooms[host].contacts.contains_key(&who) {
            world.leave(who).restart(who);
        }
    }
}

fn run(seed: u64) -> Result<(), String> {
    let mut world = random_world(seed);
    let mut was_reseated = false;
    for _ in 0..world.dice.random_range(0..6) {
        let calm = ms(world.dice.random_range(0..5000));
        was_reseated |= inject_fault(world.play(calm));
    }
    world.play(secs(4)).link = Link { round_trip: ms(20), jitter: ms(2), ..Link::GATE };
    if was_reseated {
        gather(world.play(secs(3)));
    }
    world.play(secs(6)).check_history()?;
    world.converges()?;
    let has_one_start =
        |machine: &Machine| machine.seatings <= 1 && machine.count(|event| *event == Event::NewHost) == 0;
    if !was_reseated && world.machines.iter().all(has_one_start) {
        world.kept_every_press()?;
    }
    world.check_history()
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

#[test]
fn any_seed_converges_on_one_machines_game() {
    let seeds = seeds_to_run();
    let failure = |seed| {
        let why = catch_unwind(|| run(seed)).unwrap_or(Err("it panicked".into())).err()?;
        Some(format!("{why:.200}\n    CONTRA_SEED={seed} cargo test --test simulator any_seed"))
    };
    let failures = std::thread::scope(|scope| {
        let lane = |lane| seeds.clone().filter(move |seed| seed % 2 == lane).filter_map(failure).take(10);
        [0, 1]
            .map(lane)
            .map(|failures| scope.spawn(|| Vec::from_iter(failures)))
            .map(|lane| lane.join().unwrap())
            .concat()
    });
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_game_that_is_not_deterministic_is_caught() {
    for who in [HOST, GUEST] {
        let mut world = World::new(Link::GATE, [ROLLBACK; 2], 1);
        world.machines[who].game.leaks_resimulations = true;
        let culprit = format!("machine {who} confirmed a wrong state");
        assert!(world.play(secs(5)).check_history().unwrap_err().starts_with(&culprit));
    }
}

#[test]
fn players_who_confirm_different_input_are_caught() {
    let mut world = World::new(Link::GATE, [ROLLBACK; 3], 1);
    world.play(secs(5)).check_history().unwrap();
    // The input of a frame that reads no pads is changed, so that no state shows the difference.
    let run = &mut world.machines[2].history.runs[0];
    let unread = run.frames.iter().position(|frame| frame.state.is_multiple_of(5)).unwrap() + 1;
    run.frames[unread].input.pads[0].0 ^= 1;
    assert!(world.check_history().unwrap_err().starts_with("machines 0 and 2 differ"));
}

#[test]
fn an_election_that_loses_a_frame_that_the_old_host_or_a_voter_confirmed_is_caught() {
    for who in [HOST, GUEST] {
        let mut world = World::new(Link::GATE, [ROLLBACK; 3], 1);
        world.play(secs(5)).leave(HOST).play(secs(3)).check_history().unwrap();
        let confirmed_at = world.instant();
        let branch = world.machines[who].history.runs[0].origin.branch;
        let (_, longest) = world.runs_on(branch).max_by_key(|(_, run)| run.end()).unwrap();
        let first = longest.first;
        let first_state = longest.first_state;
        let mut frames = longest.frames.clone();
        let input = Input::default();
        frames.push(ConfirmedFrame { state: toy::step(longest.last_state(), &input).0, input, confirmed_at });

        let run = &mut world.machines[who].history.runs[0];
        run.first = first;
        run.first_state = first_state;
        run.frames = frames;
        assert!(world.check_history().unwrap_err().ends_with(&format!("lost frames that machine {who} confirmed")));
    }
}
