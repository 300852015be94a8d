//! `make bench`: this core beside Nestopia, and what a match costs. `docs/performance.md` gives the method.

use std::{
    fs,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use contra_tests::{
    lag::{median, own_and_others_lag_ms},
    network::{GUEST, HOST, Network},
    pair::Pair,
    player::Order,
    project_file,
    remote::Setup,
    switch::Link,
};

use crate::{frame_cost, gate, in_play::InPlay, plot, press_to_picture};

/// The median of that many runs, in microseconds.
pub(crate) fn time(runs: u32, mut work: impl FnMut(u32)) -> f64 {
    let timed = |run| {
        let began = Instant::now();
        work(run);
        began.elapsed().as_secs_f64() * 1e6
    };
    median((0..runs).map(timed).collect())
}

fn lan_match(core: &Path, link: Link, sync: &str) -> (Network, Pair) {
    let network = Network::new(link, 1);
    network.rules().carries_multicast = true;
    let pair = gate::pair(core, &network, &[], 1).set("network", "lan").set("sync", sync).join();
    pair.mash(5.0).host.play(120);
    (network, pair)
}

fn lag_against_round_trip(core: &Path) {
    println!("| Round trip | Sync | Own press, ms | Other's press, ms |\n|---|---|---|---|");
    let mut points = Vec::new();
    for sync in ["rollback", "lockstep"] {
        for round_trip_ms in [20.0, 80.0, 140.0, 200.0, 260.0] {
            let (_network, pair) = lan_match(core, Link { round_trip_ms, ..Link::GATE }, sync);
            for player in pair.both() {
                player.order(Order::Watch { traces: true });
            }
            thread::sleep(Duration::from_secs(10));
            let [host, guest] = pair.both().map(|player| player.order(Order::TakeTrace).trace);
            let (own, other) = own_and_others_lag_ms(&host, &guest);
            println!("| {round_trip_ms} ms | {sync} | {own:.0} | {other:.0} |");
            points.push(plot::Point { sync, round_trip_ms, own, other });
        }
    }
    fs::write(project_file("docs/lag.svg"), plot::svg(&points)).unwrap();
    println!("\nThe plot is docs/lag.svg.\n");
}

fn traffic_and_processor(core: &Path) {
    let (network, pair) = lan_match(core, Link::GATE, "rollback");
    let sample = || (network.bytes(GUEST, HOST), pair.guest.look().resources.processor_time, Instant::now());
    let before = sample();
    thread::sleep(Duration::from_secs(20));
    let after = sample();
    let seconds = (after.2 - before.2).as_secs_f64();
    let (traffic, share) =
        ((after.0 - before.0) as f64 / seconds / 1000.0, (after.1 - before.1).as_secs_f64() / seconds * 100.0);
    println!("A guest at 80 ms sends {traffic:.1} kB/s, and takes {share:.0}% of a processor core.");
}

/// As fast as the machine goes, on loopback.
fn memory(core: &Path) {
    let (host, guest, _) = Setup::on_loopback();
    let pair = Pair::load(&Setup { core: core.into(), ..host }, &Setup { core: core.into(), ..guest });
    let alone = pair.host.go("off").play(120).resources.resident_kib;
    let pair = pair.set("input_delay", "0").join();
    for player in pair.mash(5.0).both().iter() {
        player.order(Order::Pace(Some(600.0)));
    }
    let [early, late] = [10_000, 100_000].map(|frames| {
        pair.host.wait_within(Duration::from_secs(1800), |view| view.frame() >= frames).resources.resident_kib
    });
    let [alone, early, late] = [alone, early, late].map(|kib| kib as f64 / 1024.0);
    println!(
        "A host takes {alone:.1} MiB alone, {early:.1} after 10,000 frames of a match, and {late:.1} after 100,000."
    );
}

pub(crate) fn run(core: &Path, more_games: &[String]) {
    let games = InPlay::find_all(core, more_games);
    frame_cost::measure(core, &games);
    press_to_picture::alone(core, &games);
    press_to_picture::in_a_match(core);
    lag_against_round_trip(core);
    traffic_and_processor(core);
    crate::voice_cost::measure();
    crate::relay_cost::measure(core);
    crate::spectators::measure(core);
    crate::browser_bench::measure(core);
    memory(core);
}
