//! A seated peer that sends well-formed nonsense.

use contra_netplay::{
    Frame,
    session::{Arrival, Event},
    wire::{self, Change, Control, Datagram, Decision, Farewell, Packet, Standing, Sync, Welcome},
};
use rand::{RngExt, rngs::StdRng};

use crate::{
    machine::ROLLBACK,
    network::{Link, ms, secs},
    world::{GUEST, HOST, World},
};

fn complaint(victim: usize, message: impl Fn(Frame) -> Control) -> Option<String> {
    let mut world = World::new(Link::GATE, [ROLLBACK; 2], 1);
    let confirmed = world.play(secs(3)).machines[victim].session().confirmed();
    for _ in 0..20 {
        world.deliver(victim, world.epoch, Arrival::Control(message(confirmed)));
    }
    world.play(ms(20)).machines[victim].events.iter().find_map(|event| match event {
        Event::Ended { farewell: Farewell::Violation, detail } => Some(detail.clone()),
        _ => None,
    })
}

#[test]
fn a_message_that_no_honest_peer_sends_ends_the_match() {
    let decision = |frame, command: &[u8]| {
        Control::Decision(Decision { number: 2, frame, change: Change::Command(command.into()) })
    };
    let cases = [
        (complaint(HOST, |now| decision(now + 9, b"x")), "a message that only a host may send"),
        (complaint(HOST, |now| Control::Hash { lineage: 1, frame: now + 5000, hash: 0 }), "hashes of the far future"),
        (complaint(GUEST, |_| Control::Late { delay: 0 }), "a message that only a guest may send"),
        (complaint(GUEST, |now| decision(Frame(now.0 - 1), b"x")), "a change to a confirmed frame"),
        (complaint(GUEST, |now| decision(now + 5000, b"x")), "changes for the far future"),
        (complaint(GUEST, |now| decision(now + 9, b"")), "a bad command: it is empty"),
    ];
    for (complaint, expected) in cases {
        assert_eq!(complaint.as_deref(), Some(expected));
    }
}

fn nonsense(dice: &mut StdRng, near: Frame) -> Arrival {
    let mut number = || {
        [0, 1, 2, 3, near.0, near.0 + 9, near.0.saturating_sub(40), near.0 + 200, 1 << 31, u32::MAX]
            [dice.random_range(0..10)]
    };
    let (lineage, decisions, frame, other) = (number(), number(), Frame(number()), Frame(number()));
    let (delay, state) = (dice.random(), vec![1; 8]);
    Arrival::Control(match dice.random_range(0..14) {
        0 => Control::Present { lineage, standing: Standing::Seated { confirmed: frame, decisions } },
        1 => Control::Present { lineage, standing: Standing::PlayedOn(state) },
        2 => Control::Welcome(Welcome {
            wiring: contra_netplay::Wiring::STRAIGHT,
            term: 1,
            lineage,
            decisions,
            seats: 2,
            sync: Sync::Lockstep,
            delay,
            frame,
            state,
        }),
        3 => Control::Resume { barrier: frame },
        4 => Control::Decision(Decision { number: decisions, frame, change: Change::SetDelay(delay) }),
        5 => Control::Decision(Decision { number: decisions, frame, change: Change::TryDelay(delay) }),
        6 => Control::Decision(Decision { number: decisions, frame, change: Change::Command(state) }),
        7 => Control::Hash { lineage, frame, hash: 0 },
        8 => Control::Agreed { frame },
        9 => Control::Repair { lineage, differed_at: other, host_hash: 0, evidence: Vec::new(), frame, state },
        10 => Control::Late { delay },
        _ => {
            let [ack, first] = [frame, other].map(|frame| (frame.0 as u16).to_le_bytes());
            let seat = dice.random_range(0..2);
            let packet = Packet::new(&[
                1,
                decisions as u8,
                delay,
                1 - seat,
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
    for seed in 0..3000 {
        let mut world = World::new(Link::GATE, [ROLLBACK; 2], seed);
        let victim = world.play(secs(1)).dice.random_range(HOST..=GUEST);
        world.set_cut(seed % 2 == 0, true).play(ms(if seed % 5 == 0 { 2100 } else { 0 }));
        for _ in 0..6 {
            let near = world.machines[victim].session().confirmed();
            let arrival = nonsense(&mut world.dice, near);
            if let Arrival::Control(control) = &arrival {
                assert_eq!(wire::decode(&wire::encode(control)).as_ref(), Ok(control));
            }
            world.deliver(victim, world.epoch, arrival);
            world.play(ms(seed % 7 * 30));
        }
        survived += usize::from(world.machines[victim].count(|event| matches!(event, Event::Ended { .. })) == 0);
    }
    assert!((1..3000).contains(&survived), "the nonsense must reach both outcomes");
}
