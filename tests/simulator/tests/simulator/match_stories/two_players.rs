//! What a match of two players promises, one promise to a test.

use std::time::Duration;

use contra_netplay::{
    Frame, FrameCost,
    session::{Arrival, Culprit, HoldReason, Step},
    wire::CloseReason,
};
use contra_player::ui::Action;
use contra_player::{Notice, storage::Folder};
use contra_simulator::{GUEST, Game, HOST, Link, PERIOD, World, ms, secs, toy::Memory};

use super::setup::{LOCKSTEP, MatchStory, ROLLBACK, Setup, adopted_a_game, blamed, ended_for, gathering, resimulated};

/// A match of two that has been under way for 6 s.
pub(super) fn settled(link: Link, setup: Setup, seed: u64) -> World {
    let mut world = gathering(link, &[1, 1], setup, seed);
    world.play(secs(6)).forget_steps();
    world
}

#[test]
fn a_five_second_cut_loses_no_input_and_is_proved_by_a_hash() {
    let mut world = settled(Link::GATE, ROLLBACK, 7);
    world.cut(secs(5)).play(secs(5)).kept_every_press().unwrap();
    for who in [HOST, GUEST] {
        assert_eq!(world[who].history.runs.len(), 1);
        assert!(world.quit_and_read_report(who).contains(r#""reconnections_hash_checked": 1,"#));
    }
    world.check().unwrap();
}

#[test]
fn a_bad_link_is_named_by_its_other_end_and_only_while_it_is_up() {
    let mut world = settled(Link { round_trip: ms(300), ..Link::GATE }, ROLLBACK, 1);
    for who in [HOST, GUEST] {
        let session = world[who].session();
        assert_eq!(Vec::from_iter(session.bad_link()), Vec::from_iter(session.players()));
    }
    world.split(&[GUEST]).play(ms(2300));
    assert_eq!([HOST, GUEST].map(|who| world[who].session().bad_link()), [None; 2]);
}

#[test]
fn a_few_pings_after_a_cut_do_not_make_a_link_bad_but_many_lost_ones_do() {
    for (missed, is_bad) in [(4, false), (25, true)] {
        let mut world = settled(Link::GATE, ROLLBACK, 1);
        world.cut(secs(6));
        while world[HOST].session().gauges().ping.is_zero() {
            world.play(PERIOD);
        }
        world.network.inject(GUEST, HOST, Arrival::Pong { round_trip: ms(80), missed, is_relayed: false });
        let session = world.play(ms(600))[HOST].session();
        assert!(session.gauges().loss > 0.08, "{:?}", session.gauges());
        assert_eq!(session.bad_link().is_some(), is_bad, "{missed} missed");
    }
}

#[test]
fn auto_delay_suits_the_link() {
    let far = Link { round_trip: ms(200), jitter: ms(20), loss: 0.05, ..Link::GATE };
    for seed in 0..40 {
        assert_eq!(settled(Link::GATE, ROLLBACK, seed).play(secs(30)).delays(), [0, 0], "seed {seed}");
        assert_eq!(settled(far, ROLLBACK, seed).play(secs(30)).delays(), [4, 4], "seed {seed}");
        assert_eq!(settled(Link::GATE, LOCKSTEP, seed).play(secs(30)).delays(), [5, 5], "seed {seed}");
    }
}

#[test]
fn only_a_machine_that_is_called_slow_gets_a_delay_that_spares_it_rollbacks() {
    // With a shown frame of 2 ms, three hidden ones have the rest of half a period.
    let [just_good, just_slow] = [0.99, 1.01].map(|share| ((PERIOD / 2 - ms(2)) / 3).mul_f32(share));
    let costs = [
        (2, ms(1), 0),
        (2, just_good, 0),
        (2, just_slow, 1),
        (2, ms(4), 2),
        (6, ms(1), 1),
        (9, ms(1), 3),
        (20, ms(20), 3),
    ];
    for (shown_ms, hidden, delay) in costs {
        let frame_cost = FrameCost { shown: ms(shown_ms), hidden };
        let world = settled(Link::GATE, Setup { frame_cost, ..ROLLBACK }, 1);
        assert_eq!(world.delays(), [delay; 2], "{frame_cost:?}");
    }
}

#[test]
fn a_fixed_delay_never_moves() {
    let bad = Link { round_trip: ms(250), bursts: Some((ms(900), secs(2))), ..Link::GATE };
    let mut world = gathering(bad, &[1, 1], ROLLBACK, 1);
    world[GUEST].settings.input_delay = Some(1);
    assert!(matches!(world.play(secs(30)).delays(), [5, 1]));
    assert_eq!(settled(bad, Setup { delay: Some(0), ..LOCKSTEP }, 1).play(secs(30)).delays(), [2, 2]);
}

#[test]
fn clocks_one_percent_apart_share_the_rolling_back() {
    for seed in 0..10 {
        let mut world = settled(Link::GATE, ROLLBACK, seed);
        world[GUEST].period = PERIOD.mul_f64(1.01);
        world.play(secs(240));
        let host = resimulated(&world[HOST]);
        let guest = resimulated(&world[GUEST]);
        assert!(host.max(guest) * 2 <= host.min(guest) * 3, "{host} against {guest}");
        assert!((130..=160).contains(&world[HOST].holds()) && world[GUEST].holds() == 0);
        assert!(world[HOST].session().sound_trim().abs() <= 0.01);
    }
}

#[test]
fn a_frontend_paced_by_its_sound_keeps_level_without_a_hold() {
    let mut world = settled(Link::GATE, ROLLBACK, 3);
    for _ in 0..1200 {
        for (computer, error) in world.play(ms(100)).computers.iter_mut().zip([0.0, 0.008]) {
            computer.period = PERIOD.mul_f32(1.0 + error + computer.session().sound_trim());
        }
    }
    assert_eq!([world[HOST].holds(), world[GUEST].holds()], [0, 0]);
}

#[test]
fn blackouts_of_300_ms_cause_no_hold_even_with_slow_resimulation() {
    let mut world = settled(Link { bursts: Some((ms(300), secs(5))), ..Link::GATE }, ROLLBACK, 2);
    for computer in &mut world.computers {
        // Eight hidden frames fit beside a shown one.
        computer.toy().frame_cost.hidden = Duration::from_micros(900);
    }
    world.play(secs(60)).check().unwrap();
    let held_for = |reason| {
        world.computers.iter().flat_map(|computer| &computer.steps).filter(|step| **step == Step::Held(reason)).count()
    };
    assert_eq!((held_for(HoldReason::Input), held_for(HoldReason::Resimulation)), (0, 0));
    assert!(held_for(HoldReason::ClockSync) <= 1, "levelling the two clocks takes one hold at most");
    assert_eq!(world.delays(), [0, 0]);
}

#[test]
fn lockstep_never_resimulates() {
    let mut world = settled(Link { loss: 0.1, bursts: Some((ms(300), secs(3))), ..Link::GATE }, LOCKSTEP, 4);
    world.play(secs(20)).cut(secs(4)).play(secs(5)).kept_every_press().unwrap();
    assert_eq!([resimulated(&world[HOST]), resimulated(&world[GUEST])], [0, 0]);
}

#[test]
fn the_delay_goes_up_at_once_and_down_only_at_a_boundary() {
    let mut world = settled(Link::GATE, LOCKSTEP, 5);
    world.network.link.bursts = Some((ms(120), secs(1)));
    let [raised, _] = world.play(secs(6)).delays();
    assert!(raised > 5);
    world.network.link.bursts = None;
    let [raised, _] = world.play(secs(70)).delays();
    assert!(raised > 5 && world.delays() == [raised; 2]);

    // Two seconds of rest start a trial, and play within the next half second cancels it.
    world.rest().play(ms(2000) + PERIOD * u32::from(raised) + ms(350)).press_at_random(0.5).play(secs(3));
    assert_eq!(world.delays(), [raised; 2]);
    assert_eq!(world.rest().play(secs(4)).delays(), [5, 5]);
    world.press_at_random(0.3).play(secs(5)).kept_every_press().unwrap();
    for who in [HOST, GUEST] {
        assert!(world.quit_and_read_report(who).contains(r#""delay_decreases_cancelled": 1"#));
    }
    world.check().unwrap();
}

#[test]
fn pauses_and_cuts_never_raise_the_delay() {
    let mut world = settled(Link::GATE, LOCKSTEP, 6);
    for who in [HOST, GUEST, HOST, GUEST] {
        world.set_paused(who, true).play(ms(700)).set_paused(who, false).play(ms(1500)).cut(ms(2500)).play(ms(1500));
    }
    assert_eq!(world.delays(), [5, 5]);
}

#[test]
fn a_desync_is_repaired_within_a_second_and_the_third_ends_the_match() {
    let mut world = settled(Link::GATE, ROLLBACK, 8);
    world.desync_guest().play(secs(1)).play(ms(100));
    for computer in &world.computers {
        assert_eq!(computer.count(|notice| *notice == Notice::DesyncRepaired), 1);
        let files = computer.disk.files_starting(Folder::Save, "desync-");
        let [(_, summary), .., (_, host_state)] = files[..] else { panic!("no desync report") };
        let summary = String::from_utf8_lossy(summary);
        let hash = Memory::in_state_file(host_state).hash();
        assert!(summary.contains(&format!(r#""host_hash": "{hash:016x}""#)), "{summary}");
        assert!(!summary.contains(&format!(r#""guest_hash": "{hash:016x}""#)), "{summary}");
        assert_eq!(summary.lines().filter(|line| line.contains(" 0000 0000")).count(), 50, "{summary}");
    }
    world.converges().unwrap();
    world.play(secs(60)).desync_guest().play(secs(5)).desync_guest().play(secs(5)).kept_every_press().unwrap();
    assert!(!ended_for(&world[HOST], CloseReason::Desyncs));
    assert!(ended_for(&world.desync_guest().play(secs(2))[HOST], CloseReason::Desyncs));
}

#[test]
fn a_paused_guest_keeps_the_seat_for_an_hour_and_the_host_may_play_on_after_ten_seconds() {
    let mut world = settled(Link::GATE, ROLLBACK, 9);
    let may_play_on = |world: &mut World| {
        let now = world.network.instant();
        world[HOST].session().may_play_on(now)
    };
    assert!(!may_play_on(world.set_paused(GUEST, true).play(secs(9))));
    assert!(may_play_on(world.play(secs(2))));
    world.play(secs(3600));
    assert!(matches!(world[HOST].steps.last(), Some(Step::Held(HoldReason::Paused(_)))));
    world.set_paused(GUEST, false).play(secs(1)).converges().unwrap();
    world.check().unwrap();
}

#[test]
fn a_seat_is_kept_for_two_minutes() {
    let mut world = settled(Link::GATE, ROLLBACK, 10);
    world.cut(secs(119)).play(secs(1)).converges().unwrap();
    world.check().unwrap();
    assert!(world.cut(secs(121)).computers.iter().all(|computer| ended_for(computer, CloseReason::TimedOut)));
}

#[test]
fn the_game_goes_on_from_whoever_played_on() {
    for (who, game) in [(HOST, Game::ARCADE), (GUEST, Game::ARCADE), (GUEST, Game::QUEST)] {
        let mut world = settled(Link::GATE, Setup { game, ..ROLLBACK }, 11);
        world[GUEST].take_seat_chance = 0.0;
        world.split(&[GUEST]).play(secs(3)).play_on(who).forget_steps();
        assert_eq!(world.play(secs(5))[who].holds(), 0);
        world.heal().play(secs(2));
        assert_eq!(world[GUEST].session().is_playing_on(), game.has_battery, "a game with a save is not taken unasked");
        world.act(GUEST, Action::TakeSeat).play(secs(1)).converges().unwrap();
        world.check().unwrap();
        assert_eq!(adopted_a_game(&world[HOST]), who == GUEST && !game.has_battery);
    }
}

#[test]
fn frequent_holds_are_blamed_on_the_right_cause() {
    let mut world = settled(Link::GATE, ROLLBACK, 12);
    world[GUEST].period = Duration::from_millis(20);
    world.play(secs(12));
    assert!(blamed(&world[HOST], Culprit::TheirComputer));
    assert!(blamed(&world[GUEST], Culprit::OurComputer));

    let mut world = settled(Link { bursts: Some((ms(900), secs(2))), ..Link::GATE }, ROLLBACK, 12);
    assert!(world.play(secs(12)).computers.iter().all(|computer| blamed(computer, Culprit::Link)));
}

#[test]
fn in_lockstep_a_slow_machine_is_not_taken_for_a_bad_link() {
    for (round_trip, period, players) in [(2, 25, 2), (80, 20, 2), (80, 25, 2), (80, 50, 2), (200, 25, 2), (80, 25, 3)]
    {
        for slow in [HOST, GUEST] {
            let link = Link { round_trip: ms(round_trip), ..Link::GATE };
            let mut world = gathering(link, &vec![1; players], LOCKSTEP, 12);
            let before = world.play(secs(8)).delays();
            world[slow].period = ms(period);
            let after = world.play(secs(20)).delays();
            let blames = |culprit| blamed(&world[1 - slow], culprit);
            // The first holds may come before the skew shows, and cost a frame.
            assert!(
                blames(Culprit::TheirComputer) && !blames(Culprit::Link) && after[HOST] <= before[HOST] + 1,
                "{round_trip} ms, {period} ms a frame, {players} players, computer {slow}: {before:?} to {after:?}"
            );
        }
    }
}

#[test]
fn a_repair_that_meets_a_cut_at_any_moment_ends_in_agreement() {
    for (seed, after) in (0..).zip((0..1000).step_by(10)) {
        let mut world = settled(Link::GATE, ROLLBACK, seed);
        world.desync_guest().play(ms(after)).split(&[GUEST]).play(secs(3)).play_on(GUEST).play(ms(500));
        world.heal().play(secs(3)).converges().unwrap();
    }
}

#[test]
fn a_guest_who_plays_on_is_never_timed_out() {
    let mut world = settled(Link::GATE, ROLLBACK, 13);
    world.split(&[GUEST]).play(secs(3)).play_on(GUEST).play(secs(200));
    assert_eq!(world[GUEST].count(|notice| matches!(notice, Notice::Ended { .. })), 0);
}

#[test]
fn a_host_that_slept_adopts_the_guests_game_even_if_packets_come_before_its_first_frame() {
    let mut world = settled(Link::GATE, ROLLBACK, 14);
    world[GUEST].take_seat_chance = 0.0;
    world.set_paused(HOST, true).split(&[GUEST]).play(secs(3)).play_on(GUEST).play(secs(1)).heal().play(secs(1));
    world.set_paused(HOST, false).play(secs(1)).converges().unwrap();
    assert!(adopted_a_game(&world[HOST]));
}

#[test]
fn a_resimulation_that_is_hardly_faster_than_the_game_is_still_shown_within_a_second() {
    let mut world = settled(Link::GATE, Setup { delay: Some(0), ..ROLLBACK }, 15);
    world[GUEST].toy().frame_cost.hidden = ms(7);
    let mut frames_wrong = Vec::new();
    for _ in 0..2000 {
        let guest = &world.play(PERIOD)[GUEST];
        // The game was switched on before the match began.
        let current = guest.player().current_match().unwrap();
        let confirmed = current.session.confirmed();
        let on_screen: Frame = confirmed + (guest.memory().frames - current.rollback.state(confirmed).memory.frames);
        frames_wrong.push(current.rollback.state(on_screen).memory != *guest.memory());
    }
    let longest = frames_wrong.split(|is_wrong| !is_wrong).map(<[bool]>::len).max().unwrap();
    assert!((1..=61).contains(&longest), "{longest} frames");
    world.check().unwrap();
}
