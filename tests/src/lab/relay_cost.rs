//! What a relayed match costs the relay.

use std::{fs, path::Path, thread, time::Duration};

use contra_tests::{
    pair::Pair,
    remote::Setup,
    routers::{Internet, Router},
};

const SECONDS: u64 = 20;

fn processor_nanoseconds(process: u32) -> u64 {
    let of_thread = |thread: fs::DirEntry| {
        fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse::<u64>().ok()
    };
    fs::read_dir(format!("/proc/{process}/task")).unwrap().flatten().filter_map(of_thread).sum()
}

pub(crate) fn measure(core: &Path) {
    let internet = Internet::new([Router::SymmetricNat; 2]);
    let player = |home, name| Setup { core: core.into(), ..internet.player(home, name, &internet.config) };
    let pair = Pair::load(&player(0, "Ada"), &player(1, "Ben")).join();
    pair.mash(5.0).host.play(300);
    let relay = internet.relay.as_ref().unwrap().0.id();
    let sample = || {
        [
            internet.relay_counter("IpExtOutOctets"),
            internet.relay_counter("IpExtInOctets"),
            processor_nanoseconds(relay),
        ]
    };
    let before = sample();
    thread::sleep(Duration::from_secs(SECONDS));
    let after = sample();
    let [sent, received, busy] = [0, 1, 2].map(|at| (after[at] - before[at]) as f64 / SECONDS as f64);
    println!(
        "For one match a relay sends {:.1} kB/s, receives {:.1} kB/s and takes {:.2}% of a core: {:.0} matches a core, and {:.0} for 100 Mbit/s.",
        sent / 1e3,
        received / 1e3,
        busy / 1e7,
        1e9 / busy,
        100e6 / 8.0 / sent.max(received),
    );
}
