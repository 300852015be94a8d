//! States and commands that are too large for one message, and so travel in chunks.
//!
//! `World` checks on every stream that the transport's limits on size, rate and queueing are kept.

use contra_netplay::{
    session::{Config, Event},
    wire::{CHUNK_LEN, MAX_STATE_LEN},
};

use crate::{
    machine::{LOCKSTEP, ROLLBACK},
    network::{Link, ms, secs},
    world::{GUEST, HOST, World},
};

/// About 15 s on [`SLOW`], and not a whole number of chunks.
const STATE_LEN: usize = 3_000_000;
/// What the transport's send window allows at 80 ms.
const SLOW: Link = Link { stream_bytes_per_second: Some(200_000), ..Link::GATE };

/// Each machine has that many pads, and a game whose states have this length.
fn world_with(link: Link, pads: &[usize], config: Config, state_len: usize) -> World {
    let mut world = World::new(link, vec![config; pads.len()], 1);
    for (machine, &pads) in world.machines.iter_mut().zip(pads) {
        machine.pads = pads;
        machine.game.state_len = state_len;
    }
    world
}

/// A match that is under way on a slow link, with nothing counted as sent yet.
fn playing(pads: &[usize], config: Config) -> World {
    let mut world = world_with(Link::GATE, pads, config, STATE_LEN);
    world.play(secs(15)).converges().unwrap();
    world.link = SLOW;
    world.stream_bytes.clear();
    world
}

impl World {
    /// How many whole states' worth of bytes `from` has sent `to`.
    fn states_sent(&self, from: usize, to: usize) -> usize {
        self.stream_bytes.get(&(from, to)).map_or(0, |bytes| bytes / STATE_LEN)
    }

    fn assert_healthy(&mut self) {
        self.converges().unwrap();
        self.check_history().unwrap();
    }
}

#[test]
fn a_guest_joins_with_a_state_of_any_length_up_to_the_limit() {
    for (state_len, seconds) in [(CHUNK_LEN, 3), (CHUNK_LEN + 1, 3), (2 * CHUNK_LEN, 3), (MAX_STATE_LEN, 75)] {
        let mut world = world_with(Link::GATE, &[1, 1], ROLLBACK, state_len);
        world.play(secs(seconds)).assert_healthy();
        assert_eq!(world.machines[GUEST].seatings, 1, "{state_len} bytes");
    }
}

#[test]
fn waiting_for_a_state_on_a_slow_link_is_not_blamed_on_anyone() {
    let mut world = world_with(SLOW, &[1, 1], ROLLBACK, STATE_LEN);
    assert_eq!(world.play(secs(12)).machines[GUEST].seatings, 0);
    world.play(secs(8)).assert_healthy();
    assert_eq!(world.states_sent(HOST, GUEST), 1);
    assert_eq!(world.machines[HOST].count(|event| matches!(event, Event::Slowed(_) | Event::Delay(1..))), 0);
}

#[test]
fn half_a_state_dies_with_its_link_and_the_next_link_brings_a_whole_one() {
    let mut world = world_with(SLOW, &[1, 1, 0], ROLLBACK, STATE_LEN);
    world.play(secs(8)).kill_link(HOST, GUEST).kill_link(HOST, 2);
    world.play(secs(25)).assert_healthy();
    assert_eq!([world.machines[GUEST].seatings, world.machines[2].seatings], [1, 1]);
}

#[test]
fn a_desync_is_repaired_with_one_state_and_the_host_gets_the_evidence() {
    let mut world = playing(&[1, 1], ROLLBACK);
    world.corrupt_guest().play(secs(20)).converges().unwrap();
    assert_eq!([world.states_sent(HOST, GUEST), world.states_sent(GUEST, HOST)], [1, 1]);
    let host = &world.machines[HOST];
    assert_eq!(host.count(|event| matches!(event, Event::Desync(_))), 1);
    assert_eq!(host.count(|event| matches!(event, Event::Evidence(state) if state.len() == STATE_LEN)), 1);
}

#[test]
fn a_large_command_and_the_next_reach_every_player_in_order_and_a_spectator_follows() {
    for config in [ROLLBACK, LOCKSTEP] {
        let mut world = playing(&[1, 1, 1, 0], config);
        let load = Vec::from_iter((0..STATE_LEN).map(|index| (index % 251) as u8));
        let session = world.machines[HOST].session();
        assert!(session.command(load.clone()) && session.command(vec![7]));
        world.play(secs(5)).kill_link(HOST, GUEST).play(secs(55)).assert_healthy();
        for player in &world.machines[..3] {
            let commands = Vec::from_iter(player.history.frames().filter_map(|frame| frame.input.command.as_deref()));
            assert!(commands == [&load[..], &[7]]);
        }
        assert_eq!(world.machines[3].history.runs.len(), 2, "the spectator gets one new view");
    }
}

#[test]
fn a_command_over_the_limit_is_refused_and_so_is_a_third_at_the_limit() {
    let mut world = World::new(Link::GATE, [ROLLBACK; 2], 1);
    let session = world.play(secs(3)).machines[HOST].session();
    let lens = [MAX_STATE_LEN + 1, MAX_STATE_LEN, MAX_STATE_LEN, MAX_STATE_LEN];
    assert_eq!(lens.map(|len| session.command(vec![0; len])), [false, true, true, false]);
}

#[test]
fn a_voter_who_has_confirmed_more_sends_its_state_once_and_no_frame_is_lost() {
    let mut world = playing(&[1, 1, 1, 1], ROLLBACK);
    let [successor, second, third] = world.guests_by_number();
    world.cuts.extend([(HOST, successor), (HOST, second)]);
    world.play(ms(150)).leave(HOST).play(secs(1));
    let [own, latest] = [successor, third].map(|who| world.machines[who].session().confirmed());
    assert!(own < latest);
    world.play(secs(40)).assert_healthy();
    assert_eq!(world.machines[successor].history.runs.last().unwrap().first, latest);
    assert_eq!(world.states_sent(third, successor), 1);
}

#[test]
fn votes_that_elect_no_one_carry_no_state_however_long_they_go_on() {
    let mut world = playing(&[1, 1, 1, 1], ROLLBACK);
    let [_, second, third] = world.guests_by_number();
    world.cuts.insert((HOST, third));
    world.play(ms(150)).split(&[second, third]).play(secs(60));
    let bytes = world.stream_bytes[&(third, second)];
    assert!((100..10_000).contains(&bytes), "{bytes} bytes of votes");
}

#[test]
fn a_spectator_whose_view_takes_longer_than_it_may_fall_behind_catches_up_with_that_one_view() {
    let mut world = playing(&[1, 1, 0], ROLLBACK);
    world.crash(2).restart(2).play(secs(40)).assert_healthy();
    let behind = world.machines[HOST].session().confirmed() - world.machines[2].session().confirmed();
    assert!(behind < 60, "{behind} frames behind");
    assert_eq!(world.states_sent(HOST, 2), 1);
}

#[test]
fn a_spectator_who_stops_reading_its_view_holds_no_one() {
    let mut world = playing(&[1, 1, 0], ROLLBACK);
    world.crash(2).restart(2).play(secs(3)).set_paused(2, true).forget_steps().play(secs(30));
    assert!(world.holds(HOST) <= 1 && world.states_sent(HOST, 2) == 0);
    world.set_paused(2, false).play(secs(20)).assert_healthy();
}

#[test]
fn the_host_adopts_the_state_of_a_guest_who_played_on_and_a_spectator_follows() {
    let mut world = playing(&[1, 1, 0], ROLLBACK);
    world.split(&[GUEST]).play(secs(3)).play_on(GUEST).play(secs(2)).heal().play(secs(55)).assert_healthy();
    assert!(world.machines[HOST].events.contains(&Event::Adopted));
    assert_eq!(world.machines[2].history.runs.len(), 2);
}
