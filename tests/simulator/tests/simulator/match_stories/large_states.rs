//! States and commands that are too large for one message, and so travel in chunks.
//!
//! The network checks on every stream that the transport's limits on size, rate and queueing are kept.

use contra_machine::{Command, CommandKind};
use contra_netplay::wire::{CHUNK_LEN, MAX_STATE_LEN};
use contra_player::{Notice, storage::Folder};
use contra_simulator::{GUEST, Game, HOST, Link, World, ms, secs};

use super::setup::{LOCKSTEP, MatchStory, ROLLBACK, Setup, adopted_a_game, gathering};

/// About 15 s on [`SLOW`], and not a whole number of chunks.
const STATE_LEN: usize = 3_000_000;
/// What the transport's send window allows at 80 ms.
const SLOW: Link = Link { stream_bytes_per_second: Some(200_000), ..Link::GATE };

/// Each computer has that many pads, and a game whose states have this length.
fn world_with(link: Link, pads: &[u8], setup: Setup, state_len: usize) -> World {
    gathering(link, pads, Setup { game: Game { state_len, ..setup.game }, ..setup }, 1)
}

/// A match that is under way on a slow link, with nothing counted as sent yet.
fn playing(pads: &[u8], setup: Setup) -> World {
    let mut world = world_with(Link::GATE, pads, setup, STATE_LEN);
    world.play(secs(15)).converges().unwrap();
    world.network.link = SLOW;
    world.network.stream_bytes.clear();
    world
}

trait LargeStateStory {
    /// How many whole states' worth of bytes `from` has sent `to`.
    fn states_sent(&self, from: usize, to: usize) -> usize;

    fn assert_healthy(&mut self);
}

impl LargeStateStory for World {
    fn states_sent(&self, from: usize, to: usize) -> usize {
        self.network.stream_bytes.get(&(from, to)).map_or(0, |bytes| bytes / STATE_LEN)
    }

    #[track_caller]
    fn assert_healthy(&mut self) {
        self.converges().unwrap();
        self.check().unwrap();
    }
}

#[test]
fn a_guest_joins_with_a_state_of_any_length_up_to_the_limit() {
    for (state_len, seconds) in [(CHUNK_LEN, 3), (CHUNK_LEN + 1, 3), (2 * CHUNK_LEN, 3), (MAX_STATE_LEN, 75)] {
        let mut world = world_with(Link::GATE, &[1, 1], ROLLBACK, state_len);
        world.play(secs(seconds)).assert_healthy();
        assert_eq!(world[GUEST].history.runs.len(), 1, "{state_len} bytes");
    }
}

#[test]
fn waiting_for_a_state_on_a_slow_link_is_not_blamed_on_anyone() {
    let mut world = world_with(SLOW, &[1, 1], ROLLBACK, STATE_LEN);
    assert_eq!(world.play(secs(12))[GUEST].history.runs.len(), 0);
    world.play(secs(8)).assert_healthy();
    assert_eq!(world.states_sent(HOST, GUEST), 1);
    assert_eq!(world[HOST].count(|notice| matches!(notice, Notice::Slowed(..) | Notice::InputDelay(1..))), 0);
}

#[test]
fn half_a_state_dies_with_its_link_and_the_next_link_brings_a_whole_one() {
    let mut world = world_with(SLOW, &[1, 1, 0], ROLLBACK, STATE_LEN);
    world.play(secs(8)).kill_link(HOST, GUEST).kill_link(HOST, 2);
    world.play(secs(25)).assert_healthy();
    assert_eq!([world[GUEST].history.runs.len(), world[2].history.runs.len()], [1, 1]);
}

#[test]
fn a_desync_is_repaired_with_one_state_and_the_host_gets_the_evidence() {
    let mut world = playing(&[1, 1], ROLLBACK);
    world.desync_guest().play(secs(20)).converges().unwrap();
    assert_eq!([world.states_sent(HOST, GUEST), world.states_sent(GUEST, HOST)], [1, 1]);
    let host = &world[HOST];
    assert_eq!(host.count(|notice| *notice == Notice::DesyncRepaired), 1);
    let mut report = host.disk.files_starting(Folder::Save, "desync-").into_iter();
    assert!(report.any(|(file, content)| file.path.ends_with("guest.state") && content.len() == STATE_LEN));
}

#[test]
fn a_large_command_and_the_next_reach_every_player_in_order_and_a_spectator_follows() {
    for setup in [ROLLBACK, LOCKSTEP] {
        let mut world = playing(&[1, 1, 1, 0], setup);
        let file = world.save_state(HOST);
        assert!(world.load_state(HOST, &file));
        world.reset(HOST).play(secs(5)).kill_link(HOST, GUEST).play(secs(55)).assert_healthy();
        for player in &world.computers[..3] {
            let commands = player.history.frames().filter_map(|frame| frame.input.command.as_deref());
            let kinds = Vec::from_iter(commands.map(|command| Command::<u8>::decode(command).unwrap().kind()));
            assert_eq!(kinds, [CommandKind::Load, CommandKind::Reset]);
        }
        assert_eq!(world[3].history.runs.len(), 2, "the spectator gets one new view");
    }
}

#[test]
fn a_voter_who_has_confirmed_more_sends_its_state_once_and_no_frame_is_lost() {
    let mut world = playing(&[1, 1, 1, 1], ROLLBACK);
    let [successor, second, third] = world.guests_by_number();
    world.cut_one_way(HOST, successor).cut_one_way(HOST, second);
    world.play(ms(150)).quit(HOST).play(secs(1));
    let [own, latest] = [successor, third].map(|who| world[who].session().confirmed());
    assert!(own < latest);
    world.play(secs(40)).assert_healthy();
    assert_eq!(world[successor].history.runs.last().unwrap().first, latest);
    assert_eq!(world.states_sent(third, successor), 1);
}

#[test]
fn votes_that_elect_no_one_carry_no_state_however_long_they_go_on() {
    let mut world = playing(&[1, 1, 1, 1], ROLLBACK);
    let [_, second, third] = world.guests_by_number();
    world.cut_one_way(HOST, third);
    world.play(ms(150)).split(&[second, third]).play(secs(60));
    let bytes = world.network.stream_bytes[&(third, second)];
    assert!((100..10_000).contains(&bytes), "{bytes} bytes of votes");
}

#[test]
fn a_spectator_whose_view_takes_longer_than_it_may_fall_behind_catches_up_with_that_one_view() {
    let mut world = playing(&[1, 1, 0], ROLLBACK);
    world.crash(2).come_back(2).play(secs(40)).assert_healthy();
    let behind = world[HOST].session().confirmed() - world[2].session().confirmed();
    assert!(behind < 60, "{behind} frames behind");
    assert_eq!(world.states_sent(HOST, 2), 1);
}

#[test]
fn a_spectator_who_stops_reading_its_view_holds_no_one() {
    let mut world = playing(&[1, 1, 0], ROLLBACK);
    world.crash(2).come_back(2).play(secs(3)).set_paused(2, true).forget_steps().play(secs(30));
    assert!(world[HOST].holds() <= 1 && world.states_sent(HOST, 2) == 0);
    // No frames were sent to it while it was paused, so it needs a second view after the first.
    world.set_paused(2, false).play(secs(25)).assert_healthy();
}

#[test]
fn the_host_adopts_the_state_of_a_guest_who_played_on_and_a_spectator_follows() {
    let mut world = playing(&[1, 1, 0], ROLLBACK);
    world[GUEST].take_seat_chance = 0.0;
    world.split(&[GUEST]).play(secs(3)).play_on(GUEST).play(secs(2)).heal().play(secs(55)).assert_healthy();
    assert!(adopted_a_game(&world[HOST]));
    assert_eq!(world[2].history.runs.len(), 2);
}
