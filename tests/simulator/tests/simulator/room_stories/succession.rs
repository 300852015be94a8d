//! A match that outlives its host.

use contra_machine::{
    CommandKind, Machine,
    buttons::{A, L, LEFT, UP},
};
use contra_netplay::{
    Seats,
    room::{Role, Routes},
};
use contra_player::{Notice, notice::KeptSave, ui::Action};
use contra_simulator::{ANN, BEN, CAT, Game, World, secs, toy::SAVE_BUTTON};

use super::{
    notices::{code, codes_opened, command, guest_left, link_lost, name, room_opened, you_joined},
    steps::{Steps, kept_saves, match_with_saves, owner_of, turn_of},
};

fn ben_succeeds_ann(has_left: bool) -> Notice {
    Notice::NewHost { earlier: name("Ann"), has_left, successor: Some(name("Ben")) }
}

#[test]
fn when_the_host_leaves_the_rest_go_on_under_the_same_code_and_no_save_is_touched() {
    let mut world = match_with_saves(3);
    let bens_save = world[BEN].stored_save().to_vec();
    let reached = world.press_at_random(0.2).play(secs(5))[ANN].memory().frames;
    world.quit(ANN).hears(BEN, Notice::NewHost { earlier: name("Ann"), has_left: true, successor: None });
    world.hears(CAT, ben_succeeds_ann(true));
    assert_eq!(world[BEN].role_changes.last(), Some(&Some(Role::Host)));
    assert!(world.assert_in_sync(&[BEN, CAT])[BEN].memory().frames > reached);

    world.start(ANN).choose(ANN, &["Join again"]).hears(ANN, you_joined("Ben", 1));
    world.tap(ANN, SAVE_BUTTON).assert_in_sync(&[ANN, BEN, CAT]);
    assert_eq!(world[BEN].stored_save(), bens_save);

    assert!(world[BEN].scene().may_keep_save);
    world.act(BEN, Action::KeepSave).play(secs(1));
    assert_eq!(kept_saves(&world[BEN], KeptSave::OfMatch), [world[BEN].memory().battery()]);
    assert_eq!(owner_of(world[BEN].memory().battery()), ANN);

    for who in world.everyone() {
        world.act(who, Action::ToggleReady);
    }
    world.play_until(|world| world[BEN].room().may_start).act(BEN, Action::Start);
    world.hears(CAT, command("Ben", CommandKind::Start)).play_until(|world| world[BEN].memory().frames < reached);
    world.tap(BEN, SAVE_BUTTON).assert_in_sync(&[ANN, BEN, CAT]);
    assert_eq!(owner_of(world[BEN].memory().battery()), ANN, "a start stays on the match's save");

    world.leave(ANN).leave(CAT).hears(BEN, guest_left("Ann")).hears(BEN, guest_left("Cat"));
    assert_eq!(world.tap(BEN, SAVE_BUTTON)[BEN].stored_save(), bens_save);
    world.leave(BEN).tap(BEN, SAVE_BUTTON);
    assert!(world[BEN].memory().frames < reached && world[BEN].stored_save() != bens_save, "its own game is back");
    assert_eq!(owner_of(world[BEN].stored_save()), BEN);
    world.choose(BEN, &["Keep save"]).play(secs(1)).check().unwrap();
    assert_eq!(kept_saves(&world[BEN], KeptSave::OfMatch).len(), 2);
}

#[test]
fn a_host_who_falls_silent_is_replaced_and_comes_back_as_a_guest() {
    let mut world = match_with_saves(3);
    world.press_at_random(0.2).play(secs(1)).sleep(ANN).hears(CAT, ben_succeeds_ann(false));
    world.assert_in_sync(&[BEN, CAT]).wake(ANN).hears(ANN, you_joined("Ben", 1));
    assert_eq!(world[ANN].role_changes.last(), Some(&Some(Role::Guest)));
    world.assert_in_sync(&[ANN, BEN, CAT]);
}

#[test]
fn a_guest_who_played_on_keeps_that_game_until_it_takes_the_seat_that_it_is_offered() {
    for room_is_reopened in [false, true] {
        let mut world = match_with_saves(3);
        world.sleep(ANN).hears(CAT, link_lost("Ann")).play_on_when_offered(CAT).hears(CAT, Notice::PlayingOnAlone);
        if room_is_reopened {
            world.quit(ANN).crash(BEN).wake(ANN).start(ANN).host(ANN);
        } else {
            world.wake(ANN);
        }
        world.hold(CAT, LEFT).hears(CAT, Notice::SeatOffered { host: name("Ann") });

        // Each plays a game of its own.
        world.hold(ANN, UP).play(secs(3)).sees_pads(ANN, [UP, 0, 0, 0]).sees_pads(CAT, [0, 0, LEFT, 0]);
        world[CAT].input.allows_room_screen = true;
        world.hold(CAT, 0).press(CAT, &[L, A]).sees_pads(CAT, [UP, 0, 0, 0]);
        // The screen has closed by itself, so the pad reaches the game.
        world.hold(CAT, LEFT).play_until(|world| world[ANN].memory().pads.iter().any(|pad| pad.buttons == LEFT));
        assert_eq!(owner_of(world.assert_in_sync(&[ANN, CAT])[CAT].stored_save()), CAT);
    }
}

#[test]
fn the_one_who_is_left_of_two_may_play_on_in_the_same_room() {
    let mut world = match_with_saves(2);
    let own_save = world[BEN].stored_save().to_vec();
    let reached = world.press_at_random(0.2).play(secs(4))[ANN].memory().frames;
    world.let_go().play(secs(1)).quit(ANN).hears(BEN, Notice::MayPlayOn);
    world.choose(BEN, &["Play on"]).hears(BEN, room_opened());
    assert!(world.hold(BEN, UP).sees_pads(BEN, [0, UP, 0, 0])[BEN].memory().frames > reached);

    world[BEN].settings.routes = Routes::Lan;
    world.hears_again(BEN, room_opened()).start(ANN).join(ANN).hears(ANN, you_joined("Ben", 1));
    world.tap(BEN, SAVE_BUTTON).assert_in_sync(&[ANN, BEN]);
    assert_eq!(world[BEN].stored_save(), own_save);
}

#[test]
fn the_guest_of_a_host_who_has_crashed_may_take_the_room_over() {
    let mut world = match_with_saves(2);
    world.act(ANN, Action::Rewire(turn_of(0)));
    let reached = world.press_at_random(0.2).play(secs(4))[ANN].memory().frames;
    world.let_go().play(secs(1)).crash(ANN).hears(BEN, link_lost("Ann")).play_on_when_offered(BEN);
    world.hears(BEN, Notice::PlayingOnWithout { name: name("Ann"), may_take_over: true });
    world.hold(BEN, LEFT).sees_pads(BEN, [LEFT, 0, 0, 0]);
    assert!(world.choose(BEN, &["Take over"]).hears(BEN, room_opened())[BEN].memory().frames > reached);
    world.start(ANN).join(ANN).hears(ANN, you_joined("Ben", 1)).assert_in_sync(&[ANN, BEN]);
    assert_eq!(owner_of(world[BEN].stored_save()), BEN);
}

#[test]
fn a_guest_who_played_on_keeps_that_game_while_the_room_plays_another() {
    let mut world = match_with_saves(3);
    let own_save = world[BEN].stored_save().to_vec();
    world.crash(ANN).crash(CAT).hears(BEN, link_lost("Ann")).play_on_when_offered(BEN);
    world.hears(BEN, Notice::PlayingOnAlone).start_game(ANN, Game::ARCADE).host(ANN);
    let refused_at =
        world.hears_any(BEN, |notice| matches!(notice, Notice::SeatOfferedInOtherGame { .. }))[BEN].memory().frames;
    world.tap(BEN, SAVE_BUTTON).play(secs(1));
    assert!(world[BEN].memory().frames > refused_at + 60 && world[BEN].stored_save() == own_save);
    world.choose(BEN, &["Take a seat"]).hears_any(BEN, |notice| matches!(notice, Notice::YouLackGame { .. }));
    assert_ne!(world.leave(BEN).tap(BEN, SAVE_BUTTON)[BEN].stored_save(), own_save);
    world.check().unwrap();
}

#[test]
fn keep_save_stores_the_last_matchs_save_even_when_the_players_own_game_is_a_borrowed_one() {
    let mut world = match_with_saves(2);
    let earlier_state = world.borrowed_state(BEN);
    let earlier_save = world[ANN].stored_save().to_vec();
    world.leave(ANN).leave(BEN).play(secs(1));
    assert!(world.load_state(BEN, &earlier_state));
    let later_save = world.tap(ANN, SAVE_BUTTON)[ANN].stored_save().to_vec();
    assert_ne!(later_save, earlier_save);
    world.start_match([BEN]).leave(BEN).act(BEN, Action::KeepSave).play(secs(1)).check().unwrap();
    assert_eq!(kept_saves(&world[BEN], KeptSave::OfMatch), [later_save]);
    assert_eq!(kept_saves(&world[BEN], KeptSave::OfGameOnScreen), [earlier_save]);
}

#[test]
fn a_game_that_is_taken_over_goes_on_under_a_new_code_if_the_old_one_is_in_use() {
    let mut world = match_with_saves(2);
    let own_save = world[BEN].stored_save().to_vec();
    world.leave(ANN).hears(BEN, Notice::MayPlayOn).host(ANN).hears_again(ANN, room_opened());
    world.act(BEN, Action::PlayOn).hears(BEN, Notice::GoesOnUnderNewCode { earlier: code() });
    world.play_until(|world| !codes_opened(&world[BEN].notices).is_empty());
    assert_ne!(world[BEN].room().code, code());
    world.tap(BEN, SAVE_BUTTON).check().unwrap();
    assert!(owner_of(world[BEN].memory().battery()) == ANN && world[BEN].stored_save() == own_save);
}

#[test]
fn a_successor_keeps_the_matchs_cheats_and_the_first_pad_and_may_go_back_to_its_game_after_leaving() {
    let cheats = |world: &World, who: usize| world[who].player().machine().cheats().to_vec();
    let mut world = match_with_saves(3);
    world.set_cheats(ANN, &[7]).act(ANN, Action::Rewire(turn_of(2))).hears(BEN, Notice::YourPads(Seats::NONE));
    world.set_cheats(BEN, &[]).assert_in_sync(&[ANN, BEN, CAT]);
    world.quit(ANN).hears(CAT, ben_succeeds_ann(true)).assert_in_sync(&[BEN, CAT]);
    assert_eq!(cheats(&world, CAT), [7]);

    let reached = world.leave(CAT).hold(BEN, UP).sees_pads(BEN, [UP, 0, 0, 0])[BEN].memory().frames;
    world.let_go().leave(BEN).play(secs(1));
    assert_eq!(cheats(&world, BEN), [0_u8; 0]);
    world.choose(BEN, &["Play on"]).play(secs(1)).check().unwrap();
    assert!(world[BEN].memory().frames > reached && cheats(&world, BEN) == [7]);
}
