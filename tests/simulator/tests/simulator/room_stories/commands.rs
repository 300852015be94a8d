//! States, resets and cheats during a match.

use contra_machine::Machine;
use contra_netplay::room::Role;
use contra_player::{Notice, ui::Action};
use contra_simulator::{ANN, BEN, CAT, Game, World, secs};

use super::steps::{Steps, times_told};

#[test]
fn a_state_saved_in_a_match_is_a_confirmed_frame() {
    let mut world = World::in_match(2, Game::ARCADE);
    let predicted = world.sleep(BEN).play(secs(1))[ANN].memory().frames;
    let state = world.save_state(ANN);
    assert!(world.start(ANN).load_state(ANN, &state));
    assert_eq!(predicted - world[ANN].memory().frames, 30, "the prediction window");
}

#[test]
fn a_hosts_reset_during_a_hold_still_happens_if_the_match_then_ends() {
    let mut world = World::in_match(2, Game::ARCADE);
    assert_eq!(world.set_paused(BEN, true).play(secs(1)).reset(ANN).play(secs(1))[ANN].memory().resets, 0);
    world.quit(BEN).play_until(|world| world[ANN].memory().resets == 1).check().unwrap();
}

#[test]
fn a_cheat_that_a_guest_switches_off_in_a_match_is_off_in_its_own_game() {
    let mut world = World::new(2, Game::ARCADE);
    world.set_cheats(BEN, &[7, 8]).start_match([BEN]).set_cheats(BEN, &[8]).assert_in_sync(&[ANN, BEN]);
    assert_eq!(world.leave(BEN).play(secs(1))[BEN].player().machine().cheats(), [8]);
}

#[test]
fn guests_and_spectators_are_told_of_cheats_and_earn_no_achievements_meanwhile() {
    let earners = |world: &World| [ANN, BEN, CAT].map(|who| world[who].player().earns_achievements());
    let mut world = World::new(3, Game::ARCADE);
    world.set_cheats(ANN, &[7]).start_match([BEN]).watch(CAT).press_at_random(0.3);
    world.hears(BEN, Notice::MatchHasCheats).hears(CAT, Notice::MatchHasCheats);
    assert_eq!(earners(&world), [true, false, false]);
    world.set_cheats(ANN, &[]).hears(BEN, Notice::MatchHasNoMoreCheats).hears(CAT, Notice::MatchHasNoMoreCheats);
    assert_eq!(earners(&world), [true, true, false]);
    world.set_cheats(ANN, &[8]).play(secs(2)).set_cheats(ANN, &[8, 9]).play(secs(2));
    assert_eq!([ANN, BEN, CAT].map(|who| times_told(&world[who], &Notice::MatchHasCheats)), [0, 2, 2]);
    assert_eq!(earners(world.leave(BEN).leave(CAT).play(secs(1))), [true; 3]);
}

#[test]
fn a_new_host_earns_no_achievements_until_the_last_hosts_cheats_are_off() {
    let mut world = World::in_match(3, Game::ARCADE);
    world.set_cheats(ANN, &[7]).hears(BEN, Notice::MatchHasCheats).play(secs(1)).quit(ANN);
    world.play_until(|world| world[BEN].role_in_match() == Some(Role::Host)).play(secs(1));
    assert!(!world[BEN].player().earns_achievements());
    assert!(world.set_cheats(BEN, &[]).play(secs(1))[BEN].player().earns_achievements());
}

#[test]
fn the_cheats_that_a_state_brings_are_announced_and_can_be_switched_off() {
    let mut world = World::new(2, Game::ARCADE);
    let state = world.set_cheats(ANN, &[7, 8]).save_state(ANN);
    assert!(!world[ANN].scene().has_unlisted_cheats);
    assert!(world.start(ANN).load_state(ANN, &state));
    world.hears(ANN, Notice::StateBringsCheats(2)).start_match([BEN]);
    assert_eq!([ANN, BEN].map(|who| world[who].scene().has_unlisted_cheats), [true, false]);
    world.act(ANN, Action::SwitchCheatsOff).play(secs(1));
    assert!(world.load_state(ANN, &state));
    world.play(secs(1)).assert_in_sync(&[ANN, BEN]);
    assert!(world[BEN].player().machine().cheats().is_empty() && !world[ANN].scene().has_unlisted_cheats);
}

/// Ben has stopped, so none of Ann's resets is ever acknowledged.
fn match_with_no_room_for_a_command() -> World {
    let mut world = World::in_match(2, Game::ARCADE);
    world.set_paused(BEN, true).play(secs(1));
    while times_told(&world[ANN], &Notice::TooManyChanges) == 0 {
        world.reset(ANN);
    }
    world
}

#[test]
fn a_load_that_the_match_has_no_room_for_fails() {
    let mut world = match_with_no_room_for_a_command();
    let state = world.save_state(ANN);
    assert!(!world.load_state(ANN, &state));
    assert_eq!(times_told(&world[ANN], &Notice::TooManyChanges), 2);
    assert!(world.set_paused(BEN, false).play(secs(5)).load_state(ANN, &state));
}

#[test]
fn cheats_that_the_match_has_no_room_for_come_on_when_it_has_or_when_it_ends() {
    let has_cheat = |world: &World, who: usize| world[who].player().machine().cheats() == [7];
    let mut world = match_with_no_room_for_a_command();
    world.set_cheats(ANN, &[7]).set_paused(BEN, false).play_until(|world| has_cheat(world, BEN));

    let mut world = match_with_no_room_for_a_command();
    assert!(has_cheat(world.set_cheats(ANN, &[7]).leave(ANN).play(secs(1)), ANN));
}
