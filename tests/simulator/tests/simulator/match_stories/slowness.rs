//! Slow computers and thin links: who is named, and that no press is lost.

use contra_netplay::{Pad, session::Culprit};
use contra_player::Notice;
use contra_simulator::{CAT, GUEST, HOST, Link, World, ms, secs};

use super::{
    setup::{LOCKSTEP, MatchStory, ROLLBACK, blamed, gathering},
    two_players::settled,
};

/// The host goes on pressing other buttons ten times a second, whether or not the game moves.
fn press_regardless(world: &mut World, presses: u16) {
    world.rest().play(secs(3)).forget_presses();
    for buttons in (1..=presses).map(|number| number << 4).chain([0]) {
        world.hold(HOST, buttons)[HOST].hands.pressed.push([buttons; 4]);
        world.play(ms(100));
    }
}

#[test]
fn every_player_is_told_the_name_of_the_computer_that_is_slow_and_no_other() {
    for setup in [ROLLBACK, LOCKSTEP] {
        for (slow, period) in [(HOST, 20), (CAT, 18), (CAT, 25), (CAT, 60)] {
            let mut world = gathering(Link::GATE, &[1, 1, 1, 1], setup, 1);
            world.play(secs(10))[slow].period = ms(period);
            let name = world.play(secs(25))[slow].shown_name();
            for who in world.everyone() {
                let culprit = if who == slow { Culprit::OurComputer } else { Culprit::TheirComputer };
                let told = Vec::from_iter(world[who].notices.iter().filter(|told| matches!(told, Notice::Slowed(..))));
                assert_eq!(told, [&Notice::Slowed(name.clone(), culprit)], "{:?}, {period} ms", setup.sync);
            }
        }
    }
}

#[test]
fn no_one_is_called_slow_for_a_freeze_or_for_another_who_runs_too_fast() {
    let mut world = settled(Link::GATE, ROLLBACK, 1);
    for time in [ms(300), ms(900), secs(5)] {
        world.set_paused(GUEST, true).play(time).set_paused(GUEST, false).play(secs(3));
    }
    world[HOST].period = ms(13);
    for computer in &world.play(secs(20)).computers {
        assert!(!blamed(computer, Culprit::TheirComputer) && !blamed(computer, Culprit::OurComputer));
    }
}

#[test]
fn no_press_is_lost_while_the_game_holds_for_a_slow_computer() {
    for setup in [ROLLBACK, LOCKSTEP] {
        // One that is much slower still crawls, and counts as paused.
        for period in [25, 50, 60] {
            let mut world = settled(Link { round_trip: ms(200), ..Link::GATE }, setup, 1);
            world[GUEST].period = ms(period);
            press_regardless(&mut world, 100);
            world.play(secs(5)).kept_every_press().unwrap_or_else(|why| panic!("{:?}, {period}: {why}", setup.sync));
        }
    }
}

#[test]
fn no_press_is_lost_while_the_game_holds_for_a_link_that_stalls() {
    for setup in [ROLLBACK, LOCKSTEP] {
        let mut world = settled(Link::GATE, setup, 1);
        world.network.link.bursts = Some((ms(1200), secs(3)));
        press_regardless(&mut world, 100);
        world.network.link = Link::GATE;
        world.kept_every_press().unwrap_or_else(|why| panic!("{:?}: {why}", setup.sync));
    }
}

#[test]
fn taps_made_while_the_game_waits_for_a_lost_player_are_not_played_later() {
    let mut world = settled(Link::GATE, ROLLBACK, 1);
    let first = world.rest().play(secs(2))[HOST].history.frames().count();
    world.split(&[GUEST]).play(secs(1));
    for _ in 0..20 {
        world.tap(HOST, 1).play(ms(100));
    }
    let host = &world.heal().play(secs(3))[HOST];
    assert!(host.history.frames().skip(first).all(|frame| frame.input.pads == [Pad::default(); 4]));
    assert!(host.history.frames().count() > first + 100);
}
