//! Run-ahead, in matches and on slow computers. The toy's picture has two frames of lag.

use contra_machine::{RunAhead, buttons::LEFT};
use contra_netplay::{FrameCost, session::Step, wire::Sync};
use contra_simulator::{ANN, BEN, CAT, Game, PERIOD, World, ms, secs};

use super::steps::Steps;

fn alone_with_auto() -> World {
    let mut world = World::new(1, Game::ARCADE);
    world[ANN].settings.run_ahead = RunAhead::Auto;
    world
}

fn frames_ahead(world: &World, who: usize) -> usize {
    world[who].player().frames_ahead()
}

/// Presses Left and lets it go, that many times, and returns the fewest frames that a press took to show.
fn tap(world: &mut World, who: usize, times: usize) -> usize {
    let mut tap_once = |_| {
        world.hold(who, LEFT);
        let shows = |_: &usize| world.play(PERIOD)[who].pictured_buttons() != 0;
        let frames_late = (0..20).find(shows).expect("the press shows");
        world.play(PERIOD * 6).hold(who, 0).play(PERIOD * 16);
        frames_late
    };
    (0..times).map(&mut tap_once).min().unwrap()
}

#[test]
fn auto_takes_the_games_lag_out_of_a_press_in_either_kind_of_match() {
    for (sync, delay) in [(Sync::Rollback, 0), (Sync::Lockstep, 5)] {
        let mut world = World::new(2, Game::ARCADE);
        world[ANN].settings.sync = sync;
        world[BEN].settings.run_ahead = RunAhead::Auto;
        for computer in &mut world.computers {
            computer.settings.input_delay = Some(delay);
        }
        world.start_match([BEN]).play(secs(2));
        let delay = usize::from(delay);
        assert_eq!([ANN, BEN].map(|who| tap(&mut world, who, 8)), [delay + 2, delay]);
        world.assert_in_sync(&[ANN, BEN]);
    }
}

#[test]
fn frames_ahead_are_run_with_the_presses_that_the_input_delay_holds_back() {
    let mut world = World::new(2, Game::ARCADE);
    world[ANN].settings.input_delay = Some(4);
    world[ANN].settings.run_ahead = RunAhead::Frames(3);
    world.start_match([BEN]).play(secs(2));
    assert_eq!(tap(&mut world, ANN, 5), 4 + 2 - 3);
}

#[test]
fn a_spectator_does_not_run_ahead() {
    let mut world = World::new(3, Game::ARCADE);
    for computer in &mut world.computers {
        computer.settings.run_ahead = RunAhead::Frames(2);
    }
    world.start_match([BEN]).watch(CAT).play(secs(3));
    assert!(matches!(world[CAT].steps.last(), Some(Step::Advanced { .. })));
    assert_eq!([ANN, BEN, CAT].map(|who| frames_ahead(&world, who)), [2, 2, 0]);
}

#[test]
fn auto_backs_off_while_frames_cost_too_much() {
    let mut world = alone_with_auto();
    let cheap = world[ANN].frame_cost;
    let (dear, too_dear) = (FrameCost { shown: ms(2), ..cheap }, FrameCost { shown: ms(5), hidden: ms(4) });
    for (cost, frames) in [(cheap, 2), (dear, 1), (too_dear, 0), (cheap, 2)] {
        world[ANN].toy().frame_cost = cost;
        tap(&mut world, ANN, 30);
        assert_eq!(frames_ahead(&world, ANN), frames, "{cost:?}");
    }
}

#[test]
fn auto_never_slows_a_computer_that_only_just_keeps_up() {
    let mut world = alone_with_auto();
    world[ANN].toy().frame_cost = FrameCost { shown: ms(15), hidden: ms(12) };
    world.play(secs(1)).press_at_random(0.2);
    let before = world[ANN].memory().frames;
    assert_eq!(world.play(PERIOD * 600)[ANN].memory().frames - before, 600);
}

#[test]
fn auto_keeps_what_it_takes_while_the_player_rests() {
    let mut world = alone_with_auto();
    tap(&mut world, ANN, 8);
    tap(world.play(secs(30)), ANN, 1);
    assert_eq!(frames_ahead(&world, ANN), 2);
}
