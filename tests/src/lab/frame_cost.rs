//! What a frame costs, beside Nestopia's. `docs/performance.md` gives the method.

use std::{
    collections::HashSet,
    fs,
    hint::black_box,
    path::{Path, PathBuf},
    time::Instant,
};

use contra_nes::{Cartridge, Console, Controls, Output};
use contra_tests::{
    frontend::Frontend,
    games,
    lag::median,
    project_file,
    remote::skip_the_hint,
    room_screen::{A, START},
    scripts,
};

use crate::bench::time;

const TURNS: usize = 3;
const TIMED_FRAMES: u32 = 240;
/// From here on, the script presses no Start.
const FIRST_FRAME_OF_PLAY: u32 = 500;
/// The presses that may get a game past its menus.
const WAYS_IN: [&[u16]; 7] =
    [&[], &[START], &[START, A], &[START; 2], &[START, START, A, A], &[START; 3], &[START, A, START, A, START, A]];

/// A game, and the presses that start it.
struct InPlay {
    game: PathBuf,
    way_in: &'static [u16],
}

impl InPlay {
    /// Takes the way in after which the picture changes most often, and leaves a screenshot to show that it is of play.
    fn find(core: &Path, game: &Path, folder: &Path) -> Option<Self> {
        let frontend = Frontend::new(core, folder);
        frontend.load(Some((game, &fs::read(game).unwrap()))).then_some(())?;
        let pictures = |in_play: &Self| {
            in_play.start(&frontend);
            let picture = |frame| {
                scripts::play_frame(&frontend, FIRST_FRAME_OF_PLAY + frame);
                frontend.hashes().1
            };
            (0..TIMED_FRAMES).map(picture).collect::<HashSet<_>>().len()
        };
        let liveliest = WAYS_IN.map(|way_in| Self { game: game.into(), way_in }).into_iter().max_by_key(pictures)?;
        pictures(&liveliest);
        frontend.screenshot(&folder.join(game.file_name()?).with_extension("png"));
        Some(liveliest)
    }

    fn start(&self, frontend: &Frontend) {
        frontend.load_file(&self.game);
        let hold = |pad, frames| {
            frontend.desk(|desk| desk.pads = [pad, 0, 0, 0]);
            frontend.run_frames(frames);
        };
        hold(0, 150);
        for &button in self.way_in {
            hold(button, 6);
            hold(0, 84);
        }
        hold(0, 120);
    }

    /// The mean time of a shown frame and of a hidden one, in microseconds, over the same stretch of play.
    fn turn(&self, core: &Path, folder: &Path) -> [f64; 2] {
        let frontend = Frontend::new(core, folder);
        self.start(&frontend);
        frontend.desk(|desk| desk.state_context = 1);
        let start = frontend.save_state().unwrap();
        [false, true].map(|hides_output| {
            assert!(frontend.load_state(&start));
            frontend.desk(|desk| desk.hides_output = hides_output);
            let began = Instant::now();
            for frame in 0..TIMED_FRAMES {
                scripts::play_frame(&frontend, FIRST_FRAME_OF_PLAY + frame);
            }
            began.elapsed().as_secs_f64() * 1e6 / f64::from(TIMED_FRAMES)
        })
    }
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

/// With no games or folders named, it takes the built-in game and `efp`.
pub(crate) fn measure(core: &Path, games_and_folders: &[String]) {
    let games_at = |path: PathBuf| if path.is_dir() { games::in_folder(&path) } else { vec![path] };
    let mut games: Vec<_> = games_and_folders.iter().map(PathBuf::from).flat_map(games_at).collect();
    if games.is_empty() {
        games = vec![games::built_in(), games::efp()];
    }
    let (folder, nestopia) = (project_file("target/screenshots/bench"), games::nestopia());
    skip_the_hint(&folder);
    println!("| Game | Nestopia, µs | Shown | Hidden | Snapshot and restore, µs |\n|---|---|---|---|---|");
    let mut ratios = [Vec::new(), Vec::new()];
    for game in &games {
        let name = game.file_stem().unwrap().display();
        let nestopia_loads = || Frontend::new(&nestopia, &folder).load(Some((game, &fs::read(game).unwrap())));
        let Some(in_play) = InPlay::find(core, game, &folder).filter(|_| nestopia_loads()) else {
            println!("| {name} | One of the cores refuses it | | | |");
            continue;
        };
        let turn = |_| (in_play.turn(core, &folder), in_play.turn(&nestopia, &folder)[0]);
        let turns: Vec<_> = (0..TURNS).map(turn).collect();
        let theirs = median(turns.iter().map(|(_, theirs)| *theirs).collect());
        let [shown, hidden] =
            [0, 1].map(|kind| median(turns.iter().map(|(ours, theirs)| ours[kind] / theirs).collect()));
        println!("| {name} | {theirs:.0} | {shown:.2} | {hidden:.2} | {:.1} |", snapshot_cost(game));
        ratios[0].push(shown);
        ratios[1].push(hidden);
    }
    let [shown, hidden] = ratios.clone().map(median);
    println!("| Median of {} | | {shown:.2} | {hidden:.2} | |", ratios[0].len());
    let [shown, hidden] = ratios.map(|ratios| ratios.into_iter().fold(0.0, f64::max));
    println!("| Worst | | {shown:.2} | {hidden:.2} | |\n");
}
