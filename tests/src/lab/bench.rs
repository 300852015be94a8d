//! `make bench`: this core beside Nestopia, and what a match costs. `docs/performance.md` gives the method.

use std::{
    fs,
    hint::black_box,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use contra_console::{Cartridge, Console, Controls, Output};
use contra_tests::{
    frontend::Frontend,
    games,
    lag::{lag_ms, median},
    network::{GUEST, HOST, Network},
    pair::Pair,
    player::Order,
    project_file,
    remote::Setup,
    scripts,
    switch::Link,
};

use crate::{gate, plot};

const TURNS: usize = 5;
const TASKS: [&str; 5] = ["a frame", "save and load", "rollback of 1", "rollback of 8", "rollback of 30"];

/// The median of that many runs, in microseconds.
pub(crate) fn time(runs: u32, mut work: impl FnMut(u32)) -> f64 {
    let timed = |run| {
        let began = Instant::now();
        work(run);
        began.elapsed().as_secs_f64() * 1e6
    };
    median((0..runs).map(timed).collect())
}

fn turn(core: &Path, game: &Path) -> [f64; 5] {
    let frontend = Frontend::new(core, &std::env::temp_dir());
    frontend.load_file(game);
    scripts::play(&frontend, 0..300);
    let frame = time(300, |run| scripts::play_frame(&frontend, 300 + run));
    frontend.desk(|desk| desk.state_context = 1);
    let state = time(100, |_| assert!(frontend.load_state(&frontend.save_state().unwrap())));
    let start = frontend.save_state().unwrap();
    frontend.desk(|desk| desk.hides_output = true);
    let rollback = |depth| {
        time(60 / depth + 3, |_| {
            assert!(frontend.load_state(&start));
            frontend.run_frames(depth);
        })
    };
    [frame, state, rollback(1), rollback(8), rollback(30)]
}

fn beside_nestopia(core: &Path, games: &[PathBuf]) {
    println!("| Contra / Nestopia, in µs | {} | snapshot, restore |\n|---|---|---|---|---|---|---|", TASKS.join(" | "));
    let (nestopia, mut ratios) = (games::nestopia(), Vec::new());
    for game in games {
        let turns: Vec<_> = (0..TURNS).map(|_| [turn(core, game), turn(&nestopia, game)]).collect();
        let costs: [[f64; 2]; 5] =
            std::array::from_fn(|task| [0, 1].map(|core| median(turns.iter().map(|turn| turn[core][task]).collect())));
        let cells = costs.map(|[ours, theirs]| format!("{ours:.0} / {theirs:.0}"));
        let (capture, restore) = snapshot_costs(game);
        println!("| {} | {} | {capture:.1}, {restore:.1} |", game.file_stem().unwrap().display(), cells.join(" | "));
        ratios.push(costs.map(|[ours, theirs]| ours / theirs));
    }
    let medians: Vec<_> =
        (0..TASKS.len()).map(|task| format!("{:.2}", median(ratios.iter().map(|game| game[task]).collect()))).collect();
    println!("| Median ratio | {} | |\n", medians.join(" | "));
}

/// As a session takes them: round a ring of 128.
fn snapshot_costs(game: &Path) -> (f64, f64) {
    let cartridge = Cartridge::parse(&fs::read(game).unwrap(), "").unwrap();
    let mut console = Console::new(&cartridge, cartridge.region()).unwrap();
    (0..120).for_each(|_| _ = console.run_frame(Controls::default(), Output::default()).unwrap());
    let mut ring = vec![console.snapshot(); 128];
    let capture = time(2000, |run| console.capture(black_box(&mut ring[run as usize % 128])));
    (capture, time(2000, |run| console.restore(black_box(&ring[run as usize % 128]))))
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
            pair.both().iter().for_each(|player| _ = player.order(Order::Watch { traces: true }));
            thread::sleep(Duration::from_secs(10));
            let [host, guest] = pair.both().map(|player| player.order(Order::TakeTrace).trace);
            let own = lag_ms(&host, &host, HOST).max(lag_ms(&guest, &guest, GUEST));
            let other = (lag_ms(&host, &guest, HOST) + lag_ms(&guest, &host, GUEST)) / 2.0;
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
    pair.mash(5.0).both().iter().for_each(|player| _ = player.order(Order::Pace(Some(600.0))));
    let [early, late] = [10_000, 100_000].map(|frames| {
        pair.host.wait_within(Duration::from_secs(1800), |view| view.frame() >= frames).resources.resident_kib
    });
    let [alone, early, late] = [alone, early, late].map(|kib| kib as f64 / 1024.0);
    println!(
        "A host takes {alone:.1} MiB alone, {early:.1} after 10,000 frames of a match, and {late:.1} after 100,000."
    );
}

pub(crate) fn run(core: &Path, more_games: &[String]) {
    let games: Vec<_> =
        [games::built_in(), games::efp()].into_iter().chain(more_games.iter().map(PathBuf::from)).collect();
    beside_nestopia(core, &games);
    lag_against_round_trip(core);
    traffic_and_processor(core);
    crate::voice_cost::measure();
    crate::relay_cost::measure(core);
    crate::spectators::measure(core);
    memory(core);
}
