//! `docs/threat-model.md`, line by line.

use std::time::Duration;

use contra_machine::SaveOwner;
use contra_nes::{Cartridge, Console, Region};
use contra_netplay::{
    Frame, Wiring,
    room::Role,
    wire::{
        self, Change, CloseReason, Control, Decision, Hello, Lobby, MatchId, Message, Occupant, Roster, SaveRecord,
        Standing, Sync, Welcome,
    },
};
use contra_tests::{
    games::{WITNESS, patched},
    pair::Pair,
    player::Order,
    remote::Setup,
    scripts,
};
use iroh::EndpointAddr;

use crate::scripted_peer::{ALPN, Line, Peer, RoomKeys, VERSION};

#[test]
fn without_the_code_a_peer_who_has_found_the_host_gets_not_one_byte() {
    let (host, _, address) = Setup::on_loopback();
    let (host, insider) = (host.load(), Peer::new());
    host.go("host").wait_to_hear("is open");
    let play = insider.play_address(address);
    let mut outsider = Peer::new();
    outsider.keys = RoomKeys::derive("K7QM2XWE".parse().unwrap());
    let overheard = insider.dial(play.0, play.1);
    let replayed = insider.keys.hello(&overheard.connection, Role::Guest, VERSION);
    for (key, address) in [(insider.keys.rendezvous.public(), address), play] {
        assert_eq!(outsider.dial(key, address).trade_hellos(Role::Guest, VERSION), None);
        let mut line = outsider.dial(key, address);
        line.write_raw(&Hello::encode(&replayed));
        assert_eq!(line.read_raw(1), None);
    }
    assert_eq!(insider.ask_to_join(play.0, play.1, true).1, None, "nor can anyone claim a key that they don't hold");
    assert_eq!(host.look().messages.len(), 1);
}

#[test]
fn a_flood_of_half_open_handshakes_is_limited_and_the_match_goes_on() {
    let (host, guest, address) = Setup::on_loopback();
    let (pair, peer) = (Pair::load(&host, &guest).join(), Peer::new());
    let (endpoint, room) =
        (peer.any_endpoint(), EndpointAddr::new(peer.keys.rendezvous.public()).with_ip_addr(address));
    let began = std::time::Instant::now();
    let opened = peer.wait(async {
        let mut dials = tokio::task::JoinSet::new();
        for (endpoint, room) in std::iter::repeat_n((endpoint.clone(), room), 200) {
            dials.spawn(async move {
                tokio::time::timeout(Duration::from_secs(2), endpoint.connect(room, ALPN)).await.ok()?.ok()
            });
        }
        dials.join_all().await.into_iter().flatten().count()
    });
    assert!(
        opened > 0 && opened as f64 <= 20.0 + 10.0 * began.elapsed().as_secs_f64(),
        "{opened} handshakes were answered"
    );
    pair.mash(10.0).assert_in_sync();
    let held = &pair.host.finish()["held_frames"];
    assert_eq!((&held["late_input"], &held["lost_link"]), (&0.into(), &0.into()));
}

/// One frame of input for `seat`, which acknowledges nothing new.
fn input(welcome: &Welcome, seat: u8, frame: Frame, pad: u8) -> Vec<u8> {
    let [ack, first] = [welcome.frame, frame].map(|frame| (frame.0 as u16).to_le_bytes());
    vec![welcome.decisions as u8, 0, 0, ack[0], ack[1], 8 | seat, first[0], first[1], 0xC0, pad, 0]
}

#[test]
fn a_seated_guest_who_breaks_the_protocol_is_dropped_with_the_cause() {
    type Attack = fn(&mut Line<'_>, &Welcome);
    let attacks: [(&str, Attack); 11] = [
        ("an oversized message", |line, _| line.write_raw(&u32::MAX.to_le_bytes())),
        ("a malformed message", |line, _| {
            line.write_bytes(&wire::encode(&Message::Control(Control::Evidence(vec![1; 9])))[..5])
        }),
        ("an oversized datagram", |line, _| line.send_input(&[0; 1000])),
        ("a malformed datagram", |line, welcome| line.send_input(&input(welcome, 1, welcome.frame, 1)[..9])),
        ("input from the far future", |line, welcome| line.send_input(&input(welcome, 1, welcome.frame + 5000, 1))),
        ("input for a seat that is not its own", |line, welcome| line.send_input(&input(welcome, 0, welcome.frame, 1))),
        ("a rewrite of its earlier input", |line, welcome| {
            (1..3).for_each(|pad| line.send_input(&input(welcome, 1, welcome.frame, pad)))
        }),
        ("a message that only a host may send", |line, _| line.control(Control::Rollcall)),
        ("a room message that is not its to send", |line, _| {
            line.write(&Message::Lobby(Lobby::Roster(Roster::default())))
        }),
        ("a flood of messages", |line, _| (0..3000).for_each(|_| line.control(Control::Evidence(vec![0; 100_000])))),
        ("a flood of datagrams", |line, welcome| {
            while line.connection.close_reason().is_none() {
                line.send_input(&input(welcome, 1, welcome.frame, 1));
            }
        }),
    ];
    let (host, guest, address) = Setup::on_loopback();
    let (pair, peer) = (Pair::load(&host, &guest), Peer::new());
    let before = pair.host.go("host").wait_to_hear("is open").resources.resident_kib;
    let play_address = peer.play_address(address);
    for (cause, attack) in attacks {
        let (mut line, welcome) = peer.take_seat(play_address);
        attack(&mut line, &welcome);
        assert_eq!(line.reason(), Some(CloseReason::Violation), "{cause}");
        let dropped = pair.host.wait_to_hear(&format!("Mal was dropped for sending {cause}. The room is still open."));
        assert!(dropped.resources.resident_kib < before + (64 << 10));
    }
    pair.join().assert_in_sync();
}

#[test]
fn a_name_is_shown_as_one_short_line_and_never_forms_a_path() {
    let (host, _, address) = Setup::on_loopback();
    let (host, mut peer) = (host.load(), Peer::new());
    peer.name = format!("../../%n\n\u{1b}{}", "x".repeat(2000));
    host.go("host").wait_to_hear("is open");
    let _seat = peer.take_seat(peer.play_address(address));
    host.wait_to_hear(&format!("../../%n{} joined on pad 2.", "x".repeat(16)));
    host.finish();
    assert!(host.setup.records("").iter().all(|path| !path.to_string_lossy().contains("xx")));
    assert!(
        std::fs::read_dir(host.setup.folder.path()).unwrap().all(|entry| !entry
            .unwrap()
            .file_name()
            .to_string_lossy()
            .contains("xx"))
    );
}

/// States with a right checksum, each with what the engine would do with it unchecked.
fn forged_states() -> Vec<(Vec<u8>, &'static str)> {
    let console = Console::new(&Cartridge::parse(&WITNESS, "").unwrap(), Region::Ntsc).unwrap();
    let mut good = vec![0; console.state_len()];
    console.write_state(&console.snapshot(), SaveOwner::ThisPlayer, &mut good).unwrap();
    let registers = scripts::registers_in(&good);
    let forge = |at, bytes: &[u8]| {
        let mut state = patched(&good, at, bytes);
        scripts::reseal(&mut state);
        state
    };
    vec![
        // It would clock the picture chip for four billion cycles.
        (forge(registers + 4, &[0xFF; 4]), "CPU clock"),
        // It would allocate by these sizes.
        (forge(22 + 8 + 26, &[0xFF; 2]), "board"),
        (forge(22 + 8 + 26, &[12]), "cartridge RAM"),
        (good, ""),
    ]
}

#[test]
fn a_host_who_sends_a_forged_state_is_dropped_and_the_guests_game_goes_on() {
    let mut states = forged_states();
    let (good, _) = states.pop().unwrap();
    for (as_command, (forged, part)) in [false, true, false].into_iter().zip(states) {
        let (_, guest, address) = Setup::on_loopback();
        let (guest, peer) = (guest.load(), Peer::new());
        guest.go("join");
        let mut line = peer.host(address);
        let state = if as_command { good.clone() } else { forged.clone() };
        line.control(Control::Welcome(Welcome {
            wiring: Wiring::STRAIGHT,
            state_generation: 1,
            decisions: 1,
            occupants: [0, 1, 2, 3]
                .map(|seat| (seat < 2).then_some(Occupant { peer: contra_netplay::Peer(seat), since: Frame(0) })),
            reached: Frame(0),
            sync: Sync::Rollback,
            delay: 0,
            frame: Frame(0),
            state,
        }));
        // Variant 1 of the core's commands loads a state.
        line.control(Control::Decision(Decision {
            number: 2,
            frame: Frame(5),
            change: Change::Command(wire::encode(&(1u8, forged))),
        }));
        assert_eq!(line.reason(), Some(CloseReason::Violation));
        let told = guest.wait_to_hear(&format!("it is damaged ({part}). Back to your own game."));
        guest.wait(|view| view.frame() > told.frame() + 10);
    }
}

#[test]
fn a_guest_who_offers_a_forged_state_is_dropped() {
    let (host, _, address) = Setup::on_loopback();
    let (host, peer) = (host.with_game("no battery.nes", &patched(&WITNESS, 6, &[0])).load(), Peer::new());
    host.go("host").wait_to_hear("is open");
    let (mut line, welcome) = peer.take_seat(peer.play_address(address));
    host.wait_to_hear("Lost the link");
    line.control(Control::Present { state_generation: welcome.state_generation, standing: Standing::Forked });
    let save = SaveRecord { id: MatchId(0), alterations: 0, is_stored: false, owners_saves: Vec::new() };
    line.control(Control::Game { save, state: forged_states().remove(0).0 });
    assert_eq!(line.reason(), Some(CloseReason::Violation));
    host.wait_to_hear("a bad state: it is damaged (CPU clock)");
}

#[test]
fn a_paused_host_answers_any_number_of_new_links() {
    let (host, _, address) = Setup::on_loopback();
    let (host, peer) = (host.load(), Peer::new());
    host.go("host").wait_to_hear("is open");
    let play_address = peer.play_address(address);
    host.order(Order::Pace(None));
    for _ in 0..25 {
        let (mut line, answer) = peer.ask_to_join(play_address.0, play_address.1, false);
        line.control(Control::Present { state_generation: 0, standing: Standing::Unseated });
        assert!(answer.is_some() && peer.wait(line.connection.read_datagram()).is_ok());
    }
    host.go("host");
    peer.take_seat(play_address);
}
