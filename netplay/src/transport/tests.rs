//! The transport against itself, on loopback, where it uses no relay, lookup service or mDNS.

use std::{
    net::{Ipv4Addr, SocketAddr, UdpSocket},
    process::{self, Command},
    sync::{Arc, Mutex, mpsc},
    thread,
    time::{Duration, Instant},
};

use tokio::sync::oneshot;

use super::{
    Identity, IrohNetwork, Prepare, Settings, Setup, SlotLock,
    channels::{Channels, MAX_OUTGOING_MESSAGES},
    platform::Worker,
    room,
};
use crate::{
    Name, Peer, Seats,
    room::{AdmissionRules, Meeting, NetCommand, NetEvent, NetFailure, Network, Refusal, Role, RoomPlan, Routes},
    session::{Arrival, Transmit},
    wire::{CHUNK_LEN, CloseReason, Control},
};

const PATIENCE: Duration = Duration::from_secs(30);
const ANY_PORT: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

fn free_address() -> SocketAddr {
    UdpSocket::bind(ANY_PORT).unwrap().local_addr().unwrap()
}

fn setup(role: Role, host: SocketAddr) -> Setup {
    let settings = if role == Role::Host {
        Settings { bind: Some(host), ..Settings::default() }
    } else {
        Settings { bind: Some(ANY_PORT), host_address: Some(host), ..Settings::default() }
    };
    Setup { settings, identity: Identity::random(), web_rtc: None, messages: Vec::new() }
}

fn rules() -> AdmissionRules {
    AdmissionRules { seats: Seats::ALL, ..AdmissionRules::default() }
}

fn plan(role: Role) -> Box<RoomPlan> {
    Box::new(RoomPlan {
        role,
        seats: Seats::ALL.take(1),
        code: "K7QM-2XWD".parse().unwrap(),
        code_may_be_in_use: false,
        admission: rules(),
        invite: None,
        routes: Routes::Lan,
        name: Name::default(),
        emulation_revision: 1,
    })
}

fn open(role: Role, host: SocketAddr) -> IrohNetwork {
    let mut network = IrohNetwork::new(Arc::new(move |_| Ok(setup(role, host))));
    network.send(NetCommand::Open(plan(role)));
    network
}

fn wait_for<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = poll() {
            return found;
        }
        assert!(Instant::now() < deadline, "it never happened");
        thread::sleep(Duration::from_millis(2));
    }
}

/// Passes over the events that `pick` doesn't take, unless they are the end of the room.
fn wait_for_event<T>(network: &mut IrohNetwork, mut pick: impl FnMut(NetEvent) -> Option<T>) -> T {
    wait_for(|| {
        std::iter::from_fn(|| network.poll()).find_map(|event| match event {
            NetEvent::Failed(failure) => panic!("{failure:?}"),
            event => pick(event),
        })
    })
}

fn wait_until_open(host: &mut IrohNetwork) {
    wait_for_event(host, |event| matches!(event, NetEvent::Opened).then_some(()));
}

fn wait_for_newcomer(host: &mut IrohNetwork) -> Meeting {
    wait_for_event(host, |event| if let NetEvent::PeerAdded(meeting) = event { Some(meeting) } else { None })
}

#[test]
fn a_room_reopens_on_its_port_at_once_and_keeps_the_commands_sent_meanwhile() {
    let address = free_address();
    let mut host = open(Role::Host, address);
    let mut first_guest = open(Role::Guest, address);
    wait_for_newcomer(&mut host);
    wait_for_event(&mut first_guest, |event| matches!(event, NetEvent::Joined(..)).then_some(()));

    host.send(NetCommand::Close(CloseReason::ChangingGame));
    host.send(NetCommand::Open(plan(Role::Host)));
    host.send(NetCommand::Admit(AdmissionRules { is_locked: true, ..rules() }));
    assert!(matches!(wait_for(|| host.poll()), NetEvent::Opened), "no event is about the closed room");
    let reason = |event| if let NetEvent::PeerLeft(_, reason) = event { Some(reason) } else { None };
    assert_eq!(wait_for_event(&mut first_guest, reason), CloseReason::ChangingGame);
    let refusal = |event| if let NetEvent::Refused(refusal) = event { Some(refusal) } else { None };
    assert_eq!(wait_for_event(&mut open(Role::Guest, address), refusal), Refusal::Locked);
}

#[test]
fn a_burst_of_chunks_and_the_messages_behind_it_reach_a_player_and_a_spectator_in_order() {
    let address = free_address();
    let mut host = open(Role::Host, address);
    let chunks = (0..12).map(|number| Control::Chunk(vec![number; CHUNK_LEN]));
    let burst: Vec<_> = chunks.chain(std::iter::repeat_n(Control::Rollcall, 150)).collect();
    for role in [Role::Guest, Role::Spectator] {
        let mut other = open(role, address);
        let Meeting { peer, epoch, .. } = wait_for_newcomer(&mut host);
        for control in &burst {
            host.send(NetCommand::Transmit(Transmit::Control(peer, epoch, control.clone())));
        }
        for (index, sent) in burst.iter().enumerate() {
            let received = wait_for_event(&mut other, |event| match event {
                NetEvent::Arrival(.., Arrival::Control(control)) => Some(control),
                _ => None,
            });
            assert!(received == *sent, "{role:?}: message {index}");
        }
    }
}

#[test]
fn a_room_whose_worker_takes_no_messages_fails_instead_of_queueing_them_for_ever() {
    let (unblock, blocked) = mpsc::channel::<()>();
    let blocked = Mutex::new(blocked);
    let mut network = IrohNetwork::new(Arc::new(move |_| {
        let _ = blocked.lock().unwrap().recv();
        Err("the disk has hung".into())
    }));
    network.send(NetCommand::Open(plan(Role::Host)));
    let rollcall = || NetCommand::Transmit(Transmit::Control(Peer(1), Default::default(), Control::Rollcall));
    for _ in 0..MAX_OUTGOING_MESSAGES {
        network.send(rollcall());
    }
    assert!(network.poll().is_none());
    network.send(rollcall());
    assert!(matches!(network.poll(), Some(NetEvent::Failed(NetFailure::BrokeDown))));
    drop(unblock);
}

/// Panics as a bug in QUIC does: with a lock held that a stream then takes as it is dropped.
fn panic_with_a_poisoned_lock() {
    struct Stream<'a>(&'a Mutex<()>);

    impl Drop for Stream<'_> {
        fn drop(&mut self) {
            drop(self.0.lock().unwrap());
        }
    }

    let lock = Mutex::new(());
    let _stream = Stream(&lock);
    let _held = lock.lock();
    panic!("a bug in QUIC");
}

/// It runs in a process of its own: the test harness ends by replacing the panic hook, which the worker never leaves.
#[test]
fn after_a_panic_that_would_abort_the_next_room_gets_the_same_slot_and_port() {
    const SURVIVED: i32 = 42;
    if std::env::var_os("CONTRA_TEST_CHILD").is_none() {
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.arg("after_a_panic_that_would_abort").env("CONTRA_TEST_CHILD", "1").output().unwrap();
        return assert_eq!(output.status.code(), Some(SURVIVED), "{output:?}");
    }
    // A failure must end the process too, or the harness would wait for the hook for ever.
    let has_passed = std::panic::catch_unwind(host_again_after_a_panic).is_ok();
    process::exit(if has_passed { SURVIVED } else { 1 });
}

fn host_again_after_a_panic() {
    let address = free_address();
    let slot_file = std::env::temp_dir().join(format!("contra-slot-{}.lock", process::id()));
    let path = slot_file.clone();
    let prepare: Prepare = Arc::new(move |_| {
        let lock = SlotLock::create(&path).unwrap();
        lock.try_lock().map_err(|_| "the slot is taken")?;
        Ok(Setup { identity: Identity { slot_lock: Some(lock), ..Identity::random() }, ..setup(Role::Host, address) })
    });

    let channels = Arc::new(Channels::new());
    let room = room::run(*plan(Role::Host), prepare.clone(), channels.clone());
    let (cause_panic, panic_is_due) = oneshot::channel();
    let work = async || {
        tokio::spawn(async {
            panic_is_due.await.unwrap();
            panic_with_a_poisoned_lock();
        });
        room.await
    };
    let ending = channels.clone();
    let worker = Worker::spawn(work, move |result| ending.end(result));
    let mut guest = open(Role::Guest, address);
    wait_for_event(&mut guest, |event| matches!(event, NetEvent::Joined(..)).then_some(()));
    drop(guest);
    wait_for(|| matches!(channels.next_event()?, NetEvent::PeerLeft(..)).then_some(()));
    cause_panic.send(()).unwrap();
    let failure =
        wait_for(|| if let NetEvent::Failed(failure) = channels.next_event()? { Some(failure) } else { None });
    assert_eq!(failure, NetFailure::BrokeDown);
    drop(worker);

    let mut next = IrohNetwork::new(prepare);
    next.send(NetCommand::Open(plan(Role::Host)));
    wait_until_open(&mut next);
    drop(next);
    std::fs::remove_file(slot_file).unwrap();
}
