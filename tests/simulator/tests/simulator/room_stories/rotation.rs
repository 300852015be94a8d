//! A party that takes turns.

use contra_machine::buttons::{A, B, DOWN, L, LEFT, RIGHT, UP};
use contra_netplay::{Pad, Seats, room::Role};
use contra_player::{Notice, ui::Action};
use contra_simulator::{ANN, BEN, CAT, DAN, Game, World, secs};

use super::{
    notices::{name, pad, you_are_watching, you_joined},
    steps::Steps,
};

/// Ann and Ben have the two seats, and Cat and Dan are in the queue.
fn two_seats_for_four() -> World {
    let mut world = World::new(4, Game::ARCADE);
    world[ANN].settings.players = 2;
    world.start_match([BEN]);
    for who in [CAT, DAN] {
        world.watch(who).hears(who, you_are_watching("Ann")).choose(who, &["Queue"]).play(secs(1));
    }
    world.allow_room_screens();
    world
}

/// Those two play pads 1 and 2, whatever the others hold.
#[track_caller]
fn assert_playing(world: &mut World, players: [usize; 2]) {
    let held = [A, B, UP, LEFT];
    for who in world.everyone() {
        world.hold(who, held[who]);
    }
    for who in world.everyone() {
        world.sees_pads(who, [held[players[0]], held[players[1]], 0, 0]);
    }
    world.assert_in_sync(&[ANN, BEN, CAT, DAN]);
}

#[test]
fn the_pad_goes_round_the_queue_in_four_presses_each_and_the_host_takes_turns_too() {
    const PASS_THE_PAD: [u16; 4] = [L, DOWN, RIGHT, A];
    let mut world = two_seats_for_four();
    assert_eq!(world[DAN].room().rotation.queue, [name("Cat"), name("Dan")]);
    assert_playing(world.press(BEN, &PASS_THE_PAD).hears(DAN, Notice::NextUp(None)), [ANN, CAT]);
    assert_playing(world.press(ANN, &PASS_THE_PAD), [DAN, CAT]);
    assert_eq!(world[CAT].room().rotation.queue, [name("Ben"), name("Ann")]);
    assert_playing(world.press(CAT, &PASS_THE_PAD), [DAN, BEN]);
    assert_playing(world.press(DAN, &PASS_THE_PAD), [ANN, BEN]);
}

#[test]
fn a_player_sits_out_in_three_presses_and_takes_a_seat_in_two_even_in_a_locked_room() {
    let mut world = World::in_match(2, Game::ARCADE);
    world
        .act(ANN, Action::ToggleLock)
        .allow_room_screens()
        .press(BEN, &[L, RIGHT, A])
        .hears(ANN, Notice::SatOut(name("Ben")));
    world.play_until(|world| world[BEN].role_in_match() == Some(Role::Spectator)).assert_in_sync(&[ANN, BEN]);
    world.press(BEN, &[L, A]).hears_again(BEN, you_joined("Ann", 2));

    world.press(ANN, &[L, RIGHT, A]).hears(ANN, Notice::YourPads(Seats::NONE));
    world.hold(ANN, A).hold(BEN, B).sees_pads(BEN, [0, B, 0, 0]).let_go();
    world.press(ANN, &[L, RIGHT, A]).hears(ANN, Notice::YourPads(pad(1))).assert_in_sync(&[ANN, BEN]);
}

#[test]
fn with_no_queue_passing_the_pad_swaps_it_with_the_next_player() {
    let mut world = World::in_match(2, Game::ARCADE);
    world.choose(BEN, &["Pass the pad"]).hears(ANN, Notice::YourPads(pad(2)));
    world.hold(ANN, A).hold(BEN, B).sees_pads(BEN, [B, A, 0, 0]).assert_in_sync(&[ANN, BEN]);
}

#[test]
fn the_host_adds_a_seat_for_whoever_is_next_up_and_removes_it_again() {
    let mut world = two_seats_for_four();
    world
        .choose(ANN, &["Seats", "Add a seat"])
        .hears(CAT, you_joined("Ann", 3))
        .hold(CAT, A)
        .sees_pads(DAN, [0, 0, A, 0]);
    assert!(world.everyone().all(|who| world[who].memory().players == 3));
    world.choose(ANN, &["Seats", "Remove a seat"]).hears(CAT, Notice::SeatRemoved { host: name("Ann") });
    assert_playing(&mut world, [ANN, BEN]);
    assert_eq!((world[BEN].memory().players, world[BEN].room().rotation.queue), (2, vec![name("Dan"), name("Cat")]));
}

#[test]
fn someone_who_is_next_up_and_away_is_passed_over() {
    let mut world = two_seats_for_four();
    world.set_paused(CAT, true).act(BEN, Action::SitOut).hears(DAN, you_joined("Ann", 2));
    assert_playing(world.set_paused(CAT, false), [ANN, DAN]);
    assert_eq!(world[ANN].room().rotation.queue, [name("Cat")]);
}

#[test]
fn quick_chat_takes_two_presses_that_the_game_never_sees_and_a_spectator_has_it_too() {
    let mut world = two_seats_for_four();
    for (who, direction, line) in [(BEN, UP, "Nice one!"), (CAT, RIGHT, "Again?")] {
        world.hold(who, L).play(secs(1)).hold(who, L | direction).play(secs(1)).hold(who, direction).play(secs(1));
        let said = Notice::ChatLine(world[who].shown_name(), line.to_owned().into());
        world.hears(ANN, said.clone()).hears(DAN, said);
        assert!(!world[who].player().is_room_screen_open());
    }
    assert!(world[ANN].history.frames().all(|frame| frame.input.pads.iter().all(|&Pad { buttons, .. }| buttons == 0)));
}
