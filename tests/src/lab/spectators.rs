//! What spectators and a third and fourth player cost a host.

use std::{
    net::SocketAddr,
    path::Path,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use contra_nes::EMULATION_REVISION;
use contra_netplay::{
    Name, Seats,
    room::{AdmissionRules, MAX_SPECTATORS, NetCommand, NetEvent, Network as _, Role, RoomPlan, Routes},
    session::{Arrival, Transmit},
    transport::{self, Identity, IrohNetwork, Settings},
    wire::{Answers, Control, Lobby, PlayerStatus, Standing},
};
use contra_tests::{
    group,
    network::{GUEST, HOST, Network},
    pair::Pair,
    player::Order,
    remote::{CODE, Setup},
    switch::Link,
};

const WINDOW: Duration = Duration::from_secs(20);

/// The core's own transport with no console behind it, since two processors can't run 32 more consoles.
struct Spectator {
    network: IrohNetwork,
    /// How many feeds it has received.
    feeds: u32,
}

impl Spectator {
    fn start(host: SocketAddr) -> Self {
        let settings =
            Settings { bind: Some(([127, 0, 0, 1], 0).into()), host_address: Some(host), ..Settings::default() };
        let plan = RoomPlan {
            role: Role::Spectator,
            seats: Seats::NONE,
            code: CODE.parse().unwrap(),
            code_may_be_in_use: false,
            admission: AdmissionRules::default(),
            invite: None,
            routes: Routes::Lan,
            name: Name::default(),
            emulation_revision: EMULATION_REVISION,
        };
        let mut network = IrohNetwork::new(Arc::new(move |_| {
            Ok(transport::Setup {
                settings: settings.clone(),
                identity: Identity::random(),
                web_rtc: None,
                messages: Vec::new(),
            })
        }));
        network.send(NetCommand::Open(Box::new(plan)));
        Self { network, feeds: 0 }
    }

    fn update(&mut self) {
        while let Some(event) = self.network.poll() {
            match event {
                NetEvent::Joined(host, ..) => {
                    let answers = Answers { played: Some((0, true)), proposed: None };
                    let status = Lobby::PlayerStatus(PlayerStatus { answers, ..PlayerStatus::default() });
                    self.network.send(NetCommand::Lobby(Some(host.peer), status));
                    let present = Control::Present { state_generation: 0, standing: Standing::Unseated };
                    self.network.send(NetCommand::Transmit(Transmit::Control(host.peer, host.epoch, present)));
                }
                NetEvent::Arrival(.., Arrival::Control(Control::Feed(_))) => self.feeds += 1,
                _ => {}
            }
        }
    }
}

fn update_for(spectators: &mut [Spectator], time: Duration) {
    let end = Instant::now() + time;
    while Instant::now() < end {
        for spectator in spectators.iter_mut() {
            spectator.update();
        }
        thread::sleep(Duration::from_millis(50));
    }
}

/// The host's mean `retro_run` against the guest's, which takes out the machine's drift, and the host's memory in KiB.
fn sample(pair: &Pair, spectators: &mut [Spectator]) -> (f64, f64) {
    for player in pair.both() {
        player.order(Order::Watch { traces: true });
    }
    update_for(spectators, WINDOW);
    let [host, guest] = pair.both().map(|player| player.order(Order::TakeTrace));
    let [hosts, guests] = [&host, &guest].map(|view| {
        view.trace.iter().map(|run| (run.ended - run.began).as_secs_f64()).sum::<f64>() / view.trace.len() as f64
    });
    (hosts / guests, host.resources.resident_kib as f64)
}

fn time_and_memory(core: &Path) {
    let (host, guest, address) = Setup::on_loopback();
    // With this delay no one rolls back, so both do the same work.
    let pair = Pair::load(&Setup { core: core.into(), ..host }, &Setup { core: core.into(), ..guest });
    let pair = pair.set("input_delay", "3").join();
    pair.mash(5.0).host.play(200);
    let (time_alone, memory_alone) = sample(&pair, &mut []);
    let mut spectators = Vec::new();
    for _ in 0..MAX_SPECTATORS {
        spectators.push(Spectator::start(address));
        update_for(&mut spectators, Duration::from_millis(300));
    }
    update_for(&mut spectators, Duration::from_secs(3));
    let (time_watched, memory_watched) = sample(&pair, &mut spectators);
    assert!(spectators.iter().all(|spectator| spectator.feeds > 150), "every spectator must have been watching");
    let time = 100.0 * (time_watched / time_alone - 1.0);
    let memory = (memory_watched - memory_alone) / MAX_SPECTATORS as f64;
    println!("{MAX_SPECTATORS} spectators add {time:.1}% to the host's retro_run, and {memory:.0} KiB each.");
}

fn traffic(core: &Path) {
    let network = Network::new(Link::GATE, 1);
    network.rules().carries_multicast = true;
    let players = [0, 1, 2, 3].map(|machine| Setup { core: core.into(), ..network.player(machine, &[]) }.load());
    for player in &players {
        player.set("network", "lan").mash(5.0);
    }
    let players = group::gather(players);
    let rates = |ways: &[&[(usize, usize)]; 2]| {
        players[0].play(300);
        let sent = || ways.map(|ways| ways.iter().map(|&(from, to)| network.bytes(from, to)).sum::<usize>());
        let before = sent();
        thread::sleep(WINDOW);
        [0, 1].map(|at| (sent()[at] - before[at]) as f64 / WINDOW.as_secs_f64() / 1000.0)
    };
    let [host, guest] = rates(&[&[(HOST, 1), (HOST, 2), (HOST, 3)], &[(GUEST, 0), (GUEST, 2), (GUEST, 3)]]);
    println!("Among four, the host sends {host:.1} kB/s and a guest {guest:.1}.");
    players[3].go("watch").wait_to_hear("You are watching");
    let [down, up] = rates(&[&[(HOST, 3)], &[(3, HOST)]]);
    println!("A spectator is sent {down:.1} kB/s, and sends {up:.1}.");
}

pub(crate) fn measure(core: &Path) {
    time_and_memory(core);
    traffic(core);
}
