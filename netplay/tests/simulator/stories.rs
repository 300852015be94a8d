//! What a match of two players promises, one promise to a test.

use std::time::Duration;

use contra_netplay::{
    FrameCost,
    session::{Arrival, Config, Culprit, Event, HoldReason, Step},
    wire::CloseReason,
};

use crate::{
    machine::{LOCKSTEP, PERIOD, ROLLBACK},
    network::{Link, ms, secs},
    world::{GUEST, HOST, World},
};

/// A match of two that has been under way for 6 s.
fn settled(link: Link, config: Config, seed: u64) -> World {
    let mut world = World::new(link, [config; 2], seed);
    world.play(secs(6)).forget_steps();
    world
}

impl World {
    fn delays(&mut self) -> [u8; 2] {
        [HOST, GUEST].map(|who| self.machines[who].session().gauges().delay)
    }

    pub(crate) fn holds(&self, who: usize) -> usize {
        self.machines[who].steps.iter().filter(|step| matches!(step, Step::Held(_))).count()
    }

    pub(crate) fn resimulated(&self, who: usize) -> u32 {
        self.machines[who]
            .steps
            .iter()
            .map(|step| if let Step::Advanced { resimulated } = step { (*resimulated).into() } else { 0 })
            .sum()
    }

    fn both_saw(&self, event: &Event) -> bool {
        self.machines.iter().all(|machine| machine.events.contains(event))
    }

    pub(crate) fn set_pad_change_chance(&mut self, pad_change_chance: f64) -> &mut Self {
        for machine in &mut self.machines {
            machine.pad_change_chance = pad_change_chance;
        }
        self
    }

    pub(crate) fn corrupt_guest(&mut self) -> &mut Self {
        let confirmed = self.machines[GUEST].session().confirmed();
        self.machines[GUEST].game.corrupt(confirmed);
        self
    }
}

#[test]
fn a_five_second_cut_loses_no_input_and_is_proved_by_a_hash() {
    let mut world = settled(Link::GATE, ROLLBACK, 7);
    world.cut(secs(5)).play(secs(5)).kept_every_press().unwrap();
    world.check_history().unwrap();
    for machine in &world.machines {
        assert_eq!(machine.count(|event| matches!(event, Event::Seated)), 1);
        assert_eq!(machine.count(|event| matches!(event, Event::Agreed { barrier: true, .. })), 1);
    }
}

#[test]
fn a_bad_link_is_named_by_its_other_end_and_only_while_it_is_up() {
    let mut world = settled(Link { round_trip: ms(300), ..Link::GATE }, ROLLBACK, 1);
    for who in [HOST, GUEST] {
        let session = world.machines[who].session();
        assert_eq!(Vec::from_iter(session.bad_link()), Vec::from_iter(session.players()));
    }
    world.set_cut(true, true).play(ms(2300));
    assert_eq!([HOST, GUEST].map(|who| world.machines[who].session().bad_link()), [None; 2]);
}

#[test]
fn a_few_pings_after_a_cut_do_not_make_a_link_bad_but_many_lost_ones_do() {
    for (missed, is_bad) in [(4, false), (25, true)] {
        let mut world = settled(Link::GATE, ROLLBACK, 1);
        world.cut(secs(6));
        while world.machines[HOST].session().gauges().ping.is_zero() {
            world.play(PERIOD);
        }
        world.inject((GUEST, HOST), Arrival::Pong { round_trip: ms(80), missed });
        let session = world.play(ms(600)).machines[HOST].session();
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
        let mut world = settled(Link::GATE, Config { frame_cost, ..ROLLBACK }, 1);
        assert_eq!(world.delays(), [delay; 2], "{frame_cost:?}");
    }
}

#[test]
fn a_fixed_delay_never_moves() {
    let bad = Link { round_trip: ms(250), bursts: Some((ms(900), secs(2))), ..Link::GATE };
    let mut world = World::new(bad, [ROLLBACK, Config { delay: Some(1), ..ROLLBACK }], 1);
    assert!(matches!(world.play(secs(30)).delays(), [6..=12, 1]));
    assert_eq!(settled(bad, Config { delay: Some(0), ..LOCKSTEP }, 1).play(secs(30)).delays(), [2, 2]);
}

#[test]
fn clocks_one_percent_apart_share_the_rolling_back() {
    for seed in 0..20 {
        let mut world = settled(Link::GATE, ROLLBACK, seed);
        world.machines[GUEST].period = PERIOD.mul_f64(1.01);
        world.play(secs(120));
        let host = world.resimulated(HOST);
        let guest = world.resimulated(GUEST);
        assert!(host.max(guest) * 2 <= host.min(guest) * 3, "{host} against {guest}");
        assert!((65..=80).contains(&world.holds(HOST)) && world.holds(GUEST) == 0);
        assert!(world.machines[HOST].session().sound_trim().abs() <= 0.01);
    }
}

#[test]
fn a_frontend_paced_by_its_sound_keeps_level_without_a_hold() {
    let mut world = settled(Link::GATE, ROLLBACK, 3);
    for _ in 0..1200 {
        for (machine, error) in world.play(ms(100)).machines.iter_mut().zip([0.0, 0.008]) {
            machine.period = PERIOD.mul_f32(1.0 + error + machine.session().sound_trim());
        }
    }
    assert_eq!([world.holds(HOST), world.holds(GUEST)], [0, 0]);
}

#[test]
fn blackouts_of_300_ms_cause_no_hold_even_with_slow_resimulation() {
    let mut world = settled(Link { bursts: Some((ms(300), secs(5))), ..Link::GATE }, ROLLBACK, 2);
    for machine in &mut world.machines {
        machine.game.resimulation_speed = Some(8);
    }
    world.play(secs(60)).check_history().unwrap();
    let held_for = |reason| {
        world.machines.iter().flat_map(|machine| &machine.steps).filter(|step| **step == Step::Held(reason)).count()
    };
    assert_eq!((held_for(HoldReason::Input), held_for(HoldReason::Resimulation)), (0, 0));
    assert!(held_for(HoldReason::ClockSync) <= 1, "levelling the two clocks takes one hold at most");
    assert_eq!(world.delays(), [0, 0]);
}

#[test]
fn lockstep_never_resimulates() {
    let mut world = settled(Link { loss: 0.1, bursts: Some((ms(300), secs(3))), ..Link::GATE }, LOCKSTEP, 4);
    world.play(secs(20)).cut(secs(4)).play(secs(5)).kept_every_press().unwrap();
    assert_eq!([world.resimulated(HOST), world.resimulated(GUEST)], [0, 0]);
}

#[test]
fn the_delay_goes_up_at_once_and_down_only_at_a_boundary() {
    let mut world = settled(Link::GATE, LOCKSTEP, 5);
    world.link.bursts = Some((ms(120), secs(1)));
    let [raised, _] = world.play(secs(6)).delays();
    assert!(raised > 5);
    world.link.bursts = None;
    let [raised, _] = world.play(secs(70)).delays();
    assert!(raised > 5 && world.delays() == [raised; 2]);

    // Two seconds of rest start a trial, and play within the next half second cancels it.
    world
        .set_pad_change_chance(0.0)
        .play(ms(2000) + PERIOD * u32::from(raised) + ms(350))
        .set_pad_change_chance(0.5)
        .play(secs(3));
    assert!(world.both_saw(&Event::DecreaseCancelled) && world.delays() == [raised; 2]);
    assert_eq!(world.set_pad_change_chance(0.0).play(secs(4)).delays(), [5, 5]);
    world.set_pad_change_chance(0.3).play(secs(5)).kept_every_press().unwrap();
    world.check_history().unwrap();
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
    world.corrupt_guest().play(secs(1));
    for machine in &world.machines {
        let Some(Event::Desync(desync)) = machine.events.iter().find(|event| matches!(event, Event::Desync(_))) else {
            panic!("no desync")
        };
        assert_eq!((&desync.host_state[..8], desync.inputs.len()), (&desync.host_hash.to_le_bytes()[..], 50));
        assert_ne!(desync.host_hash, desync.guest_hash);
    }
    world.converges().unwrap();
    let ended = Event::Ended { reason: CloseReason::Desyncs, detail: String::new() };
    world.play(secs(60)).corrupt_guest().play(secs(5)).corrupt_guest().play(secs(5)).kept_every_press().unwrap();
    assert!(!world.machines[HOST].events.contains(&ended));
    assert!(world.corrupt_guest().play(secs(2)).machines[HOST].events.contains(&ended));
}

#[test]
fn a_paused_guest_keeps_the_seat_for_an_hour_and_the_host_may_play_on_after_ten_seconds() {
    let mut world = settled(Link::GATE, ROLLBACK, 9);
    let may_play_on = |world: &mut World| {
        let now = world.instant();
        world.machines[HOST].session().may_play_on(now)
    };
    assert!(!may_play_on(world.set_paused(GUEST, true).play(secs(9))));
    assert!(may_play_on(world.play(secs(2))));
    world.play(secs(3600));
    assert!(matches!(world.machines[HOST].steps.last(), Some(Step::Held(HoldReason::Paused(_)))));
    world.set_paused(GUEST, false).play(secs(1)).converges().unwrap();
    world.check_history().unwrap();
}

#[test]
fn a_seat_is_kept_for_two_minutes() {
    let timed_out = Event::Ended { reason: CloseReason::TimedOut, detail: String::new() };
    let mut world = settled(Link::GATE, ROLLBACK, 10);
    world.cut(secs(119)).play(secs(1)).converges().unwrap();
    world.check_history().unwrap();
    assert!(world.cut(secs(121)).both_saw(&timed_out));
}

#[test]
fn the_game_goes_on_from_whoever_played_on() {
    for (who, adopts_states) in [(HOST, true), (GUEST, true), (GUEST, false)] {
        let mut world = settled(Link::GATE, Config { adopts_states, ..ROLLBACK }, 11);
        world.set_cut(true, true).play(secs(3)).play_on(who).machines[who].steps.clear();
        assert_eq!(world.play(secs(5)).holds(who), 0);
        world.set_cut(false, false).play(secs(2)).converges().unwrap();
        world.check_history().unwrap();
        assert_eq!(world.machines[HOST].events.contains(&Event::Adopted), who == GUEST && adopts_states);
    }
}

#[test]
fn frequent_holds_are_blamed_on_the_right_cause() {
    let mut world = settled(Link::GATE, ROLLBACK, 12);
    world.machines[GUEST].period = Duration::from_millis(20);
    world.play(secs(12));
    assert!(world.machines[HOST].events.contains(&Event::Slowed(Culprit::TheirMachine)));
    assert!(world.machines[GUEST].events.contains(&Event::Slowed(Culprit::OurMachine)));

    let mut world = settled(Link { bursts: Some((ms(900), secs(2))), ..Link::GATE }, ROLLBACK, 12);
    assert!(world.play(secs(12)).both_saw(&Event::Slowed(Culprit::Link)));
}

#[test]
fn in_lockstep_a_slow_machine_is_not_taken_for_a_bad_link() {
    for (round_trip, period, players) in [(2, 25, 2), (80, 20, 2), (80, 25, 2), (80, 50, 2), (200, 25, 2), (80, 25, 3)]
    {
        for slow in [HOST, GUEST] {
            let link = Link { round_trip: ms(round_trip), ..Link::GATE };
            let mut world = World::new(link, vec![LOCKSTEP; players], 12);
            let before = world.play(secs(8)).delays();
            world.machines[slow].period = ms(period);
            let after = world.play(secs(20)).delays();
            let blames = |culprit| world.machines[1 - slow].events.contains(&Event::Slowed(culprit));
            // The first holds may come before the skew shows, and cost a frame.
            assert!(
                blames(Culprit::TheirMachine) && !blames(Culprit::Link) && after[HOST] <= before[HOST] + 1,
                "{round_trip} ms, {period} ms a frame, {players} players, machine {slow}: {before:?} to {after:?}"
            );
        }
    }
}

#[test]
fn a_frontend_with_no_speed_limit_sends_no_flood() {
    let mut world = settled(Link::GATE, ROLLBACK, 12);
    let now = world.instant();
    let machine = &mut world.machines[GUEST];
    let session = machine.session.as_mut().unwrap();
    let mut sent = 0;
    for now in (0..10_000).map(|run| now + Duration::from_micros(100) * run) {
        session.begin_frame(now, Default::default());
        session.run_frame(now, &mut machine.game);
        sent += std::iter::from_fn(|| session.poll_transmit()).count();
    }
    assert!((60..400).contains(&sent), "{sent} in a second");
}

#[test]
fn a_repair_that_meets_a_cut_at_any_moment_ends_in_agreement() {
    for (seed, after) in (0..).zip((0..1000).step_by(10)) {
        let mut world = settled(Link::GATE, ROLLBACK, seed);
        world.corrupt_guest().play(ms(after)).set_cut(true, true).play(secs(3)).play_on(GUEST).play(ms(500));
        world.set_cut(false, false).play(secs(3)).converges().unwrap();
    }
}

#[test]
fn a_guest_who_plays_on_is_never_timed_out() {
    let mut world = settled(Link::GATE, ROLLBACK, 13);
    world.set_cut(true, true).play(secs(3)).play_on(GUEST).play(secs(200));
    assert_eq!(world.machines[GUEST].count(|event| matches!(event, Event::Ended { .. })), 0);
}

#[test]
fn a_host_that_slept_adopts_the_guests_game_even_if_packets_come_before_its_first_frame() {
    let mut world = settled(Link::GATE, ROLLBACK, 14);
    world.set_paused(HOST, true).set_cut(true, true).play(secs(3)).play_on(GUEST).play(secs(1)).heal().play(secs(1));
    world.set_paused(HOST, false).play(secs(1)).converges().unwrap();
    assert!(world.machines[HOST].events.contains(&Event::Adopted));
}

#[test]
fn a_resimulation_that_is_no_faster_than_the_game_is_still_shown_within_a_second() {
    let mut world = settled(Link::GATE, ROLLBACK, 15);
    world.machines[GUEST].game.resimulation_speed = Some(1);
    for _ in 0..2000 {
        let game = &world.play(PERIOD).machines[GUEST].game;
        assert!(game.frame - game.last_exact_at <= 61);
    }
    world.check_history().unwrap();
}
