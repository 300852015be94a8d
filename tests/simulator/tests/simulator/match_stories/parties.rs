//! The promises about three and four players, a host who goes, and spectators.

use std::time::Duration;

use contra_netplay::{
    Frame, Pad, Wiring,
    session::{Arrival, Step},
    wire::{Control, Standing, Vote},
};
use contra_player::{Notice, ui::Connection};
use contra_simulator::{GUEST, HOST, Link, PERIOD, World, history::Branch, ms, secs};

use super::setup::{LOCKSTEP, MatchStory, ROLLBACK, Setup, gathering, resimulated};

/// A match that has been under way for 10 s.
fn party(pads: &[u8], setup: Setup, seed: u64) -> World {
    let mut world = gathering(Link::GATE, pads, setup, seed);
    world.play(secs(10)).forget_steps();
    world
}

trait PartyStory {
    fn hosts(&self) -> Vec<usize>;

    fn latest_branch(&self, who: usize) -> Branch;

    /// Whether each of them plays nearly every frame of the next half second, once this time has passed.
    fn play_within(&mut self, time: Duration, computers: &[usize]) -> bool;
}

impl PartyStory for World {
    fn hosts(&self) -> Vec<usize> {
        self.everyone().filter(|&who| self.network.host_of(who) == Some(who)).collect()
    }

    fn latest_branch(&self, who: usize) -> Branch {
        self.branch_of(self[who].history.runs.last().unwrap())
    }

    fn play_within(&mut self, time: Duration, computers: &[usize]) -> bool {
        self.play(time).forget_steps().play(ms(500));
        let advances = |who: usize| self[who].steps.iter().filter(|step| matches!(step, Step::Advanced { .. })).count();
        computers.iter().all(|&who| advances(who) >= 25)
    }
}

#[test]
fn four_players_lose_no_press_and_hardly_hold_whichever_guests_cannot_reach_each_other() {
    for (pads, cuts) in [(&[1, 1, 1, 1][..], &[][..]), (&[1, 1, 1, 1], &[(1, 2), (2, 1), (3, 1)]), (&[2, 2], &[])] {
        let mut world = party(pads, ROLLBACK, 1);
        for &(from, to) in cuts {
            world.cut_one_way(from, to);
        }
        world.play(secs(30)).kept_every_press().unwrap();
        world.check().unwrap();
        assert!(world.everyone().all(|who| world[who].holds() <= 5), "{pads:?}, {cuts:?}");
    }
}

#[test]
fn a_silent_player_holds_everyone_until_the_host_plays_on_and_all_agree_on_its_last_input() {
    for seed in 0..30 {
        let mut world = party(&[1, 1, 1, 1], ROLLBACK, seed);
        world[3].hands.change_chance = 0.9;
        world.cut_one_way(3, seed as usize % 3);
        world.play(ms(200)).crash(3).heal();
        assert!(!world.play_within(secs(3), &[0]) && !world.play_within(ms(0), &[1]));
        assert!(world.play_on(HOST).play_within(ms(500), &[0, 1, 2]));
        world.come_back(3).play(secs(2)).converges().unwrap();
        world.check().unwrap();
    }
}

#[test]
fn the_rest_go_on_within_three_seconds_of_the_hosts_leave_or_of_ten_seconds_of_its_silence() {
    for seed in 0..40 {
        let setup = [ROLLBACK, LOCKSTEP][seed as usize % 2];
        let pads: &[u8] = if seed % 4 < 2 { &[1, 1, 1, 1] } else { &[1, 1, 1] };
        let mut world = party(pads, setup, seed);
        let old_branch = world.latest_branch(HOST);
        let rest = Vec::from_iter(1..pads.len());
        if seed % 8 < 4 {
            world.quit(HOST);
        } else {
            assert!(world.crash(HOST).play(ms(9900)).hosts().is_empty());
            world.play(ms(100));
        }
        assert!(world.play_within(ms(2500), &rest), "seed {seed}");
        let [successor] = world.hosts()[..] else { panic!("seed {seed} has hosts {:?}", world.hosts()) };
        let furthest_confirmed = world.runs_on(old_branch).map(|(_, run)| run.end()).max();
        assert_eq!(world[successor].history.runs.last().map(|run| run.first), furthest_confirmed, "seed {seed}");
        world.come_back(HOST).play(secs(5)).converges().unwrap();
        world.check().unwrap();
    }
}

#[test]
fn a_paused_guest_is_passed_over_as_successor_and_comes_back() {
    for seed in 0..10 {
        let mut world = party(&[1, 1, 1, 1], ROLLBACK, seed);
        let successor = (1..4).min_by_key(|&who| world.network.peer_of(who)).unwrap();
        let rest = Vec::from_iter((1..4).filter(|&who| who != successor));
        world.set_paused(successor, true).play(secs(3)).quit(HOST);
        assert!(world.play_within(ms(2500), &rest), "seed {seed}");
        world.set_paused(successor, false).play(secs(15)).converges().unwrap();
        world.check().unwrap();
    }
}

#[test]
fn a_minority_elects_no_host_and_one_who_plays_on_has_a_game_of_its_own_until_the_room_is_found() {
    let mut world = party(&[1, 1, 1, 1], ROLLBACK, 2);
    assert_eq!(world.split(&[2, 3]).play(secs(30)).hosts(), [HOST], "half is no majority");
    world.play_on(3).play(secs(2));
    assert!(world.latest_branch(3) != world.latest_branch(2) && world.play_within(ms(0), &[3]));
    world.heal().play(secs(3)).converges().unwrap();
    assert_eq!(world.latest_branch(3), world.latest_branch(HOST));
    world.check().unwrap();
}

#[test]
fn a_guest_who_played_on_keeps_its_game_and_holds_no_one_until_it_takes_the_seat_that_it_is_offered() {
    type Meanwhile = fn(&mut World) -> &mut World;
    let meanwhile: [(&str, Meanwhile); 4] = [
        ("the rest wait", |world| world.play(secs(2))),
        ("the host plays on", |world| world.play_on(HOST).play(secs(2))),
        ("its seat is given up", |world| world.play(secs(130))),
        ("the host leaves", |world| world.quit(HOST).play(secs(15))),
    ];
    for ((story, happen), seed) in meanwhile.iter().flat_map(|story| (0..6).map(move |seed| (story, seed))) {
        let mut world = party(&[1, 1, 1, 1], [ROLLBACK, LOCKSTEP][seed as usize % 2], seed);
        let is_offered_seat = |world: &mut World| {
            let now = world.network.instant();
            world[3].session().is_offered_seat(now)
        };
        world[3].take_seat_chance = 0.0;
        assert!(!is_offered_seat(happen(world.split(&[3]).play(secs(3)).play_on(3))), "{story}");
        assert!(world.heal().play_within(secs(5), &[1, 2, 3]) && is_offered_seat(&mut world), "{story}, seed {seed}");
        // As if it had asked for a seat just before the split.
        let request = Control::Present { state_generation: 0, standing: Standing::Unseated };
        world.network.inject(3, world.hosts()[0], Arrival::Control(request));
        assert!(world.play_within(secs(5), &[1, 2, 3]) && is_offered_seat(&mut world), "{story}, seed {seed}");
        let runs = &world[3].history.runs;
        let is_unbroken = runs.windows(2).all(|two| two[0].last_hash() == two[1].first_memory.hash());
        assert!(is_unbroken && world.latest_branch(3) != world.latest_branch(GUEST), "{story}, seed {seed}");

        world[3].take_seat_chance = 1.0;
        world.play(secs(4)).converges().unwrap();
        assert_eq!(world.latest_branch(3), world.latest_branch(GUEST), "{story}, seed {seed}");
        world.check().unwrap();
    }
}

#[test]
fn a_host_who_was_cut_off_comes_back_as_a_guest() {
    let mut world = party(&[1, 1, 1], ROLLBACK, 3);
    world.split(&[HOST]).play(secs(4)).play_on(HOST).play(secs(10));
    assert!(world.hosts().len() == 2 && world.latest_branch(HOST) != world.latest_branch(GUEST));
    world.heal().play(secs(3)).converges().unwrap();
    assert!(world.hosts().len() == 1 && world.hosts() != [HOST]);
    world.check().unwrap();
}

#[test]
fn a_host_who_plays_on_with_a_newcomer_whom_the_rest_never_heard_of_forks_the_match() {
    let mut world = party(&[1, 1, 1, 1], ROLLBACK, 8);
    world.quit(3).play(secs(3)).split(&[1, 2]).play(ms(100)).come_back(3).play(secs(3));
    assert_eq!(world[3].history.runs.len(), 2);
    world.play_on(HOST).play(secs(12));
    assert!(world.hosts().len() == 2 && world.latest_branch(HOST) != world.latest_branch(GUEST));
    world.check().unwrap();
}

#[test]
fn a_vote_from_before_a_guest_took_its_seat_again_does_not_count() {
    let mut world = party(&[1, 1, 1, 1], ROLLBACK, 9);
    let [successor, second, voter] = world.guests_by_number();
    let before = world[HOST].session().confirmed();
    world.set_paused(voter, true).play(secs(11)).play_on(HOST).play(secs(1)).set_paused(voter, false).play(secs(2));
    let after = world[HOST].session().confirmed();
    world.cut_one_way(HOST, successor).cut_one_way(HOST, second);
    world.play(secs(11));
    for (since, hosts) in [(before, 1), (after, 2)] {
        let vote = Vote { decisions: 0, since, wiring: Wiring::STRAIGHT, confirmed: Frame(0) };
        world.network.inject(voter, successor, Arrival::Control(Control::Vote(vote)));
        assert_eq!(world.play(ms(100)).hosts().len(), hosts);
    }
}

#[test]
fn a_spectator_never_rolls_back_and_catches_up_after_a_stall_a_cut_or_a_long_absence() {
    let mut world = party(&[1, 1, 0], ROLLBACK, 4);
    let behind = |world: &mut World| world[HOST].session().confirmed() - world[2].session().confirmed();
    assert_eq!(world.play(secs(20))[2].holds(), 0);
    for (time, new_states) in [(secs(3), 0), (secs(30), 1)] {
        let states = world[2].history.runs.len();
        world.set_paused(2, true).play(time).set_paused(2, false).play(secs(8));
        assert!((10..60).contains(&behind(&mut world)) && world[2].history.runs.len() == states + new_states);
    }
    world.split(&[2]).play(secs(5)).heal().play(secs(8));
    assert!((10..60).contains(&behind(&mut world)) && resimulated(&world[2]) == 0);
    world.converges().unwrap();
    world.check().unwrap();
}

#[test]
fn nothing_that_a_spectator_does_holds_the_players() {
    let mut world = party(&[1, 1, 0, 0], ROLLBACK, 5);
    let told_before = [HOST, GUEST].map(|who| world[who].notices.len());
    let standing = Standing::Forked;
    world[2].period = PERIOD * 3;
    for _ in 0..200 {
        world.play(ms(50));
        for message in
            [Control::Late { delay: 0 }, Control::Present { state_generation: 1, standing: standing.clone() }]
        {
            world.network.inject(3, HOST, Arrival::Control(message));
        }
    }
    world.crash(3).play(secs(5)).kept_every_press().unwrap();
    for who in [HOST, GUEST] {
        assert!(world[who].holds() <= 1);
        assert_eq!(world[who].notices[told_before[who]..], []);
    }
}

#[test]
fn a_spectator_follows_the_match_to_its_new_host() {
    let mut world = party(&[1, 1, 1, 0], ROLLBACK, 6);
    world.quit(HOST).play(secs(4)).converges().unwrap();
    world.check().unwrap();
}

#[test]
fn among_four_a_desync_is_repaired_and_all_follow_the_link_and_the_slowest_clock() {
    let mut world = party(&[1, 1, 1, 1], ROLLBACK, 7);
    world[3].period = PERIOD.mul_f64(1.01);
    world.desync_guest().play(secs(60)).converges().unwrap();
    let desyncs = Vec::from_iter(
        world.computers.iter().map(|computer| computer.count(|notice| *notice == Notice::DesyncRepaired)),
    );
    assert_eq!(desyncs, [1, 1, 0, 0]);
    assert!((0..3).all(|who| (30..60).contains(&world[who].holds())) && world[3].holds() <= 2);
    world.network.link.round_trip = ms(200);
    assert!(world.play(secs(6)).computers.iter().all(|computer| computer.session().gauges().delay == 4));
}

#[test]
fn all_sixteen_bits_of_a_pad_survive_datagrams_feeds_and_a_departed_seats_last_input() {
    let pads = [Pad::holding(0x8001), Pad::holding(0xFFFF), Pad::holding(0x7F00)];
    let mut world = party(&[1, 1, 1, 0], ROLLBACK, 10);
    let leaver_seat = world[2].room().seats.iter().find(|row| row.connection == Connection::Own).unwrap().seat;
    // Computer 1 hears nothing of these pads until the host's decision to unseat computer 2 brings them.
    world.play(ms(100)).split(&[1]);
    let first = world[HOST].session().confirmed();
    world[2].hands.script.extend(pads.map(|pad| pad.buttons));
    world.play(ms(200)).quit(2).play(ms(50)).heal().play(secs(3));
    for who in [HOST, 1, 3] {
        let run = &world[who].history.runs[0];
        let frames = &run.frames[(first - run.first) as usize..];
        let played = Vec::from_iter(frames.iter().map(|frame| frame.input.pads[leaver_seat]));
        assert!(played.windows(3).any(|three| three == pads), "computer {who}");
    }
    world.check().unwrap();
}

/// The two calm players hold the game to about 20 frames a second, and the third changes its pad more often than that.
#[test]
fn no_press_is_lost_when_a_fixed_lockstep_delay_is_far_too_short_for_the_link() {
    let blackouts = [None, Some((ms(700), secs(2)))];
    for (seed, bursts) in (0..6).zip(blackouts.into_iter().cycle()) {
        let link = Link { round_trip: ms(290), jitter: ms(30), loss: 0.08, bursts, ..Link::GATE };
        let mut world = gathering(link, &[1; 3], Setup { delay: Some(2), ..LOCKSTEP }, seed);
        for (who, computer) in world.computers.iter_mut().enumerate() {
            computer.hands.change_chance = if who == seed as usize % 3 { 0.5 } else { 0.02 };
        }
        world.play(secs(90)).network.link = Link::GATE;
        assert_eq!(world.play(secs(2)).kept_every_press(), Ok(()), "seed {seed}");
        world.check().unwrap();
    }
}

#[test]
fn guests_who_join_at_once_are_not_said_to_be_back() {
    for seed in 0..8 {
        let mut world = gathering(Link::GATE, &[1, 1, 1, 1], [ROLLBACK, LOCKSTEP][seed as usize % 2], seed);
        world.play(secs(5));
        let count = |is_wanted: fn(&Notice) -> bool| {
            world.computers.iter().map(|computer| computer.count(is_wanted)).sum::<usize>()
        };
        // Each guest is announced to the host and to the guests who were seated before it.
        assert_eq!(count(|notice| matches!(notice, Notice::PlayerJoined { .. })), 1 + 2 + 3, "seed {seed}");
        assert_eq!(count(|notice| matches!(notice, Notice::PlayerIsBack { .. })), 0, "seed {seed}");
    }
}
