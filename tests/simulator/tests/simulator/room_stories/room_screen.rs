//! The room screen of two players, by pad and by keyboard.

use contra_machine::{
    CommandKind,
    buttons::{A, B, DOWN, L, RIGHT, SELECT, START, UP},
};
use contra_netplay::{
    CodeError, Pad, RoomCode, SEATS,
    room::{Refusal, Role},
    wire::CloseReason,
};
use contra_player::{
    Notice,
    ui::{Action, Press},
};
use contra_simulator::{ANN, BEN, CAT, Game, World, ms, secs};

use super::{
    notices::{codes_opened, command, ended_by, guest_left, is_refusal, name, pad, you_joined},
    steps::{Steps, way_to},
};

const GUEST_LEFT: Notice = Notice::YouLeft { role: Role::Guest, other_players: 1 };

/// The symbols are in a grid that wraps round, and the cursor starts on the first.
fn enter_by_pad(world: &mut World, who: usize, code: RoomCode) {
    const COLUMNS: usize = 8;
    const ROWS: usize = 4;
    let mut at = 0;
    for symbol in code.to_string().bytes().filter(|&symbol| symbol != b'-') {
        let to = RoomCode::SYMBOLS.iter().position(|&known| known == symbol).unwrap();
        world.press(who, &vec![RIGHT; (to % COLUMNS + COLUMNS - at % COLUMNS) % COLUMNS]);
        world.press(who, &vec![DOWN; (to / COLUMNS + ROWS - at / COLUMNS) % ROWS]).press(who, &[A]);
        at = to;
    }
    world.press(who, &[A]);
}

fn type_keys(world: &mut World, who: usize, keys: impl IntoIterator<Item = Press>) {
    for key in keys {
        world[who].input.key = Some(key);
        world.play(ms(40));
    }
    // Buttons are ignored for a moment after a key.
    world.play(ms(200));
}

#[track_caller]
fn assert_no_press_reached_the_match(world: &World) {
    assert!(world[ANN].history.frames().all(|frame| frame.input.pads == [Pad::default(); SEATS]));
}

#[test]
fn two_pads_alone_meet_get_ready_and_start_from_power_on() {
    let mut world = World::new(2, Game::ARCADE);
    world.allow_room_screens();
    for computer in &mut world.computers {
        computer.settings.code = Err(CodeError::Blank);
    }
    world.press(ANN, &[L, A]).play_until(|world| !codes_opened(&world[ANN].notices).is_empty());
    let code = world[ANN].room().code;
    enter_by_pad(world.press(BEN, &[L, DOWN, A, A]), BEN, code);
    assert_eq!(world.hears(BEN, you_joined("Ann", 2))[BEN].role_changes, [Some(Role::Guest)]);

    // A guest drops into the game, and the host's screen stays open.
    assert!(!world.play(ms(100))[BEN].player().is_room_screen_open() && world[ANN].player().is_room_screen_open());
    let way = way_to(&world.press(ANN, &[L, L])[ANN].scene(), &["More", "Ready"]);
    assert!(!world.press(ANN, &way).press(ANN, &[A]).play(secs(2))[ANN].room().may_start);
    world
        .choose(BEN, &["More", "Ready"])
        .allow_room_screens()
        .press(BEN, &[L])
        .play_until(|world| world[ANN].room().may_start);
    let before = world.press(ANN, &[DOWN, A])[ANN].memory().frames;
    world.hears(BEN, command("Ann", CommandKind::Start));
    world.play_until(|world| world.everyone().all(|who| world[who].memory().frames < before));
    assert_no_press_reached_the_match(&world);

    // Both screens have closed by themselves.
    world.hold(ANN, UP).hold(BEN, DOWN).sees_pads(ANN, [UP, DOWN, 0, 0]).assert_in_sync(&[ANN, BEN]);
    assert!(!world[BEN].room().is_ready);
    world.choose(BEN, &["Leave"]).hears(BEN, GUEST_LEFT).hears(ANN, guest_left("Ben"));
}

#[test]
fn a_countdown_that_the_host_never_finishes_lets_the_guest_leave() {
    let mut world = World::in_match(2, Game::ARCADE);
    world.act(ANN, Action::ToggleReady).act(BEN, Action::ToggleReady).play_until(|world| world[ANN].room().may_start);
    world.act(ANN, Action::Start).play(ms(500)).set_paused(ANN, true);
    world.choose(BEN, &["Leave"]);
    assert!(world[BEN].scene().room.is_some(), "the screen stays closed during a countdown");
    world.play(secs(10)).choose(BEN, &["Leave"]).hears(BEN, GUEST_LEFT);
}

#[test]
fn a_new_name_lasts_and_lines_reach_the_other_player() {
    const NEW_NAME: &str = "Zo\u{eb}bB";
    const LINE: &str = "one more, then dinner";
    let mut world = World::in_match(2, Game::ARCADE);
    world.allow_room_screens();
    let way = way_to(&world.press(BEN, &[L])[BEN].scene(), &["More", "Name"]);
    world.press(BEN, &way).press(BEN, &[A]);
    type_keys(&mut world, BEN, [Press::Erase; 3].into_iter().chain("Zo\u{eb}".chars().map(Press::Character)));
    world.press(BEN, &[RIGHT, A, SELECT, A, START]).play(secs(1));
    world
        .press(BEN, &[L, L, DOWN, A, DOWN, A])
        .hears(ANN, Notice::ChatLine(name(NEW_NAME), "Again?".to_owned().into()));

    world.press(ANN, &[L, DOWN, A, UP, A]);
    type_keys(&mut world, ANN, LINE.chars().map(Press::Character).chain([Press::Done]));
    world.hears(BEN, Notice::ChatLine(name("Ann"), LINE.to_owned().into())).assert_in_sync(&[ANN, BEN]);
    assert_no_press_reached_the_match(&world);
    world.start(BEN).join(BEN).hears(ANN, Notice::PlayerJoined { name: name(NEW_NAME), pads: pad(2) });
}

#[test]
fn the_host_swaps_seats_in_the_middle_of_play() {
    let mut world = World::in_match(2, Game::ARCADE);
    world.press_at_random(0.3).choose(ANN, &["Seats", "Swap seats"]);
    world.hears(ANN, Notice::YourPads(pad(2))).hears(BEN, Notice::YourPads(pad(1))).let_go();
    world.hold(ANN, A).hold(BEN, B).sees_pads(ANN, [B, A, 0, 0]).sees_pads(BEN, [B, A, 0, 0]);
    world.assert_in_sync(&[ANN, BEN]);
}

#[test]
fn a_removed_player_stays_out_and_a_locked_room_keeps_only_its_own() {
    let mut world = World::new(3, Game::ARCADE);
    world.start_match([BEN]).choose(ANN, &["Seats", "Remove Ben"]);
    world.hears(BEN, ended_by("Ann", Role::Guest, CloseReason::Removed));
    world.choose(BEN, &["Join again"]).hears_any(BEN, is_refusal(Refusal::Removed));

    world.choose(ANN, &["Lock"]).join(CAT).hears_any(CAT, is_refusal(Refusal::Locked));
    world.choose(ANN, &["Lock"]).join(CAT).hears(CAT, you_joined("Ann", 2));
    assert!(world.choose(ANN, &["Lock"])[ANN].room().is_locked);
    world.crash(CAT).start(CAT).join(CAT).hears_again(CAT, you_joined("Ann", 2)).check().unwrap();
}
