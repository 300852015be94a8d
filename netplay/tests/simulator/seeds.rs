//! A thousand matches, each with its own link, machines and misfortunes.

use std::panic::catch_unwind;

use contra_netplay::session::Config;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::{
    machine::{LOCKSTEP, PERIOD, ROLLBACK},
    network::{Link, ms, secs},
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
    };
    let mode = if dice.random_bool(0.3) { LOCKSTEP } else { ROLLBACK };
    let configs = [(); 2].map(|()| Config {
        delay: dice.random_bool(0.3).then(|| dice.random_range(0..=12)),
        adopts_states: dice.random(),
        ..mode
    });
    let mut world = World::new(link, configs, seed);
    for machine in &mut world.machines {
        machine.period = PERIOD.mul_f64(dice.random_range(0.99..1.01));
        machine.restlessness = dice.random_range(0.02..0.4);
        machine.game.replay_speed = dice.random_bool(0.5).then(|| dice.random_range(3..12));
    }
    world
}

/// Returns whether it may have cost a player their seat, and with it the presses of that moment.
fn misfortune(world: &mut World) -> bool {
    let (who, time) = (world.dice.random_range(HOST..=GUEST), ms(world.dice.random_range(50..6000)));
    let kind = world.dice.random_range(0..11);
    match kind {
        0 => world.cut(time),
        1 => world.set_cut(who == HOST, who == GUEST).play(time).set_cut(false, false),
        2 => world.set_paused(who, true).play(time).set_paused(who, false),
        3 => world.set_paused(who, true).cut(time).play(time / 2).set_paused(who, false),
        4 | 5 => {
            let command = vec![world.dice.random()];
            world.machines[HOST].session.iter_mut().for_each(|session| _ = session.command(command.clone()));
            if kind == 4 { world } else { world.play(time / 100).kill_link() }
        }
        6 => {
            let delay = world.dice.random_bool(0.7).then(|| world.dice.random_range(0..=12));
            world.machines[who].session.iter_mut().for_each(|session| session.set_delay(delay));
            world
        }
        7 => {
            world.crash_guest().play(time).guest_is_down = false;
            world
        }
        8 => world.set_cut(true, true).play(secs(3)).play_on(who).play(time).set_cut(false, false),
        9 => world.set_cut(true, true).play(secs(3)).play_on(HOST).play_on(GUEST).play(time).set_cut(false, false),
        _ => world.set_paused(GUEST, true).play(secs(11)).play_on(HOST).play(time).set_paused(GUEST, false),
    };
    kind >= 7
}

fn run(seed: u64) -> Result<(), String> {
    let mut world = random_world(seed);
    let mut was_reseated = false;
    for _ in 0..world.dice.random_range(0..6) {
        let calm = ms(world.dice.random_range(0..5000));
        was_reseated |= misfortune(world.play(calm));
    }
    world.play(secs(4)).link = Link { round_trip: ms(20), jitter: ms(2), ..Link::GATE };
    world.play(secs(5)).converges()?;
    if !was_reseated && world.stints.len() == 1 {
        world.kept_every_press()?;
    }
    world.verdict()
}

#[test]
fn any_seed_converges_on_one_machines_game() {
    let seeds = std::env::var("CONTRA_SEED")
        .map_or(0..=999, |seed| seed.parse().map(|seed| seed..=seed).expect("CONTRA_SEED is a number"));
    let failure = |seed| {
        let why = catch_unwind(|| run(seed)).unwrap_or(Err("it panicked".into())).err()?;
        Some(format!("{why:.200}\n    CONTRA_SEED={seed} cargo test --test simulator any_seed"))
    };
    let failures: Vec<_> = seeds.filter_map(failure).take(10).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_game_that_is_not_deterministic_is_caught() {
    for who in [HOST, GUEST] {
        let mut world = World::new(Link::GATE, [ROLLBACK; 2], 1);
        world.machines[who].game.leaks_replays = true;
        let culprit = ["the host confirmed a wrong state", "the guest confirmed a wrong state"][who];
        assert!(world.play(secs(5)).verdict().unwrap_err().starts_with(culprit));
    }
}
