//! What spectators and a third and fourth player cost a host.

use std::{
    net::SocketAddr,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use contra_console::{Cartridge, EMULATION_REVISION};
use contra_netplay::{
    Seats,
    session::{Arrival, Transmit},
    transport::{self, Identity, MAX_SPECTATORS, Plan, Report, Role, Settings, Transport},
    wire::{Control, GameInfo, Profile, Standing},
};
use contra_tests::{
    games::WITNESS,
    group,
    network::{GUEST, HOST, Network},
    pair::Pair,
    player::Order,
    remote::{CODE, Setup},
    switch::Link,
};

const WINDOW: Duration = Duration::from_secs(20);

/// The core's own transport with no console behind it, since two processors can't run 32 more of those.
struct Onlooker {
    transport: Transport,
    feeds: u32,
}

impl Onlooker {
    fn start(host: SocketAddr) -> Self {
        let mut settings = Settings::default();
        (settings.bind, settings.host_address) = (Some(([127, 0, 0, 1], 0).into()), Some(host));
        let game = GameInfo { id: Cartridge::parse(&WITNESS, "").unwrap().id(), ..GameInfo::default() };
        let (name, key, relays, frame_cost, admission) = Default::default();
        let plan = Plan {
            role: Role::Spectator,
            seats: Seats::NONE,
            code: CODE.parse().unwrap(),
            is_standing: false,
            admission,
            invite: None,
            network: transport::Network::Lan,
            profile: Profile { name, key, relays, game, frame_cost },
            emulation_revision: EMULATION_REVISION,
            prepare: Box::new(|| Ok(transport::Setup { settings, identity: Identity::random(), notices: Vec::new() })),
        };
        Self { transport: Transport::start(plan).unwrap(), feeds: 0 }
    }

    fn tend(&mut self) {
        while let Some(report) = self.transport.poll() {
            match report {
                Report::Joined(host, ..) => {
                    let present = Control::Present { lineage: 0, standing: Standing::Outside };
                    self.transport.send(Transmit::Control(host.peer, host.epoch, present));
                }
                Report::Arrival(.., Arrival::Control(Control::Feed(_))) => self.feeds += 1,
                _ => {}
            }
        }
    }
}

fn tend_for(onlookers: &mut [Onlooker], time: Duration) {
    let end = Instant::now() + time;
    while Instant::now() < end {
        onlookers.iter_mut().for_each(Onlooker::tend);
        thread::sleep(Duration::from_millis(50));
    }
}

/// The host's mean `retro_run` against the guest's, which takes out the machine's drift, and the host's memory in KiB.
fn sample(pair: &Pair, onlookers: &mut [Onlooker]) -> (f64, f64) {
    pair.both().iter().for_each(|player| _ = player.order(Order::Watch { traces: true }));
    tend_for(onlookers, WINDOW);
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
    let (alone, mut onlookers) = (sample(&pair, &mut []), Vec::new());
    for _ in 0..MAX_SPECTATORS {
        onlookers.push(Onlooker::start(address));
        tend_for(&mut onlookers, Duration::from_millis(300));
    }
    tend_for(&mut onlookers, Duration::from_secs(3));
    let watched = sample(&pair, &mut onlookers);
    assert!(onlookers.iter().all(|onlooker| onlooker.feeds > 150), "every spectator must have been watching");
    let (time, memory) = (100.0 * (watched.0 / alone.0 - 1.0), (watched.1 - alone.1) / MAX_SPECTATORS as f64);
    println!("{MAX_SPECTATORS} spectators add {time:.1}% to the host's retro_run, and {memory:.0} KiB each.");
}

fn traffic(core: &Path) {
    let network = Network::new(Link::GATE, 1);
    network.rules().carries_multicast = true;
    let players = [0, 1, 2, 3].map(|machine| Setup { core: core.into(), ..network.player(machine, &[]) }.load());
    players.iter().for_each(|player| _ = player.set("network", "lan").mash(5.0));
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
