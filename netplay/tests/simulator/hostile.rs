//! A seated peer that sends well-formed nonsense.

use contra_netplay::{
    Frame, MatchId, Pad, Peer, Seats, Wiring,
    session::{Arrival, Event, Session},
    wire::{
        self, Change, CloseReason, Control, Datagram, Decision, Feed, Occupant, Packet, Span, Standing, Sync, Vote,
        Welcome,
    },
};
use rand::{RngExt, rngs::StdRng};

use crate::{
    machine::ROLLBACK,
    network::{Link, ms, secs},
    world::{GUEST, HOST, World},
};

fn violation_for(victim: usize, message: impl Fn(Frame) -> Control) -> Option<String> {
    let mut world = World::new(Link::GATE, [ROLLBACK; 2], 1);
    let confirmed = world.play(secs(3)).machines[victim].session().confirmed();
    for _ in 0..20 {
        world.inject((1 - victim, victim), Arrival::Control(message(confirmed)));
    }
    world.play(ms(20)).machines[victim].events.iter().find_map(|event| match event {
        Event::Ended { reason: CloseReason::Violation, detail } => Some(detail.clone()),
        _ => None,
    })
}

#[test]
fn a_message_that_no_honest_peer_sends_ends_the_match() {
    let decision = |frame, command: &[u8]| {
        Control::Decision(Decision { number: 2, frame, change: Change::Command(command.into()) })
    };
    let cases = [
        (violation_for(HOST, |now| decision(now + 9, b"x")), "a message that only a host may send"),
        (
            violation_for(HOST, |now| Control::Hash { state_generation: 1, frame: now + 5000, hash: 0 }),
            "hashes of the far future",
        ),
        (violation_for(GUEST, |_| Control::Late { delay: 0 }), "a message that only a guest may send"),
        (violation_for(GUEST, |now| decision(Frame(now.0 - 1), b"x")), "a change to a confirmed frame"),
        (violation_for(GUEST, |now| decision(now + 5000, b"x")), "changes for the far future"),
        (violation_for(GUEST, |now| decision(now + 9, b"")), "a bad command: it is empty"),
    ];
    for (violation_for, expected) in cases {
        assert_eq!(violation_for.as_deref(), Some(expected));
    }
}

fn nonsense(dice: &mut StdRng, near: Frame) -> Arrival {
    let mut number = || {
        [0, 1, 2, 3, near.0, near.0 + 9, near.0.saturating_sub(40), near.0 + 200, 1 << 31, u32::MAX]
            [dice.random_range(0..10)]
    };
    let (state_generation, decisions, frame, other) = (number(), number(), Frame(number()), Frame(number()));
    let (delay, state) = (dice.random(), vec![1; 8]);
    let (peer, seats) = (Peer(dice.random_range(0..4)), Seats::from(dice.random::<u8>()));
    let decide = |change| Control::Decision(Decision { number: decisions, frame, change });
    Arrival::Control(match dice.random_range(0..22) {
        0 => Control::Present { state_generation, standing: Standing::Seated { confirmed: frame, decisions } },
        1 => Control::Present { state_generation, standing: Standing::PlayedOn(state) },
        2 => Control::Welcome(Welcome {
            match_id: MatchId(1),
            wiring: Wiring::STRAIGHT,
            term: 1,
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
        6 => decide(Change::Command(state)),
        7 => Control::Hash { state_generation, frame, hash: 0 },
        8 => Control::Agreed { frame },
        9 => Control::Repair { state_generation, differed_at: other, host_hash: 0, evidence: Vec::new(), frame, state },
        10 => Control::Late { delay },
        11 => decide(Change::Seat { peer, seats, welcomed_at: other }),
        12 => decide(Change::Vacate { peer, tails: vec![vec![Pad(1); delay.into()]] }),
        13 => decide(Change::Rewire(Wiring(dice.random()))),
        14 => Control::Away { paused: seats, lost: delay.into() },
        15 => Control::HostLeft,
        16 => {
            let (match_id, wiring) = (MatchId(1), Wiring::STRAIGHT);
            Control::Vote(Vote {
                match_id,
                term: state_generation,
                decisions,
                electorate: vec![peer],
                wiring,
                since: frame,
                confirmed: frame,
                state,
            })
        }
        17 => Control::View { frame, state },
        18 => {
            let span = Span { frames: delay, pads: [Pad(1); 4], command: Some(state) };
            Control::Feed(Feed { first: frame, spans: vec![span], hash: Some((other, 0)) })
        }
        _ => {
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

/// The toy game panics if it is asked for a state that it doesn't have.
#[test]
fn no_nonsense_makes_a_session_panic_or_ask_for_a_missing_state() {
    let mut survived = 0;
    for seed in 0..2000 {
        let mut world = World::new(Link::GATE, vec![ROLLBACK; 2 + seed as usize % 3], seed);
        world.machines.iter_mut().skip(3).for_each(|spectator| spectator.pads = 0);
        let everyone = world.play(secs(1)).everyone();
        let [victim, sender] = [(); 2].map(|()| world.dice.random_range(everyone.clone()));
        let sender = if sender == victim || seed % 4 == 0 { usize::from(victim == HOST) } else { sender };
        world.split(&[if seed % 2 == 0 { sender } else { HOST }]).play(ms([2100, 10_100, 0, 0, 0][seed as usize % 5]));
        for _ in 0..6 {
            let Some(near) = world.machines[victim].session.as_ref().map(Session::confirmed) else { break };
            let arrival = nonsense(&mut world.dice, near);
            if let Arrival::Control(control) = &arrival {
                assert_eq!(wire::decode(&wire::encode(control)).as_ref(), Ok(control));
            }
            world.inject((sender, victim), arrival);
            world.play(ms(seed % 7 * 30));
        }
        survived += usize::from(world.machines[victim].count(|event| matches!(event, Event::Ended { .. })) == 0);
    }
    assert!((1..2000).contains(&survived), "the nonsense must reach both outcomes");
}
