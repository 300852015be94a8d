//! No one who pauses, crawls or stutters holds the others for longer than they choose to wait.

use std::time::Duration;

use contra_machine::buttons::{LEFT, UP};
use contra_netplay::{room::Role, session::PAUSE_OVER_AFTER};
use contra_player::{Notice, ui::Action};
use contra_simulator::{ANN, BEN, CAT, DAN, Game, PERIOD, World, ms, secs};

use super::{
    notices::{name, pad, you_are_watching, you_joined},
    steps::{Steps, times_told, turn_of},
};

/// Whether each of them plays nine in ten of the frames that there is time for while that happens.
fn play_at_full_speed(world: &mut World, players: &[usize], happen: impl FnOnce(&mut World) -> &mut World) -> bool {
    let began = world.now();
    let before = Vec::from_iter(players.iter().map(|&who| world[who].memory().frames));
    let least = ((happen(world).now() - began).div_duration_f32(PERIOD) * 0.9) as u32;
    players.iter().zip(before).all(|(&who, before)| world[who].memory().frames >= before + least)
}

#[track_caller]
fn assert_full_speed(world: &mut World, players: &[usize]) {
    assert!(play_at_full_speed(world, players, |world| world.play(secs(2))), "{}", world.transcript());
}

fn say(world: &mut World, who: usize, line: &str) -> Notice {
    world.act(who, Action::Say(line.to_owned().into()));
    Notice::ChatLine(world[who].shown_name(), line.to_owned().into())
}

fn ann_is_replaced_by(successor: Option<&str>) -> Notice {
    Notice::PausedHostReplaced { earlier: name("Ann"), successor: successor.map(name) }
}

#[test]
fn a_guest_who_crawls_is_paused_once_and_is_seated_again_only_when_it_runs_properly() {
    for period in [ms(80), ms(110), ms(200), secs(1), secs(4)] {
        let mut world = World::in_match(3, Game::ARCADE);
        world[CAT].period = period;
        assert!(!world.play(secs(9))[ANN].room().may_play_on, "{period:?}");
        world.play(secs(3)).choose(ANN, &["Play on"]).play(secs(1));
        assert!(play_at_full_speed(&mut world, &[ANN, BEN], |world| world.play(secs(25))), "{period:?}");
        assert_eq!(times_told(&world[CAT], &Notice::Crawling), 1, "{period:?}");

        world[CAT].period = PERIOD;
        world.hears(BEN, Notice::PlayerIsBack { name: name("Cat"), pads: pad(3) }).assert_in_sync(&[ANN, BEN, CAT]);
        assert_eq!([ANN, BEN].map(|who| times_told(&world[who], &Notice::Paused(name("Cat")))), [1, 1], "{period:?}");
    }
}

#[test]
fn so_is_a_guest_who_pauses_in_bursts() {
    for (stopped, running) in [(135, 34), (150, 150), (300, 100), (500, 500), (1000, 2000), (3000, 300), (9000, 3000)] {
        let mut world = World::in_match(3, Game::ARCADE);
        let (stopped, running) = (ms(stopped), ms(running));
        world.pause_in_bursts(CAT, stopped, running, secs(13)).choose(ANN, &["Play on"]);
        let is_smooth =
            play_at_full_speed(&mut world, &[ANN, BEN], |world| world.pause_in_bursts(CAT, stopped, running, secs(20)));
        assert!(is_smooth, "{stopped:?} in every {:?}", stopped + running);
        world.play(PAUSE_OVER_AFTER).assert_in_sync(&[ANN, BEN, CAT]);
        assert_eq!([ANN, BEN].map(|who| times_told(&world[who], &Notice::Paused(name("Cat")))), [1, 1], "{stopped:?}");
    }
}

#[test]
fn the_host_is_told_whom_it_leaves_behind_even_between_that_guests_bursts() {
    let mut world = World::in_match(4, Game::ARCADE);
    world.pause_in_bursts(CAT, secs(1), ms(500), secs(12));
    world.set_paused(DAN, true).play(ms(300)).act(ANN, Action::StopWaiting);
    let left_behind = |who| Notice::PlayingOnWithout { name: name(who), may_take_over: false };
    assert_eq!(["Ben", "Cat", "Dan"].map(|who| times_told(&world[ANN], &left_behind(who))), [0, 1, 0]);
}

#[test]
fn a_newcomer_who_crawls_is_told_why_it_has_no_seat_and_computers_that_all_crawl_play_together() {
    let mut world = World::new(2, Game::ARCADE);
    world[BEN].period = ms(100);
    // Ann would otherwise seat Ben before he has run enough frames to be known to crawl.
    world.host(ANN).play(secs(1)).set_paused(ANN, true).join(BEN).hears(BEN, Notice::Crawling).play(secs(1));
    assert_eq!(world.set_paused(ANN, false).play(secs(3))[BEN].role_in_match(), None);

    world[ANN].period = ms(100);
    let before = world.hears(BEN, you_joined("Ann", 2)).play(secs(2))[BEN].session().confirmed();
    assert!(world.play(secs(10))[BEN].session().confirmed() >= before + 50, "{}", world.transcript());
    world.check().unwrap();
}

#[test]
fn a_slow_computer_or_one_with_hiccups_is_not_paused_and_pauses_well_apart_are_each_announced() {
    let mut world = World::in_match(2, Game::ARCADE);
    world[BEN].period = 3 * PERIOD;
    assert!(!world.play(secs(15))[ANN].room().may_play_on);
    world[BEN].period = PERIOD;
    assert!(!world.pause_in_bursts(BEN, ms(200), secs(1), secs(15))[ANN].room().may_play_on);
    assert_eq!(times_told(&world[ANN], &Notice::Paused(name("Ben"))), 0);
    assert!(!world.pause_in_bursts(BEN, secs(8), secs(6), secs(20))[ANN].room().may_play_on);
    assert_eq!(times_told(&world[ANN], &Notice::Paused(name("Ben"))), 2);
}

#[test]
fn a_guest_who_is_back_from_one_long_pause_can_no_longer_be_left_behind() {
    let mut world = World::in_match(2, Game::ARCADE);
    assert!(world.set_paused(BEN, true).play(secs(11))[ANN].room().may_play_on);
    assert!(!world.set_paused(BEN, false).play(ms(300))[ANN].room().may_play_on);
    world.act(ANN, Action::StopWaiting).assert_in_sync(&[ANN, BEN]);
    assert!(!world[ANN].was_told(|notice| matches!(notice, Notice::PlayingOnWithout { .. })));
}

#[test]
fn the_room_screen_plays_on_without_a_missing_host_as_the_chord_does() {
    let mut world = World::in_match(2, Game::ARCADE);
    world.sleep(ANN).play_until(|world| world[BEN].room().may_play_on).choose(BEN, &["Play on"]);
    assert_full_speed(&mut world, &[BEN]);
}

#[test]
fn the_guests_of_a_paused_host_write_to_each_other_and_everyone_reads_each_line_once() {
    let mut world = World::new(4, Game::ARCADE);
    world.start_match([BEN, CAT]).watch(DAN).hears(DAN, you_are_watching("Ann"));
    let line = say(world.set_paused(ANN, true).play(secs(1)), BEN, "Where is Ann?");
    world.hears(CAT, line.clone()).set_paused(ANN, false).play(secs(2));
    assert_eq!([ANN, CAT, DAN].map(|who| times_told(&world[who], &line)), [1; 3]);
    world.check().unwrap();
}

#[test]
fn either_guest_of_a_paused_host_can_have_both_go_on_and_the_host_comes_back_as_a_guest() {
    for chooser in [BEN, CAT] {
        let mut world = World::new(4, Game::ARCADE);
        world.start_match([BEN, CAT]).watch(DAN).press_at_random(0.2).play(secs(2)).set_paused(ANN, true);
        let confirmed = world[ANN].session().confirmed();
        let line = say(world.play(secs(1)), CAT, "Shall we?");
        assert!(!world.play(secs(8))[chooser].room().may_play_on);
        assert_eq!(world.play(secs(30)).network.host_of(CAT), Some(ANN), "they wait for as long as they like");

        world.choose(chooser, &["Play on"]).play(secs(1));
        assert_full_speed(&mut world, &[BEN, CAT]);
        world.hears(BEN, ann_is_replaced_by(None)).hears(CAT, ann_is_replaced_by(Some("Ben")));
        assert!(world[BEN].history.runs.last().unwrap().first >= confirmed);
        // The room has one host even before Ann is back, and its spectator has followed.
        world.hears(DAN, you_are_watching("Ben"));
        assert!(world.everyone().all(|who| world.network.host_of(who) == Some(BEN)));

        world.set_paused(ANN, false).hears(ANN, Notice::MatchWentOnWithoutYou { host: name("Ben") });
        world.hears(ANN, you_joined("Ben", 1)).assert_in_sync(&[ANN, BEN, CAT]);
        assert_eq!(world[BEN].count(|notice| matches!(notice, Notice::ChatLine(..) | Notice::Paused(_))), 2);
        assert_eq!([ANN, BEN].map(|who| times_told(&world[who], &line)), [1, 1]);
    }
}

#[test]
fn the_only_guest_of_a_paused_or_crawling_host_goes_on_with_a_pad_and_the_host_drops_back_in() {
    for period in [None, Some(secs(1))] {
        let mut world = World::in_match(2, Game::ARCADE);
        world.act(ANN, Action::Rewire(turn_of(0))).play(secs(1)).set_paused(ANN, period.is_none());
        world[ANN].period = period.unwrap_or(PERIOD);
        world
            .play_on_when_offered(BEN)
            .hears(BEN, ann_is_replaced_by(None))
            .hold(BEN, UP)
            .sees_pads(BEN, [UP, 0, 0, 0]);
        assert!(play_at_full_speed(&mut world, &[BEN], |world| world.play(secs(20))), "{period:?}");
        world[ANN].period = PERIOD;
        world.set_paused(ANN, false).play_until(|world| world[ANN].role_in_match() == Some(Role::Guest));
        world.assert_in_sync(&[ANN, BEN]);
    }
}

#[test]
fn a_host_who_is_back_at_any_moment_of_the_election_ends_up_in_one_match_with_the_guests() {
    for (chooser, after) in [BEN, CAT].into_iter().flat_map(|who| (0..12).map(move |step| (who, ms(15) * step))) {
        let mut world = World::in_match(3, Game::ARCADE);
        world.press_at_random(0.2).set_paused(ANN, true).play(secs(11)).play_on(chooser);
        world.play(after).set_paused(ANN, false).play(secs(3)).assert_in_sync(&[ANN, BEN, CAT]);
    }
}

#[test]
fn a_guest_of_a_paused_host_goes_on_whatever_has_become_of_the_other_guest() {
    type Fate = fn(&mut World) -> &mut World;
    let fates: [(Fate, Role); 3] = [
        (|world| world.leave(BEN), Role::Host),
        (|world| world.set_paused(BEN, true), Role::Host),
        // Ben may be playing, out of reach, so Cat has no majority and plays on alone.
        (|world| world.split(&[BEN]), Role::Guest),
    ];
    for (fate, role) in fates {
        let mut world = World::in_match(3, Game::ARCADE);
        fate(world.set_paused(ANN, true).play(secs(1))).play_on_when_offered(CAT);
        assert_full_speed(&mut world, &[CAT]);
        assert_eq!(world.hold(CAT, LEFT).sees_pads(CAT, [0, 0, LEFT, 0])[CAT].role_in_match(), Some(role));
        world[CAT].take_seat_chance = 1.0;
        world.set_paused(ANN, false).set_paused(BEN, false).heal().play(secs(5)).assert_in_sync(&[ANN, CAT]);
    }
}

/// How long after the host has left or crashed the guests who are not paused have another.
fn time_to_elect(players: usize, paused: Option<usize>, host_crashes: bool) -> Duration {
    let mut world = World::in_match(players, Game::ARCADE);
    if let Some(paused) = paused {
        world.set_paused(paused, true);
    }
    let began = world.play(secs(1)).now();
    if host_crashes {
        world.crash(ANN);
    } else {
        world.quit(ANN);
    }
    let guests = Vec::from_iter(BEN..players);
    let running = Vec::from_iter(guests.iter().copied().filter(|&who| Some(who) != paused));
    let has_new_host = |notice: &Notice| matches!(notice, Notice::NewHost { .. });
    let time = world.play_until(|world| running.iter().all(|&who| world[who].was_told(has_new_host))).now() - began;
    assert_full_speed(&mut world, &running);
    world.set_paused(paused.unwrap_or(BEN), false).play(secs(1)).assert_in_sync(&guests);
    time
}

#[test]
fn a_paused_guest_delays_no_election_and_finds_the_new_host() {
    for (players, host_crashes) in [(3, false), (3, true), (4, false), (4, true)] {
        let usual = time_to_elect(players, None, host_crashes);
        for paused in [BEN, CAT] {
            let time = time_to_elect(players, Some(paused), host_crashes);
            assert!(
                time <= usual + ms(150),
                "{time:?} against {usual:?} among {players}, with computer {paused} paused"
            );
        }
    }
}

#[test]
fn two_guests_who_come_back_together_to_find_the_host_gone_elect_one_of_them() {
    let mut world = World::in_match(3, Game::ARCADE);
    world.set_paused(BEN, true).set_paused(CAT, true).play(secs(2)).quit(ANN).play(secs(2));
    world.set_paused(BEN, false).set_paused(CAT, false).play(secs(2)).assert_in_sync(&[BEN, CAT]);
}

#[test]
fn a_guest_who_has_lost_a_host_that_a_paused_guest_still_reaches_does_not_take_the_room() {
    let mut world = World::in_match(3, Game::ARCADE);
    world.set_paused(CAT, true).cut_one_way(ANN, BEN).cut_one_way(BEN, ANN).play(secs(20));
    assert_eq!(world.network.host_of(BEN), Some(ANN));
    world.heal().set_paused(CAT, false).assert_in_sync(&[ANN, BEN, CAT]);
}
