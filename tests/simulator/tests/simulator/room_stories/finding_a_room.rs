//! Opening and finding a room, and each way in which that fails.

use contra_machine::buttons::{A, B, DOWN, L};
use contra_netplay::{
    CodeError,
    room::{Refusal, Role, Routes, Trouble},
};
use contra_player::{
    Notice, Request,
    ui::{Action, Press},
};
use contra_simulator::{ANN, BEN, CAT, DAN, Game, World, ms, secs};

use super::{
    notices::{code, codes_opened, is_refusal, name, room_opened, you_are_watching, you_joined},
    steps::{Steps, times_told},
};

/// The notice comes once within 10 s, and the player's own game goes on.
#[track_caller]
fn assert_is_told(world: &mut World, who: usize, notice: &Notice) {
    let before = world[who].memory().frames;
    world.play(secs(10));
    assert_eq!(times_told(&world[who], notice), 1, "{}", world.transcript());
    assert!(world[who].memory().frames >= before + 600);
}

#[test]
fn a_host_with_a_blank_code_gets_a_fresh_one_each_time_and_a_guest_can_join_it() {
    let mut world = World::new(2, Game::ARCADE);
    world[ANN].settings.code = Err(CodeError::Blank);
    world.request(ANN, Request::Enter(Role::Host)).play(secs(1)).request(ANN, Request::Leave).play(secs(1));
    world.request(ANN, Request::Enter(Role::Host)).play(secs(1));
    let codes = codes_opened(&world[ANN].notices);
    assert!(codes.len() == 2 && codes[0] != codes[1]);
    world[BEN].settings.code = Ok(codes[1]);
    world.request(BEN, Request::Enter(Role::Guest)).hears(BEN, you_joined("Ann", 2));
}

#[test]
fn a_blank_or_half_entered_code_is_named() {
    let mut world = World::new(1, Game::ARCADE);
    for (role, why) in [
        (Role::Guest, CodeError::Blank),
        (Role::Guest, CodeError::Incomplete(3)),
        (Role::Host, CodeError::Incomplete(5)),
    ] {
        world[ANN].settings.code = Err(why);
        assert_is_told(world.request(ANN, Request::Enter(role)), ANN, &Notice::BadCode(role, why));
    }
}

#[test]
fn a_guest_who_starts_first_keeps_looking_and_says_so() {
    let mut world = World::new(2, Game::ARCADE);
    let no_room = Notice::Trouble { role: Role::Guest, code: code(), trouble: Trouble::NoRoom };
    assert_is_told(world.join(BEN), BEN, &no_room);
    world.host(ANN).hears(BEN, you_joined("Ann", 2)).assert_in_sync(&[ANN, BEN]);
}

#[test]
fn a_guest_stops_looking_after_ten_minutes_and_can_look_again() {
    let mut world = World::new(2, Game::ARCADE);
    assert!(world.join(BEN).play(secs(595))[BEN].scene().room.is_some());
    world.hears(BEN, Notice::StoppedLooking(code())).host(ANN).play(secs(5));
    assert!(world[BEN].scene().room.is_none());
    world.join(BEN).hears(BEN, you_joined("Ann", 2));
}

#[test]
fn a_standing_code_that_is_in_use_is_named() {
    let mut world = World::new(2, Game::ARCADE);
    world.host(ANN).hears(ANN, room_opened()).host(BEN).hears_any(BEN, is_refusal(Refusal::CodeInUse));
    assert_eq!(codes_opened(&world.play(secs(1))[BEN].notices), []);
}

#[test]
fn a_friend_with_an_older_version_is_mentioned_after_nine_spectators_and_again_in_a_later_room() {
    let is_mention = |notice: &Notice| matches!(notice, Notice::TurnedAway { is_theirs_older: true });
    let mut world = World::new(4, Game::ARCADE);
    world.start_match([BEN]).start_game(DAN, Game { emulation_revision: 0, ..Game::ARCADE });
    for spectator in ["One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"] {
        world[CAT].name = spectator;
        world.start(CAT).watch(CAT).hears_again(CAT, you_are_watching("Ann"));
    }
    assert_eq!(times_told(&world[ANN], &Notice::SpectatorJoined(name("Eight"))), 1);
    world.join(DAN).hears_any(ANN, is_mention).play(secs(1));
    assert_eq!(world.join(DAN).play(secs(3))[ANN].count(is_mention), 1, "once is enough in one room");

    world.quit(BEN).quit(CAT).play(secs(1)).leave(ANN).host(ANN).hears_again(ANN, room_opened());
    world.join(DAN).play_until(|world| world[ANN].count(is_mention) == 2);
}

#[test]
fn a_room_is_listed_on_the_local_network_only_while_its_host_has_opened_it_and_never_under_relay_only() {
    let mut world = World::new(3, Game::ARCADE);
    world[CAT].settings.routes = Routes::RelayOnly;
    world.allow_room_screens().host(ANN).hears(ANN, room_opened());
    for who in [BEN, CAT] {
        world.press(who, &[L, DOWN, A]);
    }
    assert_eq!(world.play(secs(1))[BEN].scene().rooms_nearby, Some(Vec::new()));
    assert!(!world.network.uses_local_network(ANN));
    world.choose(ANN, &["Open nearby"]).play_until(|world| world[BEN].scene().rooms_nearby.unwrap().len() == 1);
    world.press(BEN, &[DOWN, A]).hears(BEN, you_joined("Ann", 2));
    assert!(world[CAT].scene().rooms_nearby.is_none());
    assert_eq!([ANN, BEN, CAT].map(|who| world.network.uses_local_network(who)), [true, false, false]);
    assert!(!world.act(ANN, Action::ToggleLock).play(ms(100)).network.uses_local_network(ANN));
}

#[test]
fn a_code_with_a_typo_is_remembered_even_by_the_next_game_and_is_put_right_in_two_presses() {
    let mut world = World::new(2, Game::ARCADE);
    world.host(ANN).act(BEN, Action::Join(Role::Guest, "K7QM-2XWE".parse().unwrap())).play(secs(1));
    world
        .start_game(BEN, Game::QUEST)
        .start_game(BEN, Game::ARCADE)
        .allow_room_screens()
        .press(BEN, &[L, DOWN, A, A, B]);
    for key in [Press::Character('d'), Press::Done] {
        world[BEN].input.key = Some(key);
        world.play(ms(40));
    }
    assert_eq!(world.hears(BEN, you_joined("Ann", 2))[BEN].scene().unused_code, None);
}

#[test]
fn a_full_room_offers_its_queue_and_the_host_is_told() {
    let mut world = World::new(3, Game::ARCADE);
    world[ANN].settings.players = 2;
    world.start_match([BEN]).join(CAT).hears_any(CAT, is_refusal(Refusal::Full));
    world.hears(ANN, Notice::NoSeatFor { name: name("Cat"), may_add_seat: true });
    world.choose(CAT, &["Queue"]).hears(CAT, you_are_watching("Ann")).hears(BEN, Notice::NextUp(Some(name("Cat"))));
    world.act(BEN, Action::SitOut).hears(CAT, you_joined("Ann", 2)).assert_in_sync(&[ANN, CAT]);
}
