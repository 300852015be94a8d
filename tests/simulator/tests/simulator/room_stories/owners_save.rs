//! A match's save goes to its owner, whoever hosts.

use contra_machine::{CommandKind, buttons::UP};
use contra_netplay::room::Role;
use contra_player::{
    Notice,
    notice::{KeptSave, OfferedSave},
    ui::Action,
};
use contra_simulator::{ANN, BEN, CAT, World, ms, secs, toy::SAVE_BUTTON};

use super::{
    notices::{command, you_joined},
    steps::{Steps, kept_saves, match_with_saves, owner_of, times_told},
};

/// Ann has opened a match of three and closed her game. Ben hosts it now, and the game has saved since.
fn after_the_owner_left() -> World {
    let mut world = match_with_saves(3);
    world.tap(ANN, SAVE_BUTTON).play(secs(1)).quit(ANN);
    world.play_until(|world| world[BEN].role_in_match() == Some(Role::Host)).play(secs(1));
    world.tap(CAT, SAVE_BUTTON).play(secs(2));
    world
}

fn come_back(world: &mut World) {
    world.join(ANN).hears(ANN, you_joined("Ben", 1)).play(secs(1));
}

#[track_caller]
fn assert_ann_stores_the_matchs_save(world: &mut World) {
    let before = world[ANN].stored_save().to_vec();
    world.tap(BEN, SAVE_BUTTON).play(secs(1)).check().unwrap();
    assert!(world[ANN].stored_save() != before && world[ANN].stored_save() == world[BEN].memory().battery());
}

#[test]
fn an_owner_who_slept_and_is_now_a_guest_stores_the_save_and_has_the_matchs_game_afterwards() {
    let mut world = match_with_saves(3);
    // As in a game that uses its battery RAM on every frame.
    world.hold(CAT, SAVE_BUTTON).play(secs(1)).sleep(ANN).play(secs(20)).hold(CAT, 0).wake(ANN);
    assert_ann_stores_the_matchs_save(world.hears(ANN, you_joined("Ben", 1)).play(secs(1)));
    assert!(!world[ANN].scene().may_use_save);

    let (reached, save) = (world[ANN].memory().frames, world[ANN].stored_save().to_vec());
    world.leave(ANN).play(secs(1)).check().unwrap();
    assert!(world[ANN].memory().frames > reached && world[ANN].stored_save() == save);
    assert_eq!([BEN, CAT].map(|who| owner_of(world[who].stored_save())), [BEN, CAT]);
}

#[test]
fn the_host_keeps_one_file_up_to_date_while_the_owner_is_away_and_says_so_once() {
    let mut world = after_the_owner_left();
    for _ in 0..3 {
        assert_eq!(kept_saves(&world[BEN], KeptSave::ForOwner), [world[BEN].memory().battery()]);
        world.tap(BEN, SAVE_BUTTON).play(secs(2));
    }
    world[BEN].disk.is_full = true;
    world.tap(BEN, SAVE_BUTTON).hears_any(BEN, |notice| matches!(notice, Notice::CantWriteSaveFolder(_)));
    world[BEN].disk.is_full = false;
    world.play(secs(6));
    assert_eq!(kept_saves(&world[BEN], KeptSave::ForOwner), [world[BEN].memory().battery()]);

    let last = world.tap(BEN, SAVE_BUTTON).play(ms(150))[BEN].memory().battery().to_vec();
    world.quit(BEN).check().unwrap();
    assert_eq!(kept_saves(&world[BEN], KeptSave::ForOwner), [last]);
}

#[test]
fn an_owner_who_comes_back_with_an_unchanged_save_has_it_written_and_their_own_game_waits() {
    let mut world = after_the_owner_left();
    let earlier = world[ANN].stored_save().to_vec();
    come_back(world.start(ANN));
    assert_eq!(world[ANN].stored_save(), world[BEN].memory().battery());
    assert_eq!(kept_saves(&world[ANN], KeptSave::Earlier), [earlier]);
    assert_ann_stores_the_matchs_save(&mut world);

    let (save, state) = (world[ANN].stored_save().to_vec(), world.save_state(ANN));
    assert!(world.leave(ANN).play(ms(100))[ANN].memory().frames < 100 && world[ANN].stored_save() == save);
    assert!(world.start(ANN).load_state(ANN, &state) && world[ANN].stored_save() == save);
    world.check().unwrap();
}

#[test]
fn an_owner_is_only_offered_the_save_if_theirs_has_changed_or_the_new_host_has_meddled() {
    type Meanwhile = fn(&mut World);
    let stories: [(Meanwhile, OfferedSave); 3] = [
        (|world| _ = world.tap(ANN, SAVE_BUTTON), OfferedSave::OfMatch),
        (|world| _ = world.set_cheats(BEN, &[7]), OfferedSave::OfAlteredMatch),
        (
            |world| {
                let state = world.save_state(BEN);
                assert!(world.load_state(BEN, &state));
            },
            OfferedSave::OfAlteredMatch,
        ),
    ];
    for (meanwhile, offer) in stories {
        let mut world = after_the_owner_left();
        meanwhile(world.start(ANN));
        let own = world.play(secs(1))[ANN].stored_save().to_vec();
        come_back(&mut world);
        world.tap(ANN, SAVE_BUTTON).play(secs(2)).check().unwrap();
        assert!(world[ANN].stored_save() == own && times_told(&world[ANN], &Notice::SaveOffered(offer)) == 1);
        assert_eq!(kept_saves(&world[BEN], KeptSave::ForOwner), [world[BEN].memory().battery()]);
        assert!(world[ANN].scene().may_use_save && !world[CAT].scene().may_use_save);

        assert_ann_stores_the_matchs_save(world.act(ANN, Action::UseSave).play(secs(1)));
        assert_eq!(kept_saves(&world[ANN], KeptSave::Replaced), [own]);
    }
}

#[test]
fn an_owner_stops_storing_before_a_new_hosts_cheat_and_may_take_the_save_after_the_match() {
    let mut world = after_the_owner_left();
    come_back(world.start(ANN));
    let own = world[ANN].stored_save().to_vec();
    world.set_cheats(BEN, &[7]).hold(BEN, SAVE_BUTTON).hears(ANN, Notice::SaveOffered(OfferedSave::OfAlteredMatch));
    let matchs = world.play(secs(1)).let_go().play(secs(1))[ANN].memory().battery().to_vec();
    assert_eq!(world.leave(ANN).play(secs(1))[ANN].stored_save(), own);

    world[ANN].disk.is_full = true;
    world.act(ANN, Action::UseSave).hears_any(ANN, |notice| matches!(notice, Notice::CantKeepSave { .. }));
    assert_eq!(world[ANN].stored_save(), own, "it is not replaced until its copy is safe");
    world[ANN].disk.is_full = false;
    world.act(ANN, Action::UseSave).play(secs(1)).check().unwrap();
    assert!(world[ANN].stored_save() == matchs && world[ANN].memory().battery() == matchs);
    assert_eq!(kept_saves(&world[ANN], KeptSave::Replaced), [own]);
}

#[test]
fn an_older_branch_of_the_match_is_not_written_over_the_owners_save() {
    let mut world = match_with_saves(2);
    world.leave(BEN).tap(ANN, SAVE_BUTTON).leave(ANN).play(secs(1)).act(BEN, Action::PlayOn).host(BEN).play(secs(2));
    let own = world[ANN].stored_save().to_vec();
    world.join(ANN).hears(ANN, Notice::SaveOffered(OfferedSave::OfMatch)).check().unwrap();
    assert_eq!(world[ANN].stored_save(), own);
}

#[test]
fn a_new_hosts_reset_and_states_keep_the_matchs_save_with_or_without_guests() {
    for is_alone in [false, true] {
        let mut world = after_the_owner_left();
        let (own, in_match) = (world[BEN].stored_save().to_vec(), world.save_state(BEN));
        let of_anns_own_game = world.start(ANN).save_state(ANN);
        if is_alone {
            world.leave(CAT);
        }
        let saved_at = world[BEN].memory().frames;
        let save = world.play(secs(2)).tap(BEN, SAVE_BUTTON).play(secs(1))[BEN].memory().battery().to_vec();

        let after_reset = *world.reset(BEN).play(secs(1))[BEN].memory();
        assert!(after_reset.resets == 1 && after_reset.battery() == save);
        assert!(world.load_state(BEN, &in_match));
        let after_load = *world.play(secs(1))[BEN].memory();
        assert!((saved_at..saved_at + 70).contains(&after_load.frames) && after_load.battery() == save);
        assert!(world.load_state(BEN, &of_anns_own_game));
        assert!(world.play(secs(1))[BEN].memory().frames < 70 && world[BEN].memory().battery() == save);

        world.tap(BEN, SAVE_BUTTON).tap(BEN, UP).play(secs(2)).check().unwrap();
        assert_eq!(world[BEN].stored_save(), own);
        assert_eq!(kept_saves(&world[BEN], KeptSave::ForOwner), [world[BEN].memory().battery()]);
        assert_eq!(times_told(&world[CAT], &command("Ben", CommandKind::Load)), if is_alone { 0 } else { 2 });
    }
}

#[test]
fn the_guest_of_a_host_who_never_comes_back_keeps_the_save_as_a_file() {
    let mut world = match_with_saves(2);
    let save = world.tap(BEN, SAVE_BUTTON).play(secs(1))[BEN].memory().battery().to_vec();
    world.crash(ANN).play(secs(3)).leave(BEN).play(secs(1)).check().unwrap();
    assert_eq!(kept_saves(&world[BEN], KeptSave::ForOwner), [save]);
}
