//! The browser's part of `make gate`: long matches between two Chromiums, with cuts.

use std::{
    thread::sleep,
    time::{Duration, SystemTime},
};

use contra_tests::{
    network::{GUEST, HOST, Network, SERVERS},
    switch::Link,
};

const MATCHES: u64 = 10;
const FRAMES: usize = 6000;
const CUT: Duration = Duration::from_secs(5);
const MAX_HELD_PERCENT: f64 = 0.25;
const MAX_RESUME_MS: f64 = 1000.0;

fn match_with_cuts(seed: u64) -> bool {
    let network = Network::new(Link::GATE, seed);
    let (_server, site) = (network.start_server(SERVERS[0]), network.start_site());
    let [host, guest] = [HOST, GUEST].map(|machine| network.player(machine, &[]).start_chromium());
    guest.open(&site.address).add_game().play("witness");
    let link = host.watch_confirmed_frames().open(&site.address).add_game().click("Host witness").link();
    guest.fill("Code or link", &format!("{link}\n")).wait_to_see("direct");
    for tab in [&host, &guest] {
        tab.mash(5.0);
    }

    let play_for = |frames: usize| sleep(Duration::from_secs_f64(frames as f64 / 60.0));
    let cuts_ended = [1500 + seed as usize * 37, 2500 - seed as usize * 37].map(|frames| {
        play_for(frames);
        network.set_cut(GUEST, true);
        sleep(CUT);
        network.set_cut(GUEST, false);
        SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64() * 1e3
    });
    play_for(FRAMES - 4000 + 200);
    let confirmed_at = host.frames_confirmed_at();
    let resume_ms =
        cuts_ended.map(|end| confirmed_at.iter().find(|&&at| at > end).map_or(f64::INFINITY, |at| at - end));

    let reports = [guest.finish("guest"), host.finish("host")];
    let field = |pointer: &str| reports.each_ref().map(|report| report.pointer(pointer).unwrap().as_u64().unwrap());
    let (frames, hashes, desyncs) = (field("/frames"), field("/hashes_compared"), field("/desyncs"));
    let holds =
        ["late_input", "clock_sync", "slow_replay", "pause"].map(|cause| field(&format!("/held_frames/{cause}")));
    let held = [0, 1].map(|side| 100.0 * holds.iter().map(|hold| hold[side]).sum::<u64>() as f64 / frames[side] as f64);
    println!(
        "browser match {seed}: frames {frames:?}, hashes {hashes:?}, desyncs {desyncs:?}, held {held:.2?} %, \
         resumed after {resume_ms:.0?} ms"
    );
    frames.iter().all(|&frames| frames >= FRAMES as u64)
        && desyncs == [0, 0]
        && held.iter().all(|&held| held < MAX_HELD_PERCENT)
        && resume_ms.iter().all(|&ms| ms <= MAX_RESUME_MS)
}

/// One at a time, since two browsers keep a small computer busy.
pub(crate) fn run() -> bool {
    let passed =
        (0..MATCHES).filter(|&seed| std::panic::catch_unwind(|| match_with_cuts(seed)).unwrap_or(false)).count();
    println!("{passed} of {MATCHES} matches between browsers passed.");
    passed as u64 == MATCHES
}
