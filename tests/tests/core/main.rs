//! The built library, through its C interface. Matches are between processes, over iroh on loopback.

mod bad_peers;
mod boards;
mod cartridges;
mod cheats;
mod desyncs;
mod feel;
mod files;
mod flash;
mod four_players;
mod hardware;
mod hotkeys;
mod interface;
mod layers;
mod link_determinism;
mod link_library;
mod link_loading;
mod link_matches;
mod link_pass_through;
mod link_saves;
mod link_trust;
mod matches;
mod mats;
mod options;
mod other_saves;
mod overclock;
mod palettes;
mod parties;
mod patches;
mod picking_games;
mod replays;
mod room_screen;
mod rooms;
mod run_ahead;
mod save_layouts;
mod saves;
mod scripted_peer;
mod spectators;
mod states;
mod survival;
mod voice;
mod zapper;

use std::{path::Path, sync::LazyLock};

use contra_tests::{built_core, frontend::Frontend, games::WITNESS, remote::skip_the_hint};

/// A frontend in this process, which never goes online.
fn frontend() -> Frontend {
    static FOLDER: LazyLock<&Path> = LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
        skip_the_hint(folder);
        folder
    });
    Frontend::new(&built_core(), &FOLDER)
}

fn load(frontend: &Frontend, rom: &[u8]) -> bool {
    frontend.load(Some((Path::new("game.nes"), rom)))
}

/// The witness cartridge, past its start.
fn witness() -> Frontend {
    let frontend = frontend();
    assert!(load(&frontend, &WITNESS));
    frontend.run_frames(10);
    frontend
}
