//! What a frame costs, beside Nestopia's. `docs/performance.md` gives the method.

use std::{fs, hint::black_box, path::Path, time::Instant};

use contra_nes::{Cartridge, Console, Controls, Output};
use contra_tests::{frontend::Frontend, games, lag::median, scripts};

use crate::{
    bench::time,
    in_play::{FRAMES_OF_PLAY, InPlay, screenshot_folder},
};

const TURNS: usize = 3;

/// The mean time of a run from that state on, in microseconds.
fn time_play(frontend: &Frontend, start: &[u8]) -> f64 {
    assert!(frontend.load_state(start));
    let began = Instant::now();
    for frame in FRAMES_OF_PLAY {
        scripts::play_frame(frontend, frame);
    }
    began.elapsed().as_secs_f64() * 1e6 / FRAMES_OF_PLAY.len() as f64
}

fn nestopias_turn(game: &InPlay) -> f64 {
    let frontend = Frontend::new(&games::nestopia(), &screenshot_folder());
    game.start(&frontend);
    time_play(&frontend, &frontend.save_state().unwrap())
}

/// A shown frame, a hidden one, and a shown one with run-ahead on Auto, each over the same stretch of play.
fn contras_turn(core: &Path, game: &InPlay) -> [f64; 3] {
    let frontend = Frontend::new(core, &screenshot_folder());
    game.start(&frontend);
    let start = frontend.save_state().unwrap();
    // Auto starts from 0, so it is timed only once it has seen this play.
    time_play(&frontend, &start);
    let with_auto = time_play(&frontend, &start);
    frontend.set_option("contra_run_ahead", "off");
    let shown = time_play(&frontend, &start);
    frontend.desk(|desk| {
        desk.state_context = 1;
        desk.hides_output = true;
    });
    [shown, time_play(&frontend, &start), with_auto]
}

/// A snapshot and a restore, as a session takes them: round a ring of 128.
fn snapshot_cost(game: &Path) -> f64 {
    let cartridge = Cartridge::parse(&fs::read(game).unwrap(), "").unwrap();
    let mut console = Console::new(&cartridge, cartridge.region()).unwrap();
    console.run_frame(Controls::default(), Output::default()).unwrap();
    let mut ring = vec![console.snapshot(); 128];
    time(2000, |run| {
        console.capture(black_box(&mut ring[run as usize % 128]));
        console.restore(black_box(&ring[(run as usize + 64) % 128]));
    })
}

pub(crate) fn measure(core: &Path, games: &[InPlay]) {
    println!("| Game | Nestopia, µs | Shown | Hidden | With Auto | Snapshot and restore, µs |");
    println!("|---|---|---|---|---|---|");
    let mut ratios = [Vec::new(), Vec::new(), Vec::new()];
    for game in games {
        let turns: Vec<_> = (0..TURNS).map(|_| (contras_turn(core, game), nestopias_turn(game))).collect();
        let theirs = median(turns.iter().map(|(_, theirs)| *theirs).collect());
        let shares = [0, 1, 2].map(|kind| median(turns.iter().map(|(ours, theirs)| ours[kind] / theirs).collect()));
        println!("| {} | {theirs:.0} | {} | {:.1} |", game.name(), columns(shares), snapshot_cost(&game.game));
        for (ratios, share) in ratios.iter_mut().zip(shares) {
            ratios.push(share);
        }
    }
    println!("| Median of {} | | {} | |", games.len(), columns(ratios.clone().map(median)));
    println!("| Worst | | {} | |\n", columns(ratios.map(|ratios| ratios.into_iter().fold(0.0, f64::max))));
}

fn columns(shares: [f64; 3]) -> String {
    shares.map(|share| format!("{share:.2}")).join(" | ")
}
