//! The input delay follows the link as it is now.

use std::time::Duration;

use contra_machine::buttons::A;
use contra_netplay::{Pad, session::Arrival};
use contra_player::Notice;
use contra_simulator::{CAT, Computer, GUEST, HOST, Link, World, ms, secs};

use super::{
    setup::{LOCKSTEP, MatchStory, ROLLBACK, gathering},
    two_players::settled,
};

const NEAR: Link = Link { round_trip: ms(40), jitter: ms(2), ..Link::GATE };
const FAR: Link = Link { round_trip: ms(400), ..Link::GATE };
const RELAYED: Link = Link { round_trip: ms(240), is_relayed: true, ..Link::GATE };

/// Every input delay that the player has been told of.
fn delays_told(computer: &Computer) -> Vec<u8> {
    let delay_in = |notice: &Notice| if let Notice::InputDelay(frames) = notice { Some(*frames) } else { None };
    computer.notices.iter().filter_map(delay_in).collect()
}

/// The guest's process stands still, and then answers all the pings that have waited for it.
fn freeze_guest(world: &mut World, time: Duration) {
    world.set_paused(GUEST, true).cut(time).set_paused(GUEST, false);
    for waited in (0..time.as_millis() as u32).step_by(95).rev() {
        let round_trip = world.network.link.round_trip + ms(waited.into());
        world.network.inject(GUEST, HOST, Arrival::Pong { round_trip, missed: 0, is_relayed: false });
    }
}

#[test]
fn a_frozen_process_or_a_cut_of_any_length_leaves_the_delay_alone() {
    for setup in [ROLLBACK, LOCKSTEP] {
        for (seed, time) in (0..).zip([400, 700, 1400, 1900, 5000].map(ms)) {
            let mut world = settled(NEAR, setup, seed);
            let before = delays_told(&world.play(secs(3))[HOST]);
            for _ in 0..2 {
                freeze_guest(&mut world, time);
                world.play(secs(2)).cut(time).play(secs(2));
            }
            assert_eq!(delays_told(&world.play(secs(6))[HOST]), before, "{:?}, {time:?}", setup.sync);
        }
    }
}

#[test]
fn a_short_spell_on_a_relay_leaves_the_delay_alone() {
    for setup in [ROLLBACK, LOCKSTEP] {
        let usual = delays_told(&settled(NEAR, setup, 1).play(secs(20))[HOST]);
        let mut world = gathering(RELAYED, &[1, 1], setup, 1);
        for _ in 0..2 {
            world.network.link = RELAYED;
            world.play(ms(3500)).network.link = NEAR;
            world.play(secs(10));
        }
        assert_eq!(delays_told(&world[HOST]), usual, "{:?}", setup.sync);
    }
}

#[test]
fn a_link_that_stays_on_its_relay_gets_the_delay_for_it() {
    for (setup, delay) in [(ROLLBACK, 5), (LOCKSTEP, 10)] {
        assert_eq!(gathering(RELAYED, &[1, 1], setup, 1).play(secs(7)).delays(), [delay; 2]);
    }
}

#[test]
fn the_burst_of_a_join_leaves_the_delay_alone() {
    let mut world = gathering(NEAR, &[1, 1, 1], ROLLBACK, 1);
    world.quit(CAT).play(secs(10)).come_back(CAT).play_until(|world| world[CAT].role_in_match().is_some());
    world.network.link = FAR;
    world.play(ms(2500)).network.link = NEAR;
    assert_eq!(delays_told(&world.play(secs(10))[HOST]), [0; 0]);
}

#[test]
fn rollbacks_delay_comes_down_within_five_seconds_in_play_and_keeps_every_press() {
    for seed in 0..10 {
        for (bad, good) in [(RELAYED, NEAR), (FAR, Link::GATE)] {
            let mut world = settled(bad, ROLLBACK, seed);
            assert!(world.play(secs(3)).delays()[HOST] >= 5);
            world.press_at_random(0.4).network.link = good;
            assert_eq!(world.play(secs(4)).delays(), [0, 0], "seed {seed}");
            world.play(secs(3)).kept_every_press().unwrap();
            world.check().unwrap();
        }
    }
}

#[test]
fn a_delay_that_comes_down_in_play_hardly_shortens_a_press() {
    let mut world = settled(FAR, ROLLBACK, 1);
    world.rest().play(secs(2)).network.link = NEAR;
    let first = world[HOST].history.frames().count();
    world[HOST].hands.script.extend([[A; 8], [0; 8]].concat().repeat(20));
    assert_eq!(world.play(secs(7)).delays(), [0, 0]);
    let pads = Vec::from_iter(world[HOST].history.frames().skip(first).map(|frame| frame.input.pads[0]));
    let presses = Vec::from_iter(pads.split(|pad| pad.buttons != A).map(<[Pad]>::len).filter(|&len| len > 0));
    assert!(presses.len() == 20 && presses.iter().all(|&len| len >= 5), "{presses:?}");
}

#[test]
fn the_delay_comes_down_only_once_every_link_has_been_measured() {
    let mut world = gathering(FAR, &[1, 1, 1], ROLLBACK, 1);
    let far_delay = world.play(secs(10)).delays();
    world.split(&[CAT]).network.link = NEAR;
    assert_eq!(world.play(secs(5)).heal().play(secs(1)).delays(), far_delay);
    assert_eq!(world.play(secs(4)).delays(), [0, 0]);
}

#[test]
fn lockstep_follows_a_slower_link_at_once_and_a_faster_one_only_at_a_boundary() {
    let mut world = settled(Link::GATE, LOCKSTEP, 1);
    world.play(secs(3)).network.link = RELAYED;
    let raised = world.play(secs(8)).delays();
    assert!(matches!(raised, [9, 9] | [10, 10]), "{raised:?}");
    world.network.link = Link::GATE;
    assert_eq!(world.play(secs(10)).delays(), raised);
    assert_eq!(world.rest().play(secs(4)).delays(), [5, 5]);
}

#[test]
fn a_link_on_the_border_between_two_delays_does_not_go_back_and_forth() {
    for round_trip in [88, 90, 92, 94].map(ms) {
        let mut world = settled(Link { round_trip, ..Link::GATE }, ROLLBACK, 1);
        let delays = delays_told(&world.play(secs(120))[HOST]);
        assert!(delays.len() <= 3, "{round_trip:?}: {delays:?}");
    }
}
