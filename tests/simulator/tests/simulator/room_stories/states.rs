//! A state brings back the player's own game, whatever was on screen.

use contra_machine::buttons::UP;
use contra_player::{Notice, storage::Folder, ui::Action};
use contra_simulator::{ANN, BEN, CAT, World, secs, toy::SAVE_BUTTON};

use super::{
    notices::you_are_watching,
    steps::{Steps, match_with_saves, owner_of, times_told, world_with_saves},
};

/// Closes the game and loads it again, as a frontend does that saves and loads a state by itself.
fn restart_with_auto_state(world: &mut World, who: usize) {
    let state = world.save_state(who);
    assert!(world.start(who).load_state(who, &state));
}

#[test]
fn the_auto_state_of_a_guest_or_a_new_host_is_their_own_game_with_the_match_for_play_on() {
    for becomes_host in [false, true] {
        let mut world = world_with_saves(3);
        let own = world.tap(BEN, SAVE_BUTTON).reset(BEN)[BEN].stored_save().to_vec();
        world.start_match([BEN, CAT]).tap(ANN, SAVE_BUTTON).play(secs(10));
        if becomes_host {
            world.quit(ANN).play(secs(2));
        }
        let in_match = *world[BEN].memory();
        restart_with_auto_state(&mut world, BEN);
        assert_eq!(times_told(&world[BEN], &Notice::SavedOwnGame { has_other_game: true }), 1);
        assert!(world[BEN].memory().resets == 1 && world[BEN].memory().battery() == own);
        let own = world.tap(BEN, SAVE_BUTTON)[BEN].stored_save().to_vec();
        assert!(owner_of(&own) == BEN && world[BEN].memory().battery() == own, "their own game saves again");

        assert!(world[BEN].scene().may_play_last_match);
        world.act(BEN, Action::PlayOn);
        assert!(world[BEN].memory().frames.abs_diff(in_match.frames) < 30);
        world.tap(BEN, SAVE_BUTTON).play(secs(2)).check().unwrap();
        assert!(owner_of(world[BEN].memory().battery()) == ANN && world[BEN].stored_save() == own);

        restart_with_auto_state(&mut world, BEN);
        assert!(world[BEN].memory().resets == 1 && world[BEN].memory().battery() == own);
    }
}

#[test]
fn a_state_with_no_room_for_the_match_still_has_the_own_game() {
    let mut world = match_with_saves(2);
    let mut file = vec![0; world[BEN].game.state_len + 30];
    assert!(world.with_player(BEN, |player| player.save_state(&mut file, false)));
    assert_eq!(times_told(&world[BEN], &Notice::SavedOwnGame { has_other_game: false }), 1);
    assert!(world.start(BEN).load_state(BEN, &file) && !world[BEN].scene().may_play_last_match);
    assert_eq!(owner_of(world[BEN].memory().battery()), BEN);
}

#[test]
fn a_state_whose_second_game_is_damaged_is_refused_and_zeros_after_it_do_no_harm() {
    let mut world = match_with_saves(2);
    let state = world.save_state(BEN);
    world.leave(BEN);
    // The first byte of the second game, and the highest of its length.
    for at in [world[BEN].game.state_len, state.len() - 17] {
        let mut damaged = state.clone();
        damaged[at] ^= 0x80;
        assert!(!world.load_state(BEN, &damaged));
    }
    assert!(world.load_state(BEN, &[state, vec![0; 7]].concat()));
    assert_eq!(times_told(&world[BEN], &Notice::LoadedOwnGame), 1);
}

#[test]
fn a_spectator_has_no_way_to_the_matchs_save_or_game() {
    let mut world = world_with_saves(3);
    let own = world[CAT].stored_save().to_vec();
    world.start_match([BEN]).watch(CAT).hears(CAT, you_are_watching("Ann")).tap(ANN, SAVE_BUTTON).play(secs(2));
    let try_every_way = |world: &mut World| {
        let scene = world[CAT].scene();
        assert!(!(scene.may_keep_save || scene.may_use_save || scene.may_play_on || scene.may_play_last_match));
        world.act(CAT, Action::KeepSave).act(CAT, Action::UseSave).act(CAT, Action::PlayOn).play(secs(1));
        world.save_state(CAT)
    };
    let while_watching = try_every_way(&mut world);
    let afterwards = try_every_way(world.leave(CAT).play(secs(1)));
    let replay = world.act(CAT, Action::ListReplays).play(secs(1))[CAT].scene().replays[0].path.clone();
    world.act(CAT, Action::PlayReplay(replay)).play_until(|world| world[CAT].game_on_screen().is_only_watched());
    let in_replay = try_every_way(&mut world);

    for state in [while_watching, afterwards, in_replay] {
        assert!(world.start(CAT).load_state(CAT, &state));
        try_every_way(world.tap(CAT, UP));
        assert!(world[CAT].memory().battery() == own && world[CAT].stored_save() == own);
    }
    assert!(world[CAT].disk.files_starting(Folder::Save, "saves/").is_empty());
    world.check().unwrap();
}
