//! States, resets and cheats during a match.

use contra_machine::Machine;
use contra_simulator::{ANN, BEN, Game, World, secs};

use super::steps::Steps;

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
