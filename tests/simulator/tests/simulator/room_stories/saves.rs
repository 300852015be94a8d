//! No one loses a save.

use contra_netplay::room::Role;
use contra_player::Notice;
use contra_simulator::{
    ANN, BEN, CAT, ms, secs,
    toy::{SAVE_BUTTON, times_saved},
};

use super::steps::{Steps, match_with_saves, owner_of, times_told, world_with_saves};

#[test]
fn a_match_never_writes_the_guests_save_and_the_hosts_goes_on() {
    let mut world = match_with_saves(2);
    let [hosts, guests] = [ANN, BEN].map(|who| world[who].stored_save().to_vec());
    world.tap(BEN, SAVE_BUTTON).reset(ANN).tap(ANN, SAVE_BUTTON).assert_in_sync(&[ANN, BEN]);
    assert!(world[BEN].stored_save() == guests && world[ANN].stored_save() != hosts);
    world.quit(ANN).play(secs(1)).tap(BEN, SAVE_BUTTON).check().unwrap();
    assert_ne!(world[BEN].stored_save(), guests, "its own game writes it again");
    assert_eq!([ANN, BEN].map(|who| owner_of(world[who].stored_save())), [ANN, BEN]);
}

#[test]
fn the_hosts_save_never_has_a_predicted_frame() {
    let mut world = match_with_saves(2);
    let before = times_saved(world[ANN].stored_save());
    world.sleep(BEN).play(ms(150)).hold(ANN, SAVE_BUTTON).play(secs(1));
    assert!(times_saved(world[ANN].memory().battery()) > before);
    assert_eq!(times_saved(world[ANN].stored_save()), before);
    world.wake(BEN).play_until(|world| times_saved(world[ANN].stored_save()) > before).check().unwrap();
}

#[test]
fn a_borrowed_state_plays_alone_on_a_private_copy_until_a_reset() {
    let mut world = match_with_saves(2);
    let own_save = world[BEN].stored_save().to_vec();
    let mut state = world.borrowed_state(BEN);
    world.leave(BEN);
    // A state of that private copy is no more the player's own than the first.
    for _ in 0..2 {
        assert!(world.load_state(BEN, &state));
        world.tap(BEN, SAVE_BUTTON);
        assert!(world[BEN].stored_save() == own_save && owner_of(world[BEN].memory().battery()) == ANN);
        state = world.save_state(BEN);
    }
    assert_eq!(times_told(&world[BEN], &Notice::StateIsAnotherPlayers), 1);

    world.reset(BEN).tap(BEN, SAVE_BUTTON).check().unwrap();
    assert!(world[BEN].stored_save() != own_save && world[BEN].stored_save() == world[BEN].memory().battery());
    assert_eq!(owner_of(world[BEN].stored_save()), BEN);
}

#[test]
fn a_host_who_loads_a_borrowed_state_plays_on_a_private_copy_until_they_leave() {
    let mut world = world_with_saves(3);
    let state = world.start_match([BEN]).borrowed_state(BEN);
    world.leave(BEN).quit(ANN).play(secs(1)).host(CAT).play(secs(1)).join(BEN).play(secs(2));
    let own_save = world[CAT].stored_save().to_vec();
    assert!(world.load_state(CAT, &state));
    world.play(secs(1)).tap(CAT, SAVE_BUTTON).assert_in_sync(&[BEN, CAT]);
    assert_eq!(times_told(&world[CAT], &Notice::MatchMovesToAnotherPlayersSave), 1);
    assert!(world[CAT].stored_save() == own_save && owner_of(world[CAT].memory().battery()) == ANN);

    world.reset(CAT).play(secs(1)).tap(CAT, SAVE_BUTTON).assert_in_sync(&[BEN, CAT]);
    assert!(world[CAT].stored_save() == own_save && owner_of(world[CAT].memory().battery()) == ANN);
    world.leave(CAT).tap(CAT, SAVE_BUTTON).check().unwrap();
    assert!(world[CAT].stored_save() != own_save && owner_of(world[CAT].stored_save()) == CAT);
}

#[test]
fn an_elected_host_whose_console_breaks_down_before_their_reset_keeps_their_own_save() {
    let mut world = match_with_saves(3);
    world.tap(ANN, SAVE_BUTTON).leave(ANN).play_until(|world| world[BEN].role_in_match() == Some(Role::Host));
    let own_save = world.play(secs(2))[BEN].stored_save().to_vec();
    world.reset(BEN)[BEN].toy().break_down();
    world.play(secs(1));
    assert_eq!(times_told(&world[BEN], &Notice::BrokeDownInMatch), 1);
    assert!(world[BEN].stored_save() == own_save && owner_of(world[BEN].memory().battery()) == BEN);
}
