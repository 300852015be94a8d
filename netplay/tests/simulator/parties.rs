//! The promises about three and four players, a host who goes, and spectators.

use std::time::Duration;

use contra_netplay::{
    Frame, Pad, Wiring,
    session::{Arrival, Config, Event, Step},
    wire::{Control, Standing, Vote},
};

use crate::{
    history::{Branch, Origin},
    machine::{LOCKSTEP, PERIOD, ROLLBACK},
    network::{Link, ms, secs},
    toy::{self, MIN_STATE_LEN},
    world::{GUEST, HOST, World},
};

/// A match that has been under way for 10 s. `pads` gives each machine's number of pads; one with none watches.
fn party(pads: &[usize], config: Config, seed: u64) -> World {
    let mut world = World::new(Link::GATE, vec![config; pads.len()], seed);
    for (machine, &pads) in world.machines.iter_mut().zip(pads) {
        machine.pads = pads;
    }
    world.play(secs(10)).forget_steps();
    world
}

impl World {
    pub(crate) fn forget_steps(&mut self) -> &mut Self {
        for machine in &mut self.machines {
            machine.steps.clear();
        }
        self
    }

    /// The three guests of a match of four, from the one who joined first.
    pub(crate) fn guests_by_number(&self) -> [usize; 3] {
        let mut guests = [1, 2, 3];
        guests.sort_by_key(|&who| self.rooms[who].place.0);
        guests
    }

    fn hosts(&self) -> Vec<usize> {
        self.everyone().filter(|&who| self.rooms[who].is_hosting).collect()
    }

    fn branch_of(&self, who: usize) -> Branch {
        self.machines[who].game.origin.branch
    }

    /// Whether each of them plays nearly every frame of the next half second, once this time has passed.
    fn play_within(&mut self, time: Duration, machines: &[usize]) -> bool {
        self.play(time).forget_steps().play(ms(500));
        machines.iter().all(|&who| self.machines[who].steps.len() - self.holds(who) >= 25)
    }
}

#[test]
fn four_players_lose_no_press_and_hardly_hold_whichever_guests_cannot_reach_each_other() {
    for (pads, cuts) in [(&[1, 1, 1, 1][..], &[][..]), (&[1, 1, 1, 1], &[(1, 2), (2, 1), (3, 1)]), (&[2, 2], &[])] {
        let mut world = party(pads, ROLLBACK, 1);
        world.cuts.extend(cuts);
        world.play(secs(30)).kept_every_press().unwrap();
        world.check_history().unwrap();
        assert!(world.everyone().all(|who| world.holds(who) <= 5), "{pads:?}, {cuts:?}");
    }
}

#[test]
fn a_silent_player_holds_everyone_until_the_host_plays_on_and_all_agree_on_its_last_input() {
    for seed in 0..30 {
        let mut world = party(&[1, 1, 1, 1], ROLLBACK, seed);
        world.machines[3].pad_change_chance = 0.9;
        world.cuts.insert((3, seed as usize % 3));
        world.play(ms(200)).crash(3).heal();
        assert!(!world.play_within(secs(3), &[0]) && !world.play_within(ms(0), &[1]));
        assert!(world.play_on(HOST).play_within(ms(500), &[0, 1, 2]));
        world.restart(3).play(secs(2)).converges().unwrap();
        world.check_history().unwrap();
    }
}

#[test]
fn the_rest_go_on_within_three_seconds_of_the_hosts_leave_or_of_ten_seconds_of_its_silence() {
    for seed in 0..40 {
        let config = [ROLLBACK, LOCKSTEP][seed as usize % 2];
        let pads: &[usize] = if seed % 4 < 2 { &[1, 1, 1, 1] } else { &[1, 1, 1] };
        let mut world = party(pads, config, seed);
        let old_branch = world.branch_of(HOST);
        let rest = Vec::from_iter(1..pads.len());
        if seed % 8 < 4 {
            world.leave(HOST);
        } else {
            assert!(world.crash(HOST).play(ms(9900)).hosts().is_empty());
            world.play(ms(100));
        }
        assert!(world.play_within(ms(2500), &rest), "seed {seed}");
        let [successor] = world.hosts()[..] else { panic!("seed {seed} has hosts {:?}", world.hosts()) };
        let furthest_confirmed = world.runs_on(old_branch).map(|(_, run)| run.end()).max();
        assert_eq!(
            world.machines[successor].history.runs.last().map(|run| run.first),
            furthest_confirmed,
            "seed {seed}"
        );
        world.restart(HOST).play(secs(5)).converges().unwrap();
        world.check_history().unwrap();
    }
}

#[test]
fn a_paused_guest_is_passed_over_as_successor_and_comes_back() {
    for seed in 0..10 {
        let mut world = party(&[1, 1, 1, 1], ROLLBACK, seed);
        let successor = (1..4).min_by_key(|&who| world.rooms[who].place.0).unwrap();
        let rest = Vec::from_iter((1..4).filter(|&who| who != successor));
        world.set_paused(successor, true).play(secs(3)).leave(HOST);
        assert!(world.play_within(ms(2500), &rest), "seed {seed}");
        world.set_paused(successor, false).play(secs(15)).converges().unwrap();
        world.check_history().unwrap();
    }
}

#[test]
fn a_minority_elects_no_host_and_one_who_plays_on_has_a_game_of_its_own_until_the_room_is_found() {
    let mut world = party(&[1, 1, 1, 1], ROLLBACK, 2);
    assert_eq!(world.split(&[2, 3]).play(secs(30)).hosts(), [HOST], "half is no majority");
    world.play_on(3).play(secs(2));
    assert!(world.branch_of(3) != world.branch_of(2) && world.play_within(ms(0), &[3]));
    world.heal().play(secs(3)).converges().unwrap();
    assert_eq!(world.branch_of(3), world.branch_of(HOST));
    world.check_history().unwrap();
}

#[test]
fn a_guest_who_played_on_keeps_its_game_and_holds_no_one_until_it_takes_the_seat_that_it_is_offered() {
    type Meanwhile = fn(&mut World) -> &mut World;
    let meanwhile: [(&str, Meanwhile); 4] = [
        ("the rest wait", |world| world.play(secs(2))),
        ("the host plays on", |world| world.play_on(HOST).play(secs(2))),
        ("its seat is given up", |world| world.play(secs(130))),
        ("the host leaves", |world| world.leave(HOST).play(secs(15))),
    ];
    for ((story, happen), seed) in meanwhile.iter().flat_map(|story| (0..6).map(move |seed| (story, seed))) {
        let mut world = party(&[1, 1, 1, 1], [ROLLBACK, LOCKSTEP][seed as usize % 2], seed);
        let is_offered_seat = |world: &mut World| {
            let now = world.instant();
            world.machines[3].session().is_offered_seat(now)
        };
        world.machines[3].take_seat_chance = 0.0;
        assert!(!is_offered_seat(happen(world.split(&[3]).play(secs(3)).play_on(3))), "{story}");
        assert!(world.heal().play_within(secs(5), &[1, 2, 3]) && is_offered_seat(&mut world), "{story}, seed {seed}");
        // As if it had asked for a seat just before the split.
        let request = Control::Present { state_generation: 0, standing: Standing::Unseated };
        world.inject((3, world.hosts()[0]), Arrival::Control(request));
        assert!(world.play_within(secs(5), &[1, 2, 3]) && is_offered_seat(&mut world), "{story}, seed {seed}");
        let runs = &world.machines[3].history.runs;
        let is_unbroken = runs.windows(2).all(|two| two[0].last_state() == two[1].first_state);
        assert!(is_unbroken && world.branch_of(3) != world.branch_of(GUEST), "{story}, seed {seed}");

        world.machines[3].take_seat_chance = 1.0;
        world.play(secs(4)).converges().unwrap();
        assert_eq!(world.branch_of(3), world.branch_of(GUEST), "{story}, seed {seed}");
        world.check_history().unwrap();
    }
}

#[test]
fn a_host_who_was_cut_off_comes_back_as_a_guest() {
    let mut world = party(&[1, 1, 1], ROLLBACK, 3);
    world.split(&[HOST]).play(secs(4)).play_on(HOST).play(secs(10));
    assert!(world.hosts().len() == 2 && world.branch_of(HOST) != world.branch_of(GUEST));
    world.heal().play(secs(3)).converges().unwrap();
    assert!(world.hosts().len() == 1 && !world.rooms[HOST].is_hosting);
    world.check_history().unwrap();
}

#[test]
fn a_host_who_plays_on_with_a_newcomer_whom_the_rest_never_heard_of_forks_the_match() {
    let mut world = party(&[1, 1, 1, 1], ROLLBACK, 8);
    world.leave(3).play(secs(3)).split(&[1, 2]).play(ms(100)).restart(3).play(secs(3));
    assert_eq!(world.machines[3].seatings, 2);
    world.play_on(HOST).play(secs(12));
    assert!(world.hosts().len() == 2 && world.branch_of(HOST) != world.branch_of(GUEST));
    world.check_history().unwrap();
}

#[test]
fn a_vote_from_before_a_guest_took_its_seat_again_does_not_count() {
    let mut world = party(&[1, 1, 1, 1], ROLLBACK, 9);
    let [successor, second, voter] = world.guests_by_number();
    let before = world.machines[HOST].session().confirmed();
    world.set_paused(voter, true).play(secs(11)).play_on(HOST).play(secs(1)).set_paused(voter, false).play(secs(2));
    let after = world.machines[HOST].session().confirmed();
    world.cuts.extend([(HOST, successor), (HOST, second)]);
    world.play(secs(11));
    for (since, hosts) in [(before, 1), (after, 2)] {
        let vote = Vote { decisions: 0, since, wiring: Wiring::STRAIGHT, confirmed: Frame(0) };
        world.inject((voter, successor), Arrival::Control(Control::Vote(vote)));
        assert_eq!(world.play(ms(100)).hosts().len(), hosts);
    }
}

#[test]
fn a_spectator_never_rolls_back_and_catches_up_after_a_stall_a_cut_or_a_long_absence() {
    let mut world = party(&[1, 1, 0], ROLLBACK, 4);
    let behind =
        |world: &mut World| world.machines[HOST].session().confirmed() - world.machines[2].session().confirmed();
    assert_eq!(world.play(secs(20)).holds(2), 0);
    for (time, new_states) in [(secs(3), 0), (secs(30), 1)] {
        let states = world.machines[2].history.runs.len();
        world.set_paused(2, true).play(time).set_paused(2, false).play(secs(8));
        assert!((10..60).contains(&behind(&mut world)) && world.machines[2].history.runs.len() == states + new_states);
    }
    world.split(&[2]).play(secs(5)).heal().play(secs(8));
    assert!((10..60).contains(&behind(&mut world)) && world.resimulated(2) == 0);
    world.converges().unwrap();
    world.check_history().unwrap();
}

#[test]
fn nothing_that_a_spectator_does_holds_the_players() {
    let mut world = party(&[1, 1, 0, 0], ROLLBACK, 5);
    world.machines[2].period = PERIOD * 3;
    for _ in 0..200 {
        world.play(ms(50)).inject((3, HOST), Arrival::Control(Control::Late { delay: 0 }));
        world.inject(
            (3, HOST),
            Arrival::Control(Control::Present {
                state_generation: 1,
                standing: Standing::PlayedOn(toy::pack(1, Origin::default(), MIN_STATE_LEN)),
            }),
        );
    }
    world.crash(3).play(secs(5)).kept_every_press().unwrap();
    for machine in &world.machines[..2] {
        assert!(machine.steps.iter().filter(|step| matches!(step, Step::Held(_))).count() <= 1);
        assert_eq!(machine.count(|event| !matches!(event, Event::Seated | Event::Agreed { .. })), 0);
    }
}

#[test]
fn a_spectator_follows_the_match_to_its_new_host() {
    let mut world = party(&[1, 1, 1, 0], ROLLBACK, 6);
    world.leave(HOST).play(secs(4)).converges().unwrap();
    world.check_history().unwrap();
}

#[test]
fn among_four_a_desync_is_repaired_and_all_follow_the_link_and_the_slowest_clock() {
    let mut world = party(&[1, 1, 1, 1], ROLLBACK, 7);
    world.machines[3].period = PERIOD.mul_f64(1.01);
    world.corrupt_guest().play(secs(60)).converges().unwrap();
    let desyncs =
        Vec::from_iter(world.machines.iter().map(|machine| machine.count(|event| matches!(event, Event::Desync(_)))));
    assert_eq!(desyncs, [1, 1, 0, 0]);
    assert!((0..3).all(|who| (30..60).contains(&world.holds(who))) && world.holds(3) <= 2);
    world.link.round_trip = ms(200);
    assert!(world.play(secs(6)).machines.iter_mut().all(|machine| machine.session().gauges().delay == 4));
}

#[test]
fn all_sixteen_bits_of_a_pad_survive_datagrams_feeds_and_a_departed_seats_last_input() {
    let pads = [Pad(0x8001), Pad(0xFFFF), Pad(0x7F00)];
    let mut world = party(&[1, 1, 1, 0], ROLLBACK, 10);
    let leaver_seat = world.rooms[2].place.1.first().unwrap().index();
    // Machine 1 hears nothing of these pads until the host's decision to unseat machine 2 brings them.
    world.play(ms(100)).split(&[1]);
    let first = world.machines[HOST].session().confirmed();
    world.machines[2].script.extend(pads);
    world.play(ms(200)).leave(2).play(ms(50)).heal().play(secs(3));
    for who in [HOST, 1, 3] {
        let run = &world.machines[who].history.runs[0];
        let frames = &run.frames[(first - run.first) as usize..];
        let played = Vec::from_iter(frames.iter().map(|frame| frame.input.pads[leaver_seat]));
        assert!(played.windows(3).any(|three| three == pads), "machine {who}");
    }
    world.check_history().unwrap();
}

/// The two calm players hold the game to about 20 frames a second, and the third changes its pad more often than that.
#[test]
fn no_press_is_lost_when_a_fixed_lockstep_delay_is_far_too_short_for_the_link() {
    let blackouts = [None, Some((ms(700), secs(2)))];
    for (seed, bursts) in (0..6).zip(blackouts.into_iter().cycle()) {
        let link = Link { round_trip: ms(290), jitter: ms(30), loss: 0.08, bursts, ..Link::GATE };
        let mut world = World::new(link, [Config { delay: Some(2), ..LOCKSTEP }; 3], seed);
        for (who, machine) in world.machines.iter_mut().enumerate() {
            machine.pad_change_chance = if who == seed as usize % 3 { 0.5 } else { 0.02 };
        }
        world.play(secs(90)).link = Link::GATE;
        assert_eq!(world.play(secs(2)).kept_every_press(), Ok(()), "seed {seed}");
        world.check_history().unwrap();
    }
}
