//! Contra Link, the cores that the tests put inside it, and their games.

use std::{
    ffi::CString,
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use tempfile::TempDir;

use crate::{
    built_library,
    frontend::Frontend,
    games, project_file,
    remote::{Setup, skip_the_hint},
    room_screen::{AtThePad, L2},
};

/// The id of the core in `tests/cores`. Its game is a text of words, each of which changes how the core behaves.
pub const TEST_CORE: &str = "contra_test";
/// It is in Debian's main archive, so CI can install it.
pub const FREE_SNES_CORE: &str = "bsnes_mercury_performance";
/// So is this.
pub const PC_ENGINE_CORE: &str = "mednafen_pce_fast";

/// A core that Contra Link is tested with.
pub struct TestedSystem {
    pub name: &'static str,
    pub core: &'static str,
    pub extensions: &'static [&'static str],
}

pub const TESTED_SYSTEMS: [TestedSystem; 5] = [
    TestedSystem { name: "SNES", core: "snes9x", extensions: &["sfc", "smc"] },
    TestedSystem { name: "SNES", core: FREE_SNES_CORE, extensions: &["sfc", "smc"] },
    TestedSystem { name: "Mega Drive", core: "genesis_plus_gx", extensions: &["md", "gen", "bin"] },
    TestedSystem { name: "Master System", core: "genesis_plus_gx", extensions: &["sms"] },
    TestedSystem { name: "PC Engine", core: PC_ENGINE_CORE, extensions: &["pce"] },
];

impl TestedSystem {
    /// At most `count` of this system's games in those folders, spread evenly over their names. With none, the SNES has the
    /// tests' own game.
    pub fn games(&self, folders: &[String], count: usize) -> Vec<PathBuf> {
        let found = folders.iter().flat_map(|folder| games::with_extensions(folder.as_ref(), self.extensions));
        // A README.md is not a Mega Drive game.
        let found = Vec::from_iter(found.filter(|game| fs::read_to_string(game).is_err()));
        if found.is_empty() && self.extensions.contains(&"sfc") {
            return vec![project_file(PADS_GAME)];
        }
        found.iter().step_by(found.len().div_ceil(count).max(1)).cloned().collect()
    }
}

const PADS_GAME: &str = "tests/cores/game/pads.sfc";

/// Where the SNES game and the PC Engine game keep things in RAM.
pub mod pads {
    /// Two bytes for each on the SNES, and one on the PC Engine.
    pub const PADS: usize = 0x10;
}

/// Where the test core keeps things in RAM.
pub mod test_ram {
    /// Two bytes for each, with libretro's ids as the numbers of the bits.
    pub const PADS: usize = 12;
    pub const STEP_OPTION: usize = 20;
    pub const REGION_OPTION: usize = 21;
    pub const CHEATS: usize = 22;
    /// The second port's device, over 256.
    pub const DEVICE: usize = 23;
    pub const MOUSE_X: usize = 24;
    /// The core never writes to it.
    pub const SPARE: usize = 100;
    /// The address of RAM in the memory map.
    pub const MAPPED_AT: usize = 0x1000;
}

pub fn pads_game() -> Vec<u8> {
    fs::read(project_file(PADS_GAME)).unwrap()
}

pub fn pc_engine_game() -> Vec<u8> {
    games::assemble("tests/cores/game/pce-pads.s", "tests/cores/game/hucard.cfg")
}

pub fn built_link() -> PathBuf {
    built_library("contra_link_libretro")
}

pub fn is_link(core: &Path) -> bool {
    core.file_name().unwrap().to_string_lossy().contains("contra_link_libretro")
}

pub fn file_name(core: &str) -> String {
    format!("{core}_libretro.so")
}

/// The test core, or one of Debian's.
pub fn library(core: &str) -> PathBuf {
    if core == TEST_CORE {
        return built_library("contra_test_core");
    }
    let path = games::nestopia().with_file_name(file_name(core));
    assert!(path.exists(), "{} is missing. The make targets install what they need.", path.display());
    path
}

/// Puts that core and its info file in `cores`, inside the frontend's folder.
pub fn install(folder: &Path, core: &str) {
    let (cores, info_name) = (folder.join("cores"), format!("{core}_libretro.info"));
    let info = match core {
        TEST_CORE => b"corename = \"Contra Test Core\"\nsupported_extensions = \"testgame\"\n".to_vec(),
        _ => fs::read(games::file_of_package("libretro-core-info", &format!("/{info_name}"))).unwrap(),
    };
    fs::create_dir_all(&cores).unwrap();
    symlink(library(core), cores.join(file_name(core))).unwrap();
    fs::write(cores.join(info_name), info).unwrap();
}

/// On its front page. In Contra Link, L is the game's.
pub fn open_room_screen<P: AtThePad>(player: &P) -> &P {
    if player.focus() != "closed" {
        player.tap(L2);
    }
    player.tap(L2);
    player
}

impl Setup {
    /// It plays that game in Contra Link, with only that core installed.
    pub fn with_link(self, core: &str, file_name: &str, game: &[u8]) -> Self {
        install(self.folder.path(), core);
        Self { core: built_link(), ..self }.with_game(file_name, game)
    }
}

/// A computer with some cores on it, for a frontend in this process.
pub struct Computer(TempDir);

impl Computer {
    pub fn with(cores: &[&str]) -> Self {
        let computer = Self(tempfile::tempdir().unwrap());
        skip_the_hint(&computer.folder());
        for core in cores {
            install(&computer.folder(), core);
        }
        computer
    }

    /// The frontend's. Its cores are in `cores` inside it, and its options in `config` beside it.
    pub fn folder(&self) -> PathBuf {
        self.0.path().join("system")
    }

    /// `path` starts from the frontend's folder.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder().join(path);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, content)).unwrap();
        path
    }

    pub fn link(&self) -> Frontend {
        Frontend::new(&built_link(), &self.folder())
    }

    /// With the test core's game of those words loaded.
    pub fn test_game(&self, words: &str) -> Frontend {
        let frontend = self.link();
        frontend.load_file(&self.write("game.testgame", words));
        frontend
    }

    /// That core by itself, with its default options.
    pub fn direct(&self, core: &str) -> Frontend {
        let frontend = Frontend::new(&library(core), &self.folder());
        // The mock frontend reads only the first form of other cores' options, in which the default comes first.
        frontend.desk(|desk| desk.options_version = 0);
        frontend.set_environment();
        frontend.desk(|desk| {
            let defaults = desk.declared.iter().map(|(key, values)| (key.clone(), CString::new(&*values[0]).unwrap()));
            desk.options = defaults.collect();
        });
        frontend
    }
}
