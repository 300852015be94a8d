//! Pausing for all, and going back.

use contra_machine::{
    CommandKind,
    buttons::{A, B, L, START},
};
use contra_netplay::room::Role;
use contra_player::{Notice, ui::Action};
use contra_simulator::{
    ANN, BEN, CAT, Game, World, secs,
    toy::{SAVE_BUTTON, times_saved},
};

use super::{
    notices::{command, name, you_are_watching},
    steps::{Steps, match_with_saves, owner_of, world_with_saves},
};

/// Returns the frame on which everyone's game stands.
#[track_caller]
fn assert_stand_still_together(world: &mut World, who: &[usize]) -> u32 {
    let still = *world.play(secs(1))[who[0]].memory();
    assert!(who.iter().all(|&who| *world.play(secs(1))[who].memory() == still));
    still.frames
}

#[test]
fn any_player_pauses_for_all_for_as_long_as_they_like_and_any_other_resumes() {
    let mut world = World::new(3, Game::ARCADE);
    world.start_match([BEN]).watch(CAT).hears(CAT, you_are_watching("Ann")).allow_room_screens();
    world.act(CAT, Action::Pause).assert_in_sync(&[ANN, BEN, CAT]);
    world
        .press(BEN, &[L, A])
        .hears(ANN, Notice::PausedForAll(name("Ben")))
        .hears(CAT, Notice::PausedForAll(name("Ben")));
    let frame = assert_stand_still_together(&mut world, &[ANN, BEN, CAT]);
    assert_eq!(world.hold(BEN, B).play(secs(300)).press(CAT, &[START]).play(secs(1))[ANN].memory().frames, frame);
    world.let_go().press(ANN, &[START]).hears(BEN, Notice::Resumed).assert_in_sync(&[ANN, BEN, CAT]);
    assert!(world[ANN].memory().frames > frame);
    assert!(world[BEN].history.frames().all(|frame| frame.input.pads[0].buttons & START == 0));
    world.quit(BEN).quit(ANN).quit(CAT).check().unwrap();
}

#[test]
fn a_pause_outlasts_its_host_and_ends_with_the_match() {
    let mut world = World::in_match(3, Game::ARCADE);
    world
        .act(CAT, Action::Pause)
        .play(secs(1))
        .leave(ANN)
        .play_until(|world| world[BEN].role_in_match() == Some(Role::Host));
    let frame = assert_stand_still_together(&mut world, &[BEN, CAT]);
    assert!(world.leave(CAT).play(secs(2))[BEN].memory().frames > frame);
    world.check().unwrap();
}

#[test]
fn a_guest_asks_to_go_back_and_with_the_hosts_yes_everyone_does_and_so_does_the_save() {
    let mut world = match_with_saves(3);
    let own_save = world[BEN].stored_save().to_vec();
    let earlier_save = world.tap(BEN, SAVE_BUTTON).play(secs(35))[ANN].stored_save().to_vec();
    world.tap(BEN, SAVE_BUTTON).play(secs(5)).choose(BEN, &["Go back", "30"]);
    world.hears(ANN, Notice::AsksToGoBack { name: name("Ben"), seconds: 30, is_for_you: true });
    let asked_at = assert_stand_still_together(&mut world, &[ANN, BEN, CAT]);
    assert!(times_saved(world[ANN].stored_save()) > times_saved(&earlier_save));

    world.choose(ANN, &["Answer", "Yes"]).hears(CAT, command("Ann", CommandKind::GoBack));
    let went_back_by = asked_at - world.play(secs(1) / 2)[CAT].memory().frames;
    assert!((29 * 60..=31 * 60).contains(&went_back_by), "{went_back_by}");
    assert_eq!(world[ANN].memory(), world[CAT].memory());
    world.hears(BEN, Notice::Resumed).assert_in_sync(&[ANN, BEN, CAT]);
    assert_eq!((world[ANN].stored_save(), world[BEN].stored_save()), (&earlier_save[..], &own_save[..]));
    world.quit(CAT).quit(BEN).quit(ANN).check().unwrap();
}

#[test]
fn with_the_hosts_no_the_game_goes_on_from_where_it_is() {
    let mut world = World::in_match(2, Game::ARCADE);
    world.play(secs(10)).act(BEN, Action::GoBack(5));
    let asked_at = assert_stand_still_together(&mut world, &[ANN, BEN]);
    world.choose(ANN, &["Answer", "No"]).hears(BEN, Notice::Resumed).play(secs(1));
    assert!(
        world[BEN].memory().frames > asked_at
            && !world[BEN].was_told(|notice| matches!(notice, Notice::Command { .. }))
    );
}

#[test]
fn a_player_who_is_alone_rewinds_for_as_long_as_they_hold_the_button() {
    let mut world = world_with_saves(1);
    world[ANN].input.rewinds = Some(false);
    let earlier_save = world.play(secs(10))[ANN].stored_save().to_vec();
    let reached = world.tap(ANN, SAVE_BUTTON).play(secs(1))[ANN].memory().frames;
    assert_ne!(world[ANN].stored_save(), earlier_save);
    world[ANN].input.rewinds = Some(true);
    assert!((220..=260).contains(&(reached - world.play(secs(2))[ANN].memory().frames)));
    assert!(world[ANN].stored_save() == earlier_save && owner_of(&earlier_save) == ANN);
}
