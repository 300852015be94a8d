//! Changing the game without leaving the room.

use contra_machine::buttons::{A, B, DOWN, L, RIGHT};
use contra_netplay::{room::Role, wire::CloseReason};
use contra_player::{
    GameOnScreen, GameRelation, Notice, Request,
    ui::{Action, ReplayControl, StateSlot},
};
use contra_simulator::{
    ANN, BEN, CAT, DAN, Game, Shelf, World, ms, secs,
    toy::{SAVE_BUTTON, times_saved},
};

use super::{
    notices::{ended_by, name, pad, room_opened, you_are_watching, you_joined},
    steps::{Steps, owner_of, times_told, world_with_saves},
};

/// Everyone has loaded [`Game::QUEST`], and has the other games in their library.
fn world_with_libraries(computers: usize) -> World {
    let mut world = world_with_saves(computers);
    for who in world.everyone() {
        let shelf = Shelf::default();
        shelf.contents().games = vec![Game::ARCADE, Game::SEQUEL];
        world[who].shelf = Some(shelf);
        world.start(who);
    }
    world
}

fn shelf(world: &World, who: usize) -> Shelf {
    world[who].shelf.clone().unwrap()
}

fn plays(world: &World, who: usize, game: Game) -> bool {
    world[who].role_in_match().is_some() && world[who].scene().games.unwrap().current == game.listed().id
}

#[track_caller]
fn pick(world: &mut World, game: Game, players: &[usize]) {
    world.act(ANN, Action::Pick(game.listed()));
    let has_everyone = world.comes_true_within(secs(1), |world| players.iter().all(|&who| plays(world, who, game)));
    assert!(has_everyone, "{}", world.transcript());
}

#[test]
fn the_host_proposes_a_game_sees_who_has_it_and_everyone_keeps_their_pad_and_link() {
    let mut world = world_with_libraries(4);
    world.start_match([BEN, CAT]).watch(DAN).hears(DAN, you_are_watching("Ann"));
    world.choose(ANN, &["Seats", "Swap seats Ben"]).hears(BEN, Notice::YourPads(pad(1))).play(secs(1));
    let peers = world.everyone().map(|who| world.network.peer_of(who)).collect::<Vec<_>>();

    // Change game, and the first game below Load another.
    world.allow_room_screens().press(ANN, &[L, DOWN, DOWN, A, DOWN, A]);
    world
        .hears(BEN, Notice::GameProposed { host: name("Ann"), title: Game::ARCADE.listed().title, has_it: true })
        .play(ms(200));
    assert_eq!(world[ANN].room().proposal.unwrap().answers, ["Ben", "Cat", "Dan"].map(|who| (name(who), Some(true))));
    world.press(ANN, &[A]).play_until(|world| world.everyone().all(|who| plays(world, who, Game::ARCADE)));
    world.hold(ANN, A).hold(BEN, B).sees_pads(CAT, [B, A, 0, 0]).assert_in_sync(&[ANN, BEN, CAT, DAN]);
    assert!(world.everyone().all(|who| world.network.peer_of(who) == peers[who]));
    assert!(!world[BEN].was_told(|notice| matches!(notice, Notice::Ended { .. } | Notice::LinkLost(_))));

    pick(&mut world, Game::QUEST, &[ANN, BEN, CAT, DAN]);
    world.assert_in_sync(&[ANN, BEN, CAT, DAN]);
}

#[test]
fn each_games_save_goes_to_its_own_file_and_only_on_its_owners_computer() {
    let mut world = world_with_libraries(2);
    shelf(&world, ANN).contents().saves.insert(Game::SEQUEL.id, 700_u64.to_le_bytes().into());
    world.start_match([BEN]).tap(BEN, SAVE_BUTTON).play(secs(1));
    let quest_saves = [ANN, BEN].map(|who| world[who].stored_save().to_vec());

    pick(&mut world, Game::SEQUEL, &[ANN, BEN]);
    world
        .hears(ANN, Notice::LoadedGameWaits(Game::QUEST.listed().title))
        .play(secs(1))
        .tap(BEN, SAVE_BUTTON)
        .play(secs(1));
    let sequel_save = world[ANN].memory().battery().to_vec();
    assert!(times_saved(&sequel_save) > 700);
    assert_eq!(shelf(&world, ANN).contents().saves[&Game::SEQUEL.id], sequel_save);
    assert!(shelf(&world, BEN).contents().saves.values().all(|save| times_saved(save) == 0));

    // The frontend's state is of the game that it has loaded.
    let state = world.save_state(ANN);
    assert!(world.load_state(ANN, &state) && plays(world.play(secs(1)), ANN, Game::SEQUEL));
    pick(&mut world, Game::QUEST, &[ANN, BEN]);
    assert_eq!(world[BEN].memory().battery(), quest_saves[ANN]);
    pick(&mut world, Game::SEQUEL, &[ANN, BEN]);
    assert_eq!(world[BEN].memory().battery(), sequel_save);
    world.quit(BEN).quit(ANN);
    assert_eq!([ANN, BEN].map(|who| world[who].stored_save().to_vec()), quest_saves);
}

#[test]
fn a_guest_with_the_wrong_game_gets_the_right_one_and_their_own_back_as_they_left_it() {
    let mut world = world_with_libraries(2);
    world.start_game(ANN, Game::ARCADE).host(ANN).play(secs(5)).join(BEN).hears(BEN, you_joined("Ann", 2));
    world.press_at_random(0.2).play(secs(2)).assert_in_sync(&[ANN, BEN]).leave(BEN).play(ms(100));
    assert!(world[BEN].player().picked_game().is_none() && world[BEN].game_on_screen() == GameOnScreen::Own);
    assert!(owner_of(world[BEN].memory().battery()) == BEN && (300..400).contains(&world[BEN].memory().frames));
}

#[test]
fn someone_who_lacks_the_game_keeps_their_seat_holds_no_one_up_and_drops_in_once_they_have_it() {
    let mut world = world_with_libraries(4);
    shelf(&world, BEN).contents().games.clear();
    world[ANN].settings.players = 3;
    pick(world.start_match([BEN, CAT]), Game::ARCADE, &[ANN, CAT]);
    let title = Game::ARCADE.listed().title;
    world.hears(BEN, Notice::YouLackGame { host: name("Ann"), title: title.clone(), relation: GameRelation::Unknown });
    world.hears(ANN, Notice::GuestLacksGame { name: name("Ben"), title }).play(secs(200)).assert_in_sync(&[ANN, CAT]);
    world.join(DAN).hears_any(DAN, |notice| matches!(notice, Notice::Refused { .. }));

    shelf(&world, BEN).contents().games.push(Game::ARCADE);
    world.play_until(|world| plays(world, BEN, Game::ARCADE)).hold(BEN, B).sees_pads(CAT, [0, B, 0, 0]);
    world.assert_in_sync(&[ANN, BEN, CAT]);
}

#[test]
fn a_picked_game_goes_on_under_a_new_host_who_can_pick_the_next() {
    let mut world = world_with_libraries(3);
    pick(world.start_match([BEN, CAT]), Game::ARCADE, &[ANN, BEN, CAT]);
    world.play(secs(2)).leave(ANN).play_until(|world| world[BEN].role_in_match() == Some(Role::Host));
    world.assert_in_sync(&[BEN, CAT]).act(BEN, Action::Pick(Game::SEQUEL.listed()));
    world.play_until(|world| plays(world, CAT, Game::SEQUEL)).assert_in_sync(&[BEN, CAT]);
}

#[test]
fn a_host_who_crashes_in_a_picked_game_comes_back_to_it() {
    let mut world = world_with_libraries(2);
    pick(world.start_match([BEN]), Game::SEQUEL, &[ANN, BEN]);
    let reached = world.press_at_random(0.2).play(secs(5))[BEN].memory().frames;
    world.crash(ANN).start(ANN).host(ANN).hears_again(ANN, room_opened()).play(secs(5)).assert_in_sync(&[ANN, BEN]);
    assert!(plays(&world, ANN, Game::SEQUEL) && world[ANN].memory().frames > reached);
}

#[test]
fn a_game_that_is_picked_alone_has_states_of_its_own() {
    let mut world = world_with_libraries(1);
    world.act(ANN, Action::Pick(Game::ARCADE.listed())).play(secs(1)).tap(ANN, B).choose(ANN, &["More", "Save state"]);
    let saved = world.hears(ANN, Notice::PickedStateSaved)[ANN].memory().frames;
    let left = world.play(secs(5))[ANN].memory().frames;
    world.start(ANN).act(ANN, Action::Pick(Game::ARCADE.listed())).play(ms(100));
    for (slot, frames) in [(StateSlot::Left, left), (StateSlot::Saved, saved)] {
        assert!(world.act(ANN, Action::LoadState(slot)).play(ms(100))[ANN].memory().frames.abs_diff(frames) < 15);
    }
}

#[test]
fn a_guest_who_restarts_while_waiting_for_a_seat_is_welcomed_only_once_they_have_the_game() {
    for restarts_after in (100..1500).step_by(100) {
        let mut world = world_with_libraries(2);
        world.start_game(ANN, Game::ARCADE).host(ANN).hears(ANN, room_opened());
        world
            .start_game(BEN, Game::ARCADE)
            .join(BEN)
            .play(ms(restarts_after))
            .crash(BEN)
            .start_game(BEN, Game::QUEST)
            .join(BEN);
        world.play_until(|world| plays(world, BEN, Game::ARCADE)).assert_in_sync(&[ANN, BEN]);
    }
}

/// Picks the game alone, plays it for 5 s, and goes back to the loaded one. Returns the frame on which it was left.
fn play_and_leave(world: &mut World, who: usize, game: Game) -> u32 {
    let left = world.act(who, Action::Pick(game.listed())).play(secs(1)).tap(who, SAVE_BUTTON).play(secs(4))[who]
        .memory()
        .frames;
    world.act(who, Action::Pick(Game::QUEST.listed())).play(ms(100));
    left
}

fn frame_left_off_at(world: &mut World, who: usize, game: Game) -> u32 {
    world.start(who).act(who, Action::Pick(game.listed())).play(ms(100));
    world.act(who, Action::LoadState(StateSlot::Left)).play(ms(100))[who].memory().frames
}

#[test]
fn where_a_player_left_off_outlasts_anothers_room_but_never_undoes_a_later_save() {
    let mut world = world_with_libraries(2);
    let left = play_and_leave(&mut world, BEN, Game::SEQUEL);
    pick(world.start_match([BEN]), Game::SEQUEL, &[ANN, BEN]);
    world.hold(BEN, RIGHT).leave(ANN).hears(BEN, Notice::MayPlayOn).play(secs(1)).let_go();
    assert!(frame_left_off_at(&mut world, BEN, Game::SEQUEL).abs_diff(left) < 15);

    let later_save = 900_u64.to_le_bytes().to_vec();
    shelf(world.quit(BEN), BEN).contents().saves.insert(Game::SEQUEL.id, later_save.clone());
    assert!(frame_left_off_at(&mut world, BEN, Game::SEQUEL) < 20);
    assert_eq!(shelf(world.hears(BEN, Notice::SavedSinceLeftOff), BEN).contents().saves[&Game::SEQUEL.id], later_save);
}

#[test]
fn a_picked_game_that_is_played_on_from_a_replay_has_its_own_state_and_never_becomes_the_players() {
    let mut world = world_with_libraries(2);
    pick(world.start_match([BEN]), Game::SEQUEL, &[ANN, BEN]);
    world.tap(ANN, SAVE_BUTTON).tap(ANN, SAVE_BUTTON).play(secs(20)).quit(ANN).start(BEN);
    let left =
        world.act(BEN, Action::Pick(Game::SEQUEL.listed())).play(secs(1)).tap(BEN, SAVE_BUTTON)[BEN].memory().frames;
    let own_save = world[BEN].memory().battery().to_vec();
    let replay = world.act(BEN, Action::ListReplays).play(ms(50))[BEN].scene().replays[0].path.clone();
    world
        .act(BEN, Action::PlayReplay(replay))
        .play(secs(10))
        .act(BEN, Action::ControlReplay(ReplayControl::PlayFromHere));
    let saved = world.choose(BEN, &["More", "Save state"]).hears(BEN, Notice::PickedStateSaved)[BEN].memory().frames;
    world.play(secs(5)).choose(BEN, &["More", "Load state"]).tap(BEN, SAVE_BUTTON);
    assert!(world[BEN].memory().frames.abs_diff(saved) < 30);

    assert!(frame_left_off_at(&mut world, BEN, Game::SEQUEL).abs_diff(left) < 20);
    assert_eq!(shelf(&world, BEN).contents().saves[&Game::SEQUEL.id], own_save);
}

#[test]
fn someone_who_lacks_the_game_still_answers_a_proposal_and_hears_when_the_room_has_ended() {
    let mut world = world_with_libraries(3);
    shelf(&world, CAT).contents().games.clear();
    pick(world.start_match([BEN, CAT]), Game::ARCADE, &[ANN, BEN]);
    world.act(ANN, Action::Propose(Some(Game::SEQUEL.listed()))).play(secs(1));
    assert_eq!(world[ANN].room().proposal.unwrap().answers, [(name("Ben"), Some(true)), (name("Cat"), Some(false))]);
    world.leave(ANN).hears(CAT, ended_by("Ann", Role::Guest, CloseReason::Left));
}

#[test]
fn a_guest_whose_next_room_waits_for_the_match_to_end_follows_the_host_to_the_next_game() {
    let mut world = world_with_libraries(2);
    pick(world.start_match([BEN]).request(BEN, Request::Enter(Role::Guest)), Game::ARCADE, &[ANN, BEN]);
    assert_eq!(
        times_told(&world[BEN], &Notice::HostPicked { host: name("Ann"), title: Game::ARCADE.listed().title }),
        1
    );
}
