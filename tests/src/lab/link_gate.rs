//! Contra Link's part of `make gate`: real games on each tested system, over the 80 ms link with cuts.

use std::{fs, panic, path::Path, thread, time::Duration};

use contra_tests::{
    link::{self, TESTED_SYSTEMS, TestedSystem},
    link_machines,
    network::{GUEST, HOST, Network},
    pair::Pair,
    player::Order,
    remote::{SAFE_BUTTONS, Setup},
    room_screen::{L, R, START},
    switch::Link,
};

const GAMES_OF_EACH_SYSTEM: usize = 3;
/// Before, between and after the cuts.
const FRAMES_OF_PLAY: u32 = 700;
const FRAMES_WITH_ROLLBACKS: u32 = 400;
const CUT: Duration = Duration::from_secs(5);
/// A guest sends a hash for every 50th frame.
const FEWEST_HASHES: u64 = 30;

fn match_with_cuts(core: &Path, system: &TestedSystem, game: &Path, seed: u64) -> bool {
    let network = Network::new(Link::GATE, seed);
    network.rules().carries_multicast = true;
    let (name, file) = (game.file_name().unwrap().to_string_lossy(), fs::read(game).unwrap());
    let [host, guest] = [HOST, GUEST].map(|machine| Setup {
        core: core.into(),
        seed: seed * 2 + machine as u64,
        ..network.player(machine, &[]).with_link(system.core, &name, &file)
    });
    let pair = Pair::load(&host, &guest).set("network", "lan").join();
    // Start gets most games past their menus.
    pair.host.order(Order::Mash { buttons: SAFE_BUTTONS | START, rate: 8.0 });
    pair.guest.order(Order::Mash { buttons: SAFE_BUTTONS | L | R, rate: 8.0 });
    for _ in 0..2 {
        pair.host.play(FRAMES_OF_PLAY);
        network.set_cut(GUEST, true);
        thread::sleep(CUT);
        network.set_cut(GUEST, false);
    }
    pair.host.play(FRAMES_OF_PLAY);
    pair.guest.photograph(&format!("gate-{}-{name}", system.core));

    let reports = pair.both().map(|player| player.finish());
    let field = |name: &str| reports.each_ref().map(|report| report[name].as_u64().unwrap());
    let [hashes, desyncs, rollbacks, reconnections, checked] =
        ["hashes_compared", "desyncs", "rollbacks", "reconnections", "reconnections_hash_checked"].map(field);
    println!(
        "{}, {}, {name}: hashes {hashes:?}, desyncs {desyncs:?}, rollbacks {rollbacks:?}, reconnections {reconnections:?}, \
         of them hash-checked {checked:?}",
        system.name, system.core
    );
    hashes[0] >= FEWEST_HASHES && desyncs == [0, 0] && reconnections == [2, 2] && checked == reconnections
}

/// Plays at most `count` games of each system with no network and at full speed, as a host and a guest who rolls back.
pub(crate) fn check_exactness(folders: &[String], count: usize) -> bool {
    let mut has_passed = true;
    for system in &TESTED_SYSTEMS {
        let (library, mut exact) = (link::library(system.core), 0);
        let games = system.games(folders, count);
        for game in &games {
            let [mut host, mut guest] = [(); 2].map(|()| link_machines::load(&library, game));
            match link_machines::play_with_rollbacks(&mut host, &mut guest, FRAMES_WITH_ROLLBACKS) {
                Ok(()) => exact += 1,
                Err(what) => println!("{}, {}: {what}", system.core, game.display()),
            }
        }
        println!("{}, {}: {exact} of {} games came through rollbacks exactly.", system.name, system.core, games.len());
        has_passed &= exact == games.len();
    }
    has_passed
}

pub(crate) fn run(core: &Path, folders: &[String]) -> bool {
    let (mut played, mut passed) = (0, 0);
    for system in &TESTED_SYSTEMS {
        let games = system.games(folders, GAMES_OF_EACH_SYSTEM);
        if games.is_empty() {
            println!("{}: NOT PLAYED. Name a folder with a .{} game in LINK_GAMES.", system.name, system.extensions[0]);
        }
        for game in games {
            played += 1;
            passed += u64::from(panic::catch_unwind(|| match_with_cuts(core, system, &game, played)).unwrap_or(false));
        }
    }
    println!("{passed} of {played} matches in Contra Link passed.");
    check_exactness(folders, GAMES_OF_EACH_SYSTEM) && passed == played
}
