//! A room that outlasts its game.

use contra_machine::buttons::{A, B};
use contra_netplay::room::{Refusal, Role};
use contra_player::{GameRelation, Notice, ui::Action};
use contra_simulator::{ANN, BEN, CAT, Game, World, secs};

use super::{
    notices::{code, guest_left, is_refusal, name, pad, you_joined},
    steps::Steps,
};

const NEXT_GAME: Game = Game { id: 3, title: "Arcade (Rev 1)", ..Game::ARCADE };

fn change_game(world: &mut World) {
    world.choose(ANN, &["Change game"]);
    world.hears(ANN, Notice::ChangingGame { role: Role::Host, host: name("Ann") });
    world.hears(BEN, Notice::ChangingGame { role: Role::Guest, host: name("Ann") }).play(secs(1));
}

fn assert_starts_offline(world: &mut World, who: usize) {
    let told_before = world.quit(who)[who].notices.len();
    world.start(who).play(secs(3));
    assert!(world[who].notices[told_before..].is_empty() && world[who].scene().room.is_none());
}

#[test]
fn a_party_keeps_its_host_and_seats_and_names_the_next_game() {
    let mut world = World::new(3, Game::ARCADE);
    world[ANN].settings.players = 2;
    world.start_match([BEN]).choose(ANN, &["Seats", "Swap seats"]).hears(BEN, Notice::YourPads(pad(1)));
    change_game(&mut world);
    world.start_game(ANN, NEXT_GAME).hears(ANN, Notice::RoomOpened { code: code(), seats_kept_for: vec![name("Ben")] });
    world.hears(
        BEN,
        Notice::YouLackGame {
            host: name("Ann"),
            title: NEXT_GAME.listed().title,
            relation: GameRelation::OtherRevision,
        },
    );
    world.start_game(CAT, NEXT_GAME).join(CAT).hears_any(CAT, is_refusal(Refusal::Full));
    world.start_game(BEN, NEXT_GAME).hears(BEN, you_joined("Ann", 1));
    world.hold(ANN, A).hold(BEN, B).sees_pads(ANN, [B, A, 0, 0]).sees_pads(BEN, [B, A, 0, 0]);
    world.assert_in_sync(&[ANN, BEN]);

    // Any other unload is a leave.
    world.quit(BEN).quit(ANN);
    for (who, role) in [(ANN, Role::Host), (BEN, Role::Guest)] {
        assert_starts_offline(&mut world, who);
        assert_eq!(world[who].scene().last_room, Some((role, code())));
        world.choose(who, &[if role == Role::Host { "Host again" } else { "Join again" }]);
    }
    world.hears_again(BEN, you_joined("Ann", 2)).check().unwrap();
}

#[test]
fn a_party_of_three_keeps_its_seats_for_the_next_game() {
    let mut world = World::in_match(3, Game::ARCADE);
    change_game(&mut world);
    world.quit(BEN).quit(CAT).start(ANN);
    world.hears(ANN, Notice::RoomOpened { code: code(), seats_kept_for: vec![name("Ben"), name("Cat")] });
    world.start(CAT).hears_again(CAT, you_joined("Ann", 3)).start(BEN).hears_again(BEN, you_joined("Ann", 2));
    world.hold(CAT, A);
    for who in world.everyone() {
        world.sees_pads(who, [0, 0, A, 0]);
    }
    world.check().unwrap();
}

#[test]
fn a_party_ends_after_ten_minutes() {
    let mut world = World::in_match(2, Game::ARCADE);
    change_game(&mut world);
    world.quit(ANN).play(secs(590));
    assert!(world[BEN].scene().room.is_some());
    world.hears(BEN, Notice::HostDidNotComeBack);
    assert_starts_offline(&mut world, ANN);
}

#[test]
fn no_other_host_can_take_a_party_over() {
    let mut world = World::new(3, Game::ARCADE);
    change_game(world.start_match([BEN]));
    world.quit(ANN).host(CAT).hears(BEN, Notice::RoomHasAnotherHost { code: code(), expected: name("Ann") });
    assert!(!world.play(secs(1))[BEN].was_told(|notice| format!("{notice:?}").contains("Cat")));
}

#[test]
fn a_countdown_ends_with_the_last_guest_even_while_a_seat_is_kept() {
    let mut world = World::in_match(3, Game::ARCADE);
    change_game(&mut world);
    world.start_game(ANN, NEXT_GAME).start_game(BEN, NEXT_GAME).hears_again(BEN, you_joined("Ann", 2));
    world.act(ANN, Action::ToggleReady).act(BEN, Action::ToggleReady).play_until(|world| world[ANN].room().may_start);
    world.act(ANN, Action::Start).play(secs(1)).quit(BEN).hears(ANN, guest_left("Ben"));
    // The screen can't be opened during a countdown.
    assert!(!world[ANN].room().is_locked && world.choose(ANN, &["Lock"])[ANN].room().is_locked);
}
