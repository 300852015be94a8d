//! Menus, crashes and sleep.

use contra_machine::{
    CommandKind,
    buttons::{A, SELECT, START},
};
use contra_netplay::{Pad, SEATS, room::Refusal};
use contra_player::Notice;
use contra_simulator::{ANN, BEN, CAT, Game, World, secs};

use super::{
    notices::{command, is_refusal, link_lost, name, pad, room_opened, you_joined},
    steps::{Steps, times_told},
};

#[track_caller]
fn assert_stands_still(world: &mut World, who: usize) {
    let before = *world[who].memory();
    assert_eq!(*world.play(secs(3))[who].memory(), before);
}

fn play_on_without(world: &mut World, who: usize, absent: usize) {
    let absent = world[absent].shown_name();
    world.play_until(|world| world[who].session().may_play_on(world.network.instant()));
    world.play_on(who).hold(who, SELECT | START);
    let before = world[who].memory().frames;
    world.play(secs(1));
    let is_announcement = |notice: &Notice| matches!(notice, Notice::PlayingOnWithout { name, .. } if *name == absent);
    assert!(world[who].count(is_announcement) == 1 && world[who].memory().frames > before + 30);
}

#[test]
fn a_player_in_the_menu_is_shown_as_paused_and_the_game_holds() {
    let mut world = World::in_match(2, Game::ARCADE);
    for (pausing, waiting) in [(BEN, ANN), (ANN, BEN)] {
        let paused = Notice::Paused(world[pausing].shown_name());
        world.press_at_random(0.2).play(secs(1)).set_paused(pausing, true).hears(waiting, paused).play(secs(1));
        assert_stands_still(&mut world, waiting);
        assert!(!world[waiting].was_told(|notice| matches!(notice, Notice::LinkLost(_))));
        world.set_paused(pausing, false).assert_in_sync(&[ANN, BEN]);
    }
}

#[test]
fn a_guest_can_link_to_a_paused_host_and_is_seated_when_it_is_back() {
    let mut world = World::new(2, Game::ARCADE);
    world.host(ANN).hears(ANN, room_opened()).set_paused(ANN, true).join(BEN).hears(BEN, Notice::Paused(name("Ann")));
    world.set_paused(ANN, false).hears(BEN, you_joined("Ann", 2)).assert_in_sync(&[ANN, BEN]);
}

#[test]
fn the_host_may_play_on_after_a_long_pause_and_the_guest_drops_back_in() {
    let mut world = World::in_match(2, Game::ARCADE);
    world.hold(BEN, A).sees_pads(ANN, [0, A, 0, 0]).set_paused(BEN, true);
    play_on_without(&mut world, ANN, BEN);
    assert_eq!(
        world[ANN].memory().pads,
        [Pad::default(); SEATS],
        "neither the chord nor the absent pad reaches the game"
    );
    world.set_paused(BEN, false).hears(BEN, Notice::YouAreBack { host: name("Ann") }).assert_in_sync(&[ANN, BEN]);
}

#[test]
fn a_computer_that_slept_gets_its_seat_back_and_a_hash_proves_it() {
    let mut world = World::in_match(2, Game::ARCADE);
    for (sleeping, waiting) in [(BEN, ANN), (ANN, BEN)] {
        let sleeper = world[sleeping].shown_name();
        world
            .press_at_random(0.2)
            .play(secs(1))
            .sleep(sleeping)
            .hears_again(waiting, Notice::LinkLost(sleeper.clone()));
        assert_stands_still(&mut world, waiting);
        world.wake(sleeping).hears_again(waiting, Notice::Reconnected(sleeper)).assert_in_sync(&[ANN, BEN]);
    }
    for who in world.everyone() {
        let report = world.quit_for_report(who);
        assert!(report["reconnections"].as_u64() >= Some(1), "{report}");
        assert_eq!(report["reconnections"], report["reconnections_hash_checked"]);
    }
}

#[test]
fn a_guest_who_crashed_gets_the_seat_back_and_no_one_else_does() {
    for host_plays_on in [false, true] {
        let mut world = World::new(3, Game::ARCADE);
        world[ANN].settings.players = 2;
        world.start_match([BEN]).crash(BEN).hears(ANN, link_lost("Ben"));
        world.join(CAT).hears_any(CAT, is_refusal(Refusal::Full));
        if host_plays_on {
            play_on_without(&mut world, ANN, BEN);
        }
        world.start(BEN).join(BEN).press_at_random(0.2).play(secs(3)).assert_in_sync(&[ANN, BEN]);
        assert_eq!(times_told(&world[ANN], &Notice::PlayerIsBack { name: name("Ben"), pads: pad(2) }), 1);
    }
}

fn after_the_guest_played_on() -> World {
    let mut world = World::in_match(2, Game::ARCADE);
    world.sleep(ANN).hears(BEN, link_lost("Ann"));
    play_on_without(&mut world, BEN, ANN);
    world.wake(ANN).hears(BEN, Notice::YouAreBack { host: name("Ann") }).assert_in_sync(&[ANN, BEN]);
    world
}

#[test]
fn a_host_who_has_waited_goes_on_from_the_guests_game_if_that_saves_nothing() {
    let world = after_the_guest_played_on();
    assert_eq!(times_told(&world[ANN], &Notice::AdoptedGameOf(name("Ben"))), 1);
    assert!(!world[ANN].was_told(|notice| matches!(notice, Notice::GameOffered(_))));
    assert!(!world[BEN].was_told(|notice| matches!(notice, Notice::SeatOffered { .. })));
}

#[test]
fn a_reset_after_the_host_has_adopted_a_guests_game_is_no_power_cycle() {
    let mut world = after_the_guest_played_on();
    let before = world[ANN].memory().frames;
    world.reset(ANN).hears(BEN, command("Ann", CommandKind::Reset)).assert_in_sync(&[ANN, BEN]);
    assert!(world[BEN].memory().resets == 1 && world[BEN].memory().frames > before);
}
