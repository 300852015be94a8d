//! `make gate`: long matches and a long run of rollbacks, which take too long for CI.

use std::{path::Path, thread, time::Duration};

use contra_tests::{
    frontend::Frontend,
    games,
    network::{GUEST, HOST, Network, SERVERS},
    pair::Pair,
    remote::Setup,
    scripts,
    switch::Link,
};

const TEN_MINUTES: u32 = 36_000;

pub(crate) fn pair(core: &Path, network: &Network, relays: &[usize], seed: u64) -> Pair {
    let [host, guest] = [HOST, GUEST].map(|machine| Setup {
        core: core.into(),
        seed: seed * 2 + machine as u64,
        ..network.player(machine, relays)
    });
    Pair::load(&host, &guest)
}

/// Each player's threads and descriptors.
fn in_use(pair: &Pair) -> [(usize, usize); 2] {
    pair.both().map(|player| player.look().resources).map(|now| (now.threads, now.descriptors))
}

fn match_with_cuts(core: &Path, seed: u64) -> bool {
    let network = Network::new(Link::GATE, seed);
    network.rules().carries_multicast = true;
    let pair = pair(core, &network, &[], seed).set("network", "lan");
    let idle = in_use(&pair);
    let pair = pair.join();
    let start = pair.mash(5.0).host.look().frame();
    let reach = |frames| pair.host.wait_within(Duration::from_secs(90), |view| view.frame() >= start + frames);
    for frames in [1500, 4000] {
        reach(frames + seed as u32 * 37);
        network.set_cut(GUEST, true);
        thread::sleep(Duration::from_secs(5));
        network.set_cut(GUEST, false);
    }
    reach(6000);
    pair.assert_in_sync();
    let reports = pair.both().map(|player| player.finish());
    let field = |name: &str| reports.each_ref().map(|report| report[name].as_u64().unwrap());
    let (reconnections, checked) = (field("reconnections"), field("reconnections_hash_checked"));
    println!(
        "match {seed}: hashes {:?}, reconnections {reconnections:?}, of them hash-checked {checked:?}",
        field("hashes_compared")
    );
    reconnections == [2, 2] && checked == reconnections && in_use(&pair) == idle
}

fn long_match(core: &Path, name: &str, link: Link, expires_nat: bool) -> bool {
    let network = Network::new(link, 1);
    let _server = network.start_server(SERVERS[0]);
    for machine in [HOST, GUEST] {
        network.renew_nat(machine);
    }
    let pair = pair(core, &network, &SERVERS[..1], 1).join();
    for player in pair.mash(5.0).both().iter() {
        player.watch();
    }
    for minute in 0..10 {
        // Each look costs the player a little, so there are few.
        thread::sleep(Duration::from_secs(if minute == 0 { 30 } else { 60 }));
        if expires_nat {
            network.renew_nat([GUEST, HOST][minute % 2]);
        }
    }
    pair.host.wait(|view| view.tally.runs >= TEN_MINUTES);
    let held = pair.assert_in_sync().map(|view| 100.0 * f64::from(view.tally.held) / f64::from(view.tally.runs));
    let report = pair.guest.finish();
    println!("{name}: held {held:.2?} %, delay {}, relayed {}", report["delay_frames"]["p50"], report["relayed"]);
    held.iter().all(|&held| held <= 1.0)
}

fn constant_rollbacks(core: &Path) -> bool {
    let folder = contra_tests::remote::folder_without_hint();
    let frontend = Frontend::new(core, folder.path());
    let [straight, rolled] = [scripts::play, scripts::play_with_rollbacks].map(|play| {
        frontend.load_file(&games::built_in());
        play(&frontend, 0..100_000)
    });
    let equal = straight.iter().zip(&rolled).filter(|(straight, rolled)| straight == rolled).count();
    println!("100,000 frames with rollbacks: {equal} of {} hashes of RAM and picture equal", straight.len());
    equal == 2000
}

/// Runs them at once, and counts those that pass.
fn together<'a>(jobs: impl IntoIterator<Item = impl FnOnce() -> bool + Send + 'a>) -> usize {
    thread::scope(|scope| {
        let threads: Vec<_> = jobs.into_iter().map(|job| scope.spawn(job)).collect();
        threads.into_iter().filter_map(|thread| thread.join().ok()).filter(|&passed| passed).count()
    })
}

pub(crate) fn run(core: &Path) -> bool {
    let far = Link { round_trip_ms: 330.0, loss: 0.03, ..Link::GATE };
    let long = [("NAT mapping expiring every 60 s", Link::GATE, true), ("330 ms with 3% loss", far, false)];
    let long = together(long.map(|(name, link, expires_nat)| move || long_match(core, name, link, expires_nat)));
    let (mut finished, mut exact) = (0, false);
    thread::scope(|scope| {
        scope.spawn(|| exact = constant_rollbacks(core));
        finished =
            (0..5).map(|round| together([0, 1].map(|lane| move || match_with_cuts(core, round * 2 + lane)))).sum();
    });
    println!("{finished} of 10 matches with cuts passed, and {long} of 2 long ones.");
    finished == 10 && long == 2 && exact
}
