//! Players who were parted, and find each other again.

use contra_machine::buttons::UP;
use contra_netplay::{
    room::Role,
    session::Arrival,
    wire::{Control, MatchId, SaveRecord},
};
use contra_player::{
    Notice,
    notice::{KeptSave, OfferedSave},
    ui::Action,
};
use contra_simulator::{ANN, BEN, CAT, DAN, Game, World, ms, secs, toy::SAVE_BUTTON};

use super::{
    notices::{code, link_lost, name, you_joined},
    steps::{Steps, kept_saves, match_with_saves, times_told},
};

/// Ben has played on without Ann for that long, and has saved. They have just found each other again.
fn after_a_cut(mut world: World, seconds: u64) -> World {
    world.split(&[BEN]).hears(BEN, link_lost("Ann")).play_on_when_offered(BEN).tap(BEN, SAVE_BUTTON);
    world.play(secs(seconds)).heal().hears(BEN, Notice::SeatOffered { host: name("Ann") });
    world.hears(ANN, Notice::GameOffered(name("Ben")));
    world
}

/// The frames that have been played since power-on.
fn frames(world: &World, who: usize) -> u32 {
    world[who].memory().frames
}

#[test]
fn after_a_cut_both_games_go_on_until_one_of_the_players_gives_theirs_up() {
    let cuts = [(Game::QUEST, 5), (Game::QUEST, 200), (Game::ARCADE, 200)];
    for ((game, seconds), chooser) in cuts.into_iter().flat_map(|cut| [(cut, ANN), (cut, BEN)]) {
        let mut world = after_a_cut(World::in_match(2, game), seconds);
        let before = [ANN, BEN].map(|who| frames(&world, who));
        world.play(secs(10));
        assert!(before[BEN] > before[ANN] + 200);
        assert!([ANN, BEN].iter().all(|&who| frames(&world, who).abs_diff(before[who] + 600) < 10));

        let kept = frames(&world, if chooser == ANN { BEN } else { ANN });
        world.choose(chooser, &["Take"]).play(secs(1));
        assert!((kept..kept + 100).contains(&frames(&world, chooser)), "{seconds} s, chosen by {chooser}");
        world.assert_in_sync(&[ANN, BEN]);
    }
}

#[test]
fn when_both_have_played_on_neither_game_is_replaced() {
    let mut world = World::in_match(2, Game::ARCADE);
    world.split(&[BEN]).play_on_when_offered(BEN).play(secs(5)).play_on_when_offered(ANN).heal();
    world.hears(BEN, Notice::SeatOffered { host: name("Ann") }).play(secs(3)).check().unwrap();
    assert!(frames(&world, BEN) > frames(&world, ANN) + 250);
}

#[test]
fn what_a_guest_saved_alone_is_kept_as_a_file_and_reaches_the_owner_who_takes_that_game() {
    for (seconds, action) in [(5, Action::TakeSeat), (5, Action::TakeGame), (200, Action::TakeGame)] {
        let mut world = after_a_cut(match_with_saves(2), seconds);
        let [anns, bens] = [ANN, BEN].map(|who| world[who].memory().battery().to_vec());
        let takes_seat = action == Action::TakeSeat;
        world.act(if takes_seat { BEN } else { ANN }, action).assert_in_sync(&[ANN, BEN]);
        assert_eq!(kept_saves(&world[BEN], KeptSave::ForOwner), [&bens]);
        assert_eq!(world[ANN].stored_save(), if takes_seat { anns } else { bens });
    }
}

#[test]
fn a_host_who_takes_a_guests_game_after_saving_alone_is_only_offered_its_save() {
    let mut world = after_a_cut(match_with_saves(2), 5);
    let own = world.tap(ANN, SAVE_BUTTON).play(secs(1))[ANN].stored_save().to_vec();
    world.act(ANN, Action::TakeGame).hears(ANN, Notice::SaveOffered(OfferedSave::OfMatch)).assert_in_sync(&[ANN, BEN]);
    world.leave(ANN).play(secs(1)).check().unwrap();
    assert!(world[ANN].stored_save() == own && world[ANN].memory().battery() == own);
}

#[test]
fn a_guest_cannot_replace_the_hosts_game_with_one_that_was_not_asked_for() {
    let mut world = World::in_match(2, Game::QUEST);
    let state = world.borrowed_state(BEN);
    let before = frames(world.split(&[BEN]).play(secs(3)).play_on(BEN).play(secs(1)).heal().play(secs(2)), ANN);
    let save = SaveRecord { id: MatchId(1), alterations: 0, is_stored: false, owners_saves: Vec::new() };
    world.network.inject(BEN, ANN, Arrival::Control(Control::Game { save, state }));
    assert!(frames(world.play(secs(1)), ANN) > before);
    world.check().unwrap();
}

#[test]
fn a_guest_who_has_played_on_keeps_that_game_when_the_host_leaves() {
    let mut world = after_a_cut(World::in_match(2, Game::QUEST), 5);
    let before = frames(&world, BEN);
    world.quit(ANN).hears_any(BEN, |notice| matches!(notice, Notice::HostGoneWhilePlayingOn { .. })).play(secs(1));
    assert!(frames(&world, BEN) > before + 50);
    world.check().unwrap();
}

#[test]
fn a_host_who_has_played_on_keeps_that_game_when_it_finds_its_successor() {
    let mut world = match_with_saves(3);
    world.split(&[ANN]).play(secs(3)).play_on_when_offered(ANN).tap(ANN, SAVE_BUTTON).play(secs(15)).heal();
    let own = world.hears(ANN, Notice::SeatOffered { host: name("Ben") }).play(secs(5))[ANN].stored_save().to_vec();
    let reached = frames(&world, ANN);
    assert!(reached > frames(&world, BEN) + 300 && world[ANN].memory().battery() == own);

    world.act(ANN, Action::TakeSeat).hears(ANN, Notice::SaveOffered(OfferedSave::OfMatch));
    world.assert_in_sync(&[ANN, BEN, CAT]).leave(ANN).play(ms(100)).check().unwrap();
    assert!((reached..reached + 30).contains(&frames(&world, ANN)) && world[ANN].stored_save() == own);
}

#[test]
fn a_host_who_has_crashed_and_opens_the_same_code_goes_on_from_the_guests_game() {
    for (is_save_on_disk_late, plays_on) in [(false, false), (true, false), (false, true)] {
        let mut world = match_with_saves(2);
        let earlier = world.tap(ANN, SAVE_BUTTON).play(secs(1))[ANN].stored_save().to_vec();
        world.tap(BEN, SAVE_BUTTON).play(secs(5)).crash(ANN).hears(BEN, link_lost("Ann"));
        if is_save_on_disk_late {
            world[ANN].saves.insert(Game::QUEST.id, earlier);
        }
        if plays_on {
            world.play_on_when_offered(BEN).tap(BEN, SAVE_BUTTON);
        }
        let reached = frames(world.play(secs(20)), BEN) - 30;
        let save = world[BEN].memory().battery().to_vec();
        world.start(ANN).host(ANN).hears(ANN, Notice::MatchResumedFrom(name("Ben"))).assert_in_sync(&[ANN, BEN]);
        assert!(frames(&world, ANN) > reached + 200);
        assert_eq!(world[ANN].stored_save(), save);
        assert_ne!(world.tap(BEN, SAVE_BUTTON).play(secs(1))[ANN].stored_save(), save);
    }
}

#[test]
fn a_host_who_has_crashed_and_saved_since_keeps_their_save_and_their_game() {
    let mut world = match_with_saves(2);
    world.tap(BEN, SAVE_BUTTON).play(secs(10)).crash(ANN).start(ANN).tap(ANN, SAVE_BUTTON);
    let own = world[ANN].stored_save().to_vec();
    world.host(ANN).hears(ANN, Notice::SaveOffered(OfferedSave::OfMatch)).assert_in_sync(&[ANN, BEN]);
    assert_eq!(kept_saves(&world[ANN], KeptSave::ForOwner), [world[BEN].memory().battery()]);
    world.leave(ANN).tap(ANN, UP).check().unwrap();
    assert!(frames(&world, ANN) < 600 && world[ANN].stored_save() == own);
}

#[test]
fn of_several_guests_a_host_who_has_crashed_takes_the_furthest_game() {
    for furthest in [BEN, CAT] {
        let mut world = match_with_saves(3);
        world.crash(ANN).play_on_when_offered(furthest).tap(furthest, SAVE_BUTTON).play(secs(1));
        let resumed = Notice::MatchResumedFrom(world[furthest].shown_name());
        world.start(ANN).host(ANN).hears(ANN, resumed).assert_in_sync(&[ANN, BEN, CAT]);
        assert_eq!(world[ANN].stored_save(), world[furthest].memory().battery());
    }
}

#[test]
fn guests_find_a_host_who_restarts_at_once_before_they_elect_another() {
    let mut world = match_with_saves(4);
    let reached = frames(world.tap(BEN, SAVE_BUTTON).play(secs(20)), ANN);
    world.crash(ANN).play(secs(3)).start(ANN).host(ANN).play(secs(6)).assert_in_sync(&[ANN, BEN, CAT, DAN]);
    assert!(frames(&world, ANN) > reached && world[ANN].role_in_match() == Some(Role::Host));
}

#[test]
fn a_host_who_has_crashed_and_been_replaced_joins_the_match_by_opening_the_same_code() {
    let mut world = match_with_saves(3);
    world.crash(ANN).play_until(|world| world[BEN].role_in_match() == Some(Role::Host)).play(secs(1));
    world.tap(CAT, SAVE_BUTTON).start(ANN).host(ANN).hears(ANN, you_joined("Ben", 1)).assert_in_sync(&[ANN, BEN, CAT]);
    assert_eq!(times_told(&world[ANN], &Notice::JoiningInterruptedMatch(code())), 1);
    assert_eq!(world[ANN].stored_save(), world[BEN].memory().battery());
}

#[test]
fn a_host_who_has_closed_the_game_properly_starts_afresh() {
    let mut world = World::in_match(2, Game::ARCADE);
    world.play(secs(20)).split(&[BEN]).quit(ANN).play(secs(3)).heal().start(ANN).host(ANN);
    world.hears_again(BEN, you_joined("Ann", 2)).assert_in_sync(&[ANN, BEN]);
    assert!(frames(&world, BEN) < 700);
}
