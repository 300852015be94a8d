//! The program behind the tests' players and servers, and behind the make targets that measure the core.

mod allocations;
mod bench;
mod browser_bench;
mod browser_gate;
mod capacity;
mod collections;
mod compare;
mod frame_cost;
mod gate;
mod in_play;
mod library_cost;
mod link_bench;
mod link_gate;
mod plot;
mod press_to_picture;
mod relay_cost;
mod spectators;
mod training;
mod voice_cost;

use std::{path::Path, process::ExitCode};

use contra_tests::{player, scripts, services};

use crate::in_play::InPlay;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [task, path, rest @ ..] = &arguments[..] else { return usage() };
    let path = std::path::absolute(path).unwrap();
    let mut passed = true;
    match (task.as_str(), rest) {
        ("player", [folder, seed]) => player::serve(&path, folder.as_ref(), seed.parse().unwrap()),
        ("server", []) => services::serve(&path, None),
        ("server", [bytes_a_second]) => services::serve(&path, bytes_a_second.parse().ok()),
        ("hashes", []) => print!("{}", scripts::committed_hashes(&path)),
        ("test-threads", []) => println!("{}", capacity::test_threads(&path)),
        ("train", []) => training::train(&path),
        ("bench", games) => bench::run(&path, games),
        ("frame-cost", games) => frame_cost::measure(&path, &InPlay::find_all(&path, games)),
        ("press-to-picture", games) => press_to_picture::alone(&path, &InPlay::find_all(&path, games)),
        ("run-ahead-match", []) => press_to_picture::in_a_match(&path),
        ("relay-cost", []) => relay_cost::measure(&path),
        ("spectators", []) => spectators::measure(&path),
        ("library-cost", []) => library_cost::measure(),
        ("voice-cost", []) => voice_cost::measure(),
        ("gate", []) => passed = gate::run(&path) & browser_gate::run(),
        ("link-bench", folders) => link_bench::run(&path, folders),
        ("link-cost", folders) => link_bench::pass_through_cost(&path, folders),
        ("link-lag", []) => link_bench::lag_in_retroarch(&path),
        ("link-exactness", folders) => passed = link_gate::check_exactness(folders, usize::MAX),
        ("link-gate", folders) => passed = link_gate::run(&path, folders),
        ("browser-bench", []) => browser_bench::measure(&path),
        ("browser-gate", []) => passed = browser_gate::run(),
        ("compare", [folder]) => compare::run(&path, Path::new(folder)),
        ("games", [folder]) => passed = collections::play_games(&path, Path::new(folder)),
        ("test-roms", [folder]) => passed = collections::run_test_roms(&path, Path::new(folder)),
        _ => return usage(),
    }
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn usage() -> ExitCode {
    eprintln!(
        "Usage: contra-lab hashes|test-threads|train|gate|relay-cost|run-ahead-match|spectators|voice-cost|library-cost CORE, \
        browser-bench|browser-gate CORE, \
        link-bench|link-cost|link-exactness|link-gate LINK_CORE [FOLDER...], link-lag LINK_CORE, \
        bench|frame-cost|press-to-picture CORE [GAME or FOLDER...], or games|test-roms|compare CORE FOLDER"
    );
    ExitCode::FAILURE
}
