//! Gets the benchmarks' games past their menus.

use std::{
    collections::HashSet,
    fs,
    ops::Range,
    path::{Path, PathBuf},
};

use contra_tests::{
    frontend::Frontend,
    games, project_file,
    remote::skip_the_hint,
    room_screen::{A, START},
    scripts,
};
use libretro_rs::sys::RETRO_DEVICE_JOYPAD;

/// A stretch of the script in which it presses no Start.
pub(crate) const FRAMES_OF_PLAY: Range<u32> = 500..740;
/// The presses that may get a game past its menus.
const WAYS_IN: [&[u16]; 7] =
    [&[], &[START], &[START, A], &[START; 2], &[START, START, A, A], &[START; 3], &[START, A, START, A, START, A]];

/// It is also the frontend's system folder.
pub(crate) fn screenshot_folder() -> PathBuf {
    project_file("target/screenshots/bench")
}

/// A game, and the presses that start it.
pub(crate) struct InPlay {
    pub(crate) game: PathBuf,
    way_in: &'static [u16],
}

impl InPlay {
    /// Those that both this core and Nestopia load. With no games or folders named, it takes the built-in game and `efp`.
    pub(crate) fn find_all(core: &Path, games_and_folders: &[String]) -> Vec<Self> {
        let games_at = |path: PathBuf| if path.is_dir() { games::in_folder(&path) } else { vec![path] };
        let mut games: Vec<_> = games_and_folders.iter().map(PathBuf::from).flat_map(games_at).collect();
        if games.is_empty() {
            games = vec![games::built_in(), games::efp()];
        }
        let folder = screenshot_folder();
        skip_the_hint(&folder);
        let find = |game: &PathBuf| {
            let loads = |core: &Path| Frontend::new(core, &folder).load(Some((game, &fs::read(game).unwrap())));
            if !loads(core) || !loads(&games::nestopia()) {
                println!("One of the cores refuses {}.\n", game.display());
                return None;
            }
            Some(Self::find(core, game, &folder))
        };
        games.iter().filter_map(find).collect()
    }

    /// Takes the way in after which the picture changes most often, and leaves a screenshot to show that it is of play.
    fn find(core: &Path, game: &Path, folder: &Path) -> Self {
        let frontend = Frontend::new(core, folder);
        frontend.set_option("contra_run_ahead", "off");
        let pictures = |in_play: &Self| {
            in_play.start(&frontend);
            let picture = |frame| {
                scripts::play_frame(&frontend, frame);
                frontend.hashes().1
            };
            FRAMES_OF_PLAY.map(picture).collect::<HashSet<_>>().len()
        };
        let ways = WAYS_IN.map(|way_in| Self { game: game.into(), way_in });
        let liveliest = ways.into_iter().max_by_key(pictures).unwrap();
        pictures(&liveliest);
        frontend.screenshot(&folder.join(game.file_name().unwrap()).with_extension("png"));
        liveliest
    }

    pub(crate) fn name(&self) -> String {
        self.game.file_stem().unwrap().display().to_string()
    }

    pub(crate) fn start(&self, frontend: &Frontend) {
        frontend.load_file(&self.game);
        // Nestopia reads no pad until it is told of one.
        for port in 0..2 {
            frontend.plug_in(port, RETRO_DEVICE_JOYPAD);
        }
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
}
