//! Watching.

use contra_machine::buttons::UP;
use contra_netplay::{
    Pad, Seats,
    room::{Refusal, Role},
    wire::{CloseReason, Spectators},
};
use contra_player::{Notice, ui::Action};
use contra_simulator::{ANN, BEN, CAT, DAN, Game, World, secs};

use super::{
    notices::{ended_by, is_refusal, name, room_opened, you_are_watching, you_joined},
    steps::{Steps, times_told, turn_of, world_with_saves},
};

fn two_players_and_a_spectator() -> World {
    let mut world = world_with_saves(3);
    world.start_match([BEN]).watch(CAT).hears(CAT, you_are_watching("Ann"));
    assert_eq!(world[CAT].role_changes, [Some(Role::Spectator)]);
    world
}

#[test]
fn a_spectator_sees_the_match_has_no_say_in_it_and_holds_no_one_up() {
    let mut world = two_players_and_a_spectator();
    let own_save = world[CAT].stored_save().to_vec();
    world.press_at_random(0.2).reset(ANN).play(secs(1)).reset(CAT).assert_in_sync(&[ANN, BEN, CAT]);
    assert!(world[ANN].history.frames().all(|frame| frame.input.pads[2..] == [Pad::default(); 2]));
    assert!(world[CAT].memory().resets == 1 && world[CAT].stored_save() == own_save);

    let told_before = world[ANN].notices.len();
    world.press_at_random(0.2).sleep(CAT).play(secs(12)).wake(CAT).play(secs(5)).assert_in_sync(&[ANN, BEN, CAT]);
    assert_eq!(world[ANN].notices[told_before..], []);
    assert_eq!(times_told(&world[ANN], &Notice::SpectatorJoined(name("Cat"))), 1);
    assert_eq!(world.quit_for_report(ANN)["held_frames"]["lost_link"], 0);
}

#[test]
fn a_spectator_finds_a_host_who_has_restarted_and_gets_back_into_a_locked_room() {
    let mut world = World::new(2, Game::ARCADE);
    world.host(ANN).hears(ANN, room_opened()).watch(BEN).hears(BEN, you_are_watching("Ann"));
    world.crash(ANN).start(ANN).host(ANN).hears_again(ANN, Notice::SpectatorJoined(name("Ben")));
    world.press_at_random(0.2).play(secs(1)).assert_in_sync(&[ANN, BEN]);

    world.choose(ANN, &["Lock"]).leave(BEN).play(secs(1)).join(BEN).hears_any(BEN, is_refusal(Refusal::Locked));
    world.watch(BEN).assert_in_sync(&[ANN, BEN]);
}

#[test]
fn the_host_rules_whether_spectators_sit_or_watch_at_all() {
    let mut world = two_players_and_a_spectator();
    let switch_both = |world: &mut World| {
        world.choose(ANN, &["Seats", "They may take a seat"]).choose(ANN, &["Seats", "Spectators may watch"]);
    };
    switch_both(&mut world);
    world.hears(CAT, ended_by("Ann", Role::Spectator, CloseReason::NoSpectators));
    world.watch(CAT).hears_any(CAT, is_refusal(Refusal::NoSpectators));
    world.join(CAT).hears_any(CAT, is_refusal(Refusal::NoSitting));
    switch_both(&mut world);
    world.watch(CAT).hears_again(CAT, you_are_watching("Ann")).play(secs(1));
    world.choose(CAT, &["Take a seat"]).hears(CAT, you_joined("Ann", 3)).assert_in_sync(&[ANN, BEN, CAT]);
}

#[test]
fn a_spectator_may_come_before_any_guest_and_stays_through_a_change_of_host() {
    let mut world = World::new(4, Game::ARCADE);
    world[ANN].settings.players = 3;
    world.press_at_random(0.2).host(ANN).watch(DAN).hears(DAN, you_are_watching("Ann"));
    world.join(BEN).hears(BEN, you_joined("Ann", 2)).join(CAT).hears(CAT, you_joined("Ann", 3));
    world.assert_in_sync(&[ANN, DAN]).quit(ANN).hears(DAN, you_are_watching("Ben")).assert_in_sync(&[BEN, CAT, DAN]);
}

#[test]
fn a_host_who_is_left_with_only_spectators_gets_pad_one_back() {
    let mut world = two_players_and_a_spectator();
    world.act(ANN, Action::Rewire(turn_of(1))).hears(ANN, Notice::YourPads(Seats::NONE));
    world.leave(BEN).hold(ANN, UP).sees_pads(CAT, [UP, 0, 0, 0]).check().unwrap();
}

#[test]
fn a_spectator_of_two_is_told_that_the_host_left_and_follows_the_one_who_plays_on() {
    let mut world = two_players_and_a_spectator();
    world.act(ANN, Action::Rewire(turn_of(0))).hears(BEN, Notice::YourPads(Seats::NONE)).play(secs(1));
    world.quit(ANN).hears(CAT, Notice::AwaitingNewHost { earlier: name("Ann") }).hears(BEN, Notice::MayPlayOn);
    world.play(secs(1)).act(BEN, Action::PlayOn).hears(CAT, you_are_watching("Ben"));
    world.hold(BEN, UP).sees_pads(CAT, [UP, 0, 0, 0]).assert_in_sync(&[BEN, CAT]);
}

#[test]
fn the_rules_for_spectators_outlast_a_change_of_game() {
    let mut world = World::new(2, Game::ARCADE);
    world.host(ANN).hears(ANN, room_opened()).choose(ANN, &["Seats", "Spectators may watch"]);
    world.choose(ANN, &["Change game"]).start(ANN).hears_again(ANN, room_opened());
    world.watch(BEN).hears_any(BEN, is_refusal(Refusal::NoSpectators));
}

#[test]
fn everyone_is_told_who_watches_and_that_they_can_hear_even_one_who_comes_later_and_again_under_a_new_host() {
    let cat_watches = Notice::SpectatorJoined(name("Cat"));
    let can_hear = Notice::SpectatorsCanHear(true);
    let mut world = World::new(4, Game::ARCADE);
    world.start_match([BEN]).watch(CAT).hears(ANN, cat_watches.clone()).hears(BEN, cat_watches.clone());
    assert_eq!(times_told(&world[BEN], &can_hear), 0);
    world.act(ANN, Action::AllowSpectators(Spectators { may_listen: true, ..Spectators::AT_FIRST }));
    for who in [ANN, BEN, CAT] {
        world.hears(who, can_hear.clone());
    }
    world.join(DAN).hears(DAN, cat_watches.clone()).hears(DAN, can_hear.clone()).play(secs(2));

    world.leave(ANN).hears_again(DAN, can_hear).hears_again(DAN, cat_watches.clone());
    assert_eq!([BEN, CAT].map(|who| times_told(&world[who], &cat_watches)), [2, 0]);
    world.leave(CAT).play(secs(1)).watch(CAT).hears_again(DAN, cat_watches);
    world.act(BEN, Action::AllowSpectators(Spectators::AT_FIRST)).hears(DAN, Notice::SpectatorsCanHear(false));
    world.check().unwrap();
}

#[test]
fn spectators_who_come_in_a_flood_are_told_of_together_and_none_is_left_out() {
    const VISITS: usize = 30;
    let mut world = World::new(3, Game::ARCADE);
    world.start_match([BEN]);
    for visit in 0..VISITS {
        world.act(CAT, Action::Rename(name(&visit.to_string()))).watch(CAT).hears_again(CAT, you_are_watching("Ann"));
    }
    let names_in = |notice: &Notice| match notice {
        Notice::SpectatorJoined(_) => Some(1),
        Notice::SpectatorsJoined(names) => Some(names.len()),
        _ => None,
    };
    let told = Vec::from_iter(world.play(secs(6))[BEN].notices.iter().filter_map(names_in));
    assert!(told.iter().sum::<usize>() == VISITS && told.len() < VISITS / 2, "{told:?}");
}
