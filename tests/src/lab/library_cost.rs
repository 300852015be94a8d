//! What a library of 10,000 games costs the frame thread, and how soon it is ready.

use std::{
    fs, thread,
    time::{Duration, Instant},
};

use contra_library::{GameFile, GameIdentifier, GameLibrary, GameLoader, Opened, Sources};
use contra_nes::{BUILT_IN_GAME, Cartridge};
use contra_player::{GameId, Library, LibraryEvent};

const GAMES: u32 = 10_000;
const FRAME: Duration = Duration::from_micros(16_639);

/// It reads games as the core does, and switches nothing on.
struct Cartridges;

impl GameIdentifier for Cartridges {
    fn is_game_extension(&self, extension: &str) -> bool {
        extension == "nes"
    }

    fn max_game_len(&self) -> u64 {
        Cartridge::MAX_FILE_LEN as u64
    }

    fn version(&self) -> String {
        String::new()
    }

    fn identify(&self, game: GameFile<'_>) -> Option<GameId> {
        Cartridge::id_of(game.bytes).ok()
    }
}

impl GameLoader for Cartridges {
    type Machine = ();

    fn open(&self, _: GameFile<'_>, _: Option<&[u8]>) -> Result<Opened<()>, String> {
        Ok(Opened { machine: (), save_writer: None, save_problem: None, notices: Vec::new() })
    }
}

pub(crate) fn measure() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = BUILT_IN_GAME.to_vec();
    for number in 0..GAMES {
        *game.last_chunk_mut().unwrap() = number.to_le_bytes();
        fs::write(folder.path().join(format!("Game {number}.nes")), &game).unwrap();
    }
    println!("| {GAMES} games of {} KiB | Search, s | Worst frame's calls, µs | Opening one, ms |", game.len() >> 10);
    println!("|---|---|---|---|");
    for start in ["First start", "Second start"] {
        let own_folder = Some(folder.path().join("contra"));
        let sources = Sources { game_folders: vec![folder.path().into()], own_folder, ..Sources::default() };
        let mut library = GameLibrary::new(Cartridges, sources);
        let (began, mut worst) = (Instant::now(), Duration::ZERO);
        loop {
            let frame_began = Instant::now();
            let is_complete = library.listing().is_complete && library.poll().is_none();
            worst = worst.max(frame_began.elapsed());
            if is_complete {
                break;
            }
            thread::sleep(FRAME);
        }
        let (search, games) = (began.elapsed(), library.listing().games);
        assert_eq!(games.len(), GAMES as usize);
        let began = Instant::now();
        library.open(games[0].id);
        while !library.poll().is_some_and(|event| matches!(event, LibraryEvent::Opened(..))) {
            thread::sleep(Duration::from_micros(100));
        }
        let opening = began.elapsed().as_secs_f64() * 1e3;
        println!("| {start} | {:.2} | {} | {opening:.1} |", search.as_secs_f64(), worst.as_micros());
    }
}
