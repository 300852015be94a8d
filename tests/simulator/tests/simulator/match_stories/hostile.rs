//! A seated peer that sends well-formed nonsense.

use contra_machine::{Command, Machine};
use contra_netplay::{
    Frame, Pad, Peer, PlayerKey, Seats, Wiring,
    room::{NetEvent, Role},
    session::{Arrival, Session},
    wire::{
        self, CHUNK_LEN, Change, CloseReason, Control, Datagram, Decision, Feed, MAX_STATE_LEN, MatchId, Occupant,
        Packet, Roster, SaveRecord, Span, Spectators, Standing, Sync, Visitors, Vote, Welcome,
    },
};
use contra_player::{Notice, notice::Ending};
use contra_simulator::{GUEST, HOST, Link, World, ms, secs};
use rand::{RngExt, rngs::StdRng};

use super::setup::{LOCKSTEP, ROLLBACK, gathering};

/// What the victim reports when its peer sends it this message 20 times. The message is made from the confirmed frame.
fn violation_for(victim: usize, message: impl Fn(Frame) -> Control) -> Option<String> {
    violation_for_all(victim, |confirmed| vec![message(confirmed); 20])
}

fn violation_for_all(victim: usize, messages: impl Fn(Frame) -> Vec<Control>) -> Option<String> {
    let mut world = gathering(Link::GATE, &[1, 1], ROLLBACK, 1);
    let confirmed = world.play(secs(3))[victim].session().confirmed();
    for message in messages(confirmed) {
        world.network.inject(1 - victim, victim, Arrival::Control(message));
    }
    violation_told_to(world.play(ms(20)), victim)
}

fn violation_told_to(world: &World, victim: usize) -> Option<String> {
    world[victim].notices.iter().find_map(|notice| match notice {
        Notice::Ended { ending: Ending::Ours(CloseReason::Violation, detail), .. } => Some(detail.clone()),
        _ => None,
    })
}

#[test]
fn a_message_that_no_honest_peer_sends_ends_the_match() {
    let decision = |frame, command: &[u8]| {
        Control::Decision(Decision { number: 2, frame, change: Change::Command(command.into()) })
    };
    let reset = Command::<u8>::Reset.encode();
    let cases = [
        (violation_for(HOST, |now| decision(now + 9, &reset)), "a message that only a host may send"),
        (
            violation_for(HOST, |now| Control::Hash { state_generation: 1, frame: now + 5000, hash: 0 }),
            "hashes of the far future",
        ),
        (violation_for(HOST, |_| Control::Slow(Peer(0))), "a message that only a host may send"),
        (violation_for(GUEST, |_| Control::Late { delay: 0 }), "a message that only a guest may send"),
        (violation_for(GUEST, |now| decision(Frame(now.0 - 1), &reset)), "a change to a confirmed frame"),
        (violation_for(GUEST, |now| decision(now + 5000, &reset)), "changes for the far future"),
        (violation_for(GUEST, |now| decision(now + 9, b"")), "a bad command: a malformed message"),
    ];
    for (violation_for, expected) in cases {
        assert_eq!(violation_for.as_deref(), Some(expected));
    }
}

/// A roster that claims the latest rules: the room is locked, spectators may listen, and every player is removed.
fn send_forged_last_roster(world: &mut World, sender: usize, victim: usize) {
    let strangers = (0..10_000_u32).map(|number| PlayerKey(std::array::from_fn(|at| number.to_le_bytes()[at % 4])));
    let removed = strangers.chain(world.computers.iter().map(|computer| computer.key())).collect();
    let roster = Roster {
        seats: u8::MAX,
        spectators: Spectators { may_listen: true, ..Spectators::AT_FIRST },
        is_locked: true,
        visitors: Visitors { removed, ..Visitors::default() },
        rule_changes: u32::MAX,
        ..Roster::default()
    };
    world.network.report(victim, NetEvent::Lobby(world.network.peer_of(sender), wire::Lobby::LastRoster(roster)));
    world.play(ms(20));
}

#[test]
fn a_last_roster_with_no_election_changes_nothing_and_one_from_a_host_ends_the_match() {
    let mut world = gathering(Link::GATE, &[1, 1], ROLLBACK, 1);
    send_forged_last_roster(world.play(secs(3)), GUEST, HOST);
    let room = world[HOST].scene().room.unwrap();
    assert!(!room.is_locked && room.spectators == Spectators::AT_FIRST);
    world.converges().unwrap();

    send_forged_last_roster(&mut world, HOST, GUEST);
    assert_eq!(violation_told_to(&world, GUEST).as_deref(), Some("a room message that is not its to send"));
}

#[test]
fn a_forged_last_roster_after_an_election_opens_nothing_and_removes_no_player() {
    let mut world = gathering(Link::GATE, &[1, 1, 1], ROLLBACK, 1);
    let elected = |world: &World| [1, 2].into_iter().find(|&who| world[who].role_in_match() == Some(Role::Host));
    world.play(secs(3)).quit(HOST).play_until(|world| elected(world).is_some());
    let host = elected(&world).unwrap();
    send_forged_last_roster(&mut world, 3 - host, host);
    let room = world.play(secs(1))[host].scene().room.unwrap();
    assert!(room.is_locked && room.spectators == Spectators::AT_FIRST);
    assert!(world.network.are_linked(1, 2));
    world.converges().unwrap();
}

fn full_chunks(count: usize) -> Vec<Control> {
    vec![Control::Chunk(vec![1; CHUNK_LEN]); count]
}

fn end_of_chunks(payload_len: usize, message: &Control) -> Control {
    Control::EndOfChunks { payload_len: payload_len as u64, message: wire::encode(message) }
}

#[test]
fn chunks_that_no_honest_peer_sends_end_the_match() {
    let evidence = Control::Evidence(Vec::new());
    let after_a_chunk = |last: Control| [full_chunks(1), vec![last]].concat();
    let misfit = "chunks that do not fit their message";
    let cases = [
        (full_chunks(MAX_STATE_LEN / CHUNK_LEN + 1), "an oversized state"),
        (vec![Control::Chunk(Vec::new())], "a chunk of the wrong length"),
        (vec![Control::Chunk(vec![1; CHUNK_LEN + 1])], "a chunk of the wrong length"),
        (vec![Control::Chunk(vec![1]); 2], "a chunk of the wrong length"),
        (vec![Control::ChunkReceived], "an acknowledgement of a chunk that was never sent"),
        (after_a_chunk(Control::EndOfChunks { payload_len: 1, message: vec![0xFF] }), "a malformed message"),
        (after_a_chunk(end_of_chunks(CHUNK_LEN + 1, &evidence)), misfit),
        (after_a_chunk(end_of_chunks(CHUNK_LEN, &Control::Rollcall)), misfit),
        (after_a_chunk(end_of_chunks(CHUNK_LEN, &Control::Evidence(vec![1]))), misfit),
        (after_a_chunk(end_of_chunks(CHUNK_LEN, &end_of_chunks(0, &evidence))), misfit),
    ];
    for (messages, expected) in cases {
        for victim in [HOST, GUEST] {
            assert_eq!(violation_for_all(victim, |_| messages.clone()).as_deref(), Some(expected));
        }
    }
}

/// A random message whose frames are near this one, or at the extremes.
fn nonsense(dice: &mut StdRng, near: Frame, state: Vec<u8>) -> Arrival {
    let mut number = || {
        [0, 1, 2, 3, near.0, near.0 + 9, near.0.saturating_sub(40), near.0 + 200, 1 << 31, u32::MAX]
            [dice.random_range(0..10)]
    };
    let state_generation = number();
    let decisions = number();
    let frame = Frame(number());
    let other = Frame(number());
    let delay: u8 = dice.random();
    let command = Command::<u8>::Load(state.clone()).encode();
    let peer = Peer(dice.random_range(0..4));
    let seats = Seats::from(dice.random::<u8>());
    let decide = |change| Control::Decision(Decision { number: decisions, frame, change });
    Arrival::Control(match dice.random_range(0..27) {
        0 => Control::Present { state_generation, standing: Standing::Seated { confirmed: frame, decisions } },
        1 if delay < 100 => Control::Present { state_generation, standing: Standing::Forked },
        1 if delay < 150 => Control::GameRequest,
        1 => {
            let save =
                SaveRecord { id: MatchId(0), alterations: decisions, is_stored: true, owners_saves: vec![0; 999] };
            Control::Game { save, state }
        }
        2 => Control::Welcome(Welcome {
            wiring: Wiring::STRAIGHT,
            state_generation,
            decisions,
            occupants: [0, 1, 2, 2]
                .map(|number| Some(Occupant { peer: Peer(number), since: other }).filter(|_| number <= peer.0)),
            sync: Sync::Lockstep,
            delay,
            frame,
            reached: other,
            state,
        }),
        3 => Control::Resume { barrier: frame },
        4 => decide(Change::SetDelay(delay)),
        5 => decide(Change::TryDelay(delay)),
        6 => decide(Change::Command(command)),
        7 => Control::Hash { state_generation, frame, hash: 0 },
        8 => Control::Agreed { frame },
        9 => Control::Repair {
            state_generation,
            differed_at: other,
            host_hash: 0,
            evidence: Vec::new(),
            frame,
            state: dice.random_bool(0.8).then_some(state),
        },
        10 if dice.random() => Control::Slow(peer),
        10 => Control::Late { delay },
        11 => decide(Change::Seat { peer, seats, welcomed_at: other }),
        12 => decide(Change::Vacate { peer, tails: vec![vec![Pad::holding(1); delay.into()]] }),
        13 => decide(Change::Rewire(Wiring(dice.random()))),
        14 => Control::Away { paused: seats, lost: delay.into() },
        15 if delay.is_multiple_of(2) => Control::CallElection,
        15 => Control::HostLeft,
        16 => Control::Vote(Vote { decisions, wiring: Wiring::STRAIGHT, since: frame, confirmed: frame }),
        17 => Control::View { state_generation, frame, state },
        18 => {
            let span = Span { frames: delay, pads: [Pad::holding(1); 4], command: Some(command) };
            Control::Feed(Feed { state_generation, first: frame, spans: vec![span], hash: Some((other, 0)) })
        }
        19 => Control::VoterStateRequest,
        20 => Control::VoterState { frame, state },
        21 => Control::Chunk(state),
        22 if delay.is_multiple_of(2) => Control::StartOfChunks { payload_len: u64::MAX * u64::from(delay % 4 / 2) },
        22 => Control::ChunkReceived,
        23 => end_of_chunks(state.len(), &Control::View { state_generation, frame, state: Vec::new() }),
        _ => {
            // An input datagram with one acknowledgement, and one run of a pad at rest.
            let [ack, first] = [frame, other].map(|frame| (frame.0 as u16).to_le_bytes());
            let seat = dice.random_range(0..3);
            let packet = Packet::new(&[
                1,
                decisions as u8,
                delay,
                seat ^ 1,
                ack[0],
                ack[1],
                8 | seat,
                first[0],
                first[1],
                delay & 0x3F | 0x80,
            ]);
            assert!(Datagram::decode(packet.as_ref().unwrap()).is_ok());
            return Arrival::Datagram(packet.unwrap());
        }
    })
}

/// With debug assertions, a rollback panics if it is asked for a state that it doesn't have.
#[test]
fn no_nonsense_makes_a_session_panic_or_ask_for_a_missing_state() {
    let mut survived = 0;
    for seed in 0..2000 {
        let mut world = gathering(Link::GATE, &[1, 1, 1, 0][..2 + seed as usize % 3], ROLLBACK, seed);
        let toy = world[HOST].toy();
        let state = toy.pack_state(&toy.save_state());
        let everyone = world.play(ms(1500)).everyone();
        let [victim, sender] = [(); 2].map(|()| world.dice.random_range(everyone.clone()));
        let sender = if sender == victim || seed % 4 == 0 { usize::from(victim == HOST) } else { sender };
        world.split(&[if seed % 2 == 0 { sender } else { HOST }]).play(ms([2100, 10_100, 0, 0, 0][seed as usize % 5]));
        for _ in 0..6 {
            let Some(near) = world[victim].try_session().map(Session::confirmed) else { break };
            let arrival = nonsense(&mut world.dice, near, state.clone());
            if let Arrival::Control(control) = &arrival {
                assert_eq!(wire::decode(&wire::encode(control)).as_ref(), Ok(control));
            }
            world.network.inject(sender, victim, arrival);
            world.play(ms(seed % 7 * 30));
        }
        survived += usize::from(world[victim].count(|notice| matches!(notice, Notice::Ended { .. })) == 0);
    }
    assert!((1..2000).contains(&survived), "the nonsense must reach both outcomes");
}

#[test]
fn when_a_guest_sends_the_other_guests_different_input_the_hosts_copy_wins_and_no_one_is_dropped() {
    for setup in [ROLLBACK, LOCKSTEP] {
        let mut world = gathering(Link::GATE, &[1, 1, 1, 1], setup, 1);
        world.network.two_faced = Some(GUEST);
        world.play(secs(15)).converges().unwrap();
        world.kept_every_press().unwrap();
        // Its last input reaches computer 2 from the host only with the decision that unseats it.
        world.press_at_random(0.3).cut_one_way(HOST, 2).play(ms(200)).quit(GUEST).play(ms(100)).heal();
        world.play(secs(2)).converges().unwrap();
        world.check().unwrap();
    }
}
