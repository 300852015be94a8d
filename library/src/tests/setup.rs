//! A toy console, and a computer with RetroArch's folders.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant},
};

use contra_player::{GameId, Library, LibraryEvent, Listing};
use flate2::{Compression, write::DeflateEncoder, write::ZlibEncoder};
use tempfile::TempDir;

use crate::{GameFile, GameIdentifier, GameLibrary, GameLoader, GamePath, LoadedContent, Opened, Sources};

pub(super) const MAX_GAME_LEN: usize = 1000;
const SAVE_LEN: usize = 4;

/// A game is any text that starts with "game", and a patch is added to its end. A save has four bytes.
#[derive(Clone, Default)]
pub(super) struct Toy {
    /// Each game that it has been asked to identify. Holding the lock stops the search.
    pub(super) identified: Arc<Mutex<Vec<String>>>,
    pub(super) time_for_each: Duration,
}

impl GameIdentifier for Toy {
    fn is_game_extension(&self, extension: &str) -> bool {
        extension == "toy"
    }

    fn max_game_len(&self) -> u64 {
        MAX_GAME_LEN as u64
    }

    fn version(&self) -> String {
        "toy".into()
    }

    fn identify(&self, game: GameFile<'_>) -> Option<GameId> {
        let mut text = String::from_utf8_lossy(game.bytes).into_owned();
        if let Some(path) = game.path.map(GamePath::new) {
            text.extend(path.namesakes(&path.folder, "ips").find_map(|patch| fs::read_to_string(patch).ok()));
        }
        assert_ne!(text, "panic");
        self.identified.lock().unwrap().push(text.clone());
        thread::sleep(self.time_for_each);
        text.starts_with("game").then(|| id(&text))
    }
}

impl GameLoader for Toy {
    /// Its save.
    type Machine = String;

    fn open(&self, _: GameFile<'_>, file: Option<&[u8]>) -> Result<Opened<String>, String> {
        let save = file.and_then(|file| file.get(..SAVE_LEN));
        let write = |save: &[u8], file: &mut Vec<u8>| drop(file.splice(..file.len().min(SAVE_LEN), save.to_vec()));
        Ok(Opened {
            machine: String::from_utf8_lossy(save.unwrap_or(b"none")).into(),
            save_writer: Some(Box::new(write)),
            save_problem: (file.is_some() && save.is_none()).then(|| "is truncated".into()),
            notices: Vec::new(),
        })
    }
}

pub(super) fn id(game: &str) -> GameId {
    xxhash_rust::xxh3::xxh3_128(game.as_bytes()).to_le_bytes()
}

pub(super) fn wait_for<T>(mut get: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = get() {
            return found;
        }
        assert!(began.elapsed() < Duration::from_secs(120), "it never happened");
        thread::sleep(Duration::from_millis(1));
    }
}

pub(super) fn zip(members: &[(&str, &str)]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut archive = rawzip::ZipArchiveWriter::new(&mut file);
    for (name, content) in members {
        let (mut entry, config) =
            archive.new_file(*name).compression_method(rawzip::CompressionMethod::DEFLATE).start().unwrap();
        let mut writer = config.wrap(DeflateEncoder::new(&mut entry, Compression::fast()));
        writer.write_all(content.as_bytes()).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    file
}

/// In chunks of five bytes.
pub(super) fn rzip(content: &str) -> Vec<u8> {
    let mut file = [&b"#RZIPv\x01#"[..], &5u32.to_le_bytes(), &(content.len() as u64).to_le_bytes()].concat();
    for chunk in content.as_bytes().chunks(5) {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(chunk).unwrap();
        let packed = encoder.finish().unwrap();
        file.extend((packed.len() as u32).to_le_bytes());
        file.extend(packed);
    }
    file
}

pub(super) struct Computer {
    top: TempDir,
    pub(super) toy: Toy,
}

impl Computer {
    pub(super) fn with(files: &[(&str, &str)]) -> Self {
        let computer = Self { top: tempfile::tempdir().unwrap(), toy: Toy::default() };
        for (path, content) in files {
            computer.write(path, content);
        }
        computer
    }

    pub(super) fn path(&self, path: &str) -> PathBuf {
        self.top.path().join(path)
    }

    /// `TOP` in a text stands for the computer's top folder.
    pub(super) fn write(&self, path: &str, text: &str) {
        self.write_bytes(path, self.with_top(text).as_bytes());
    }

    pub(super) fn with_top(&self, text: &str) -> String {
        text.replace("TOP", &self.top.path().to_string_lossy().replace('\\', "/"))
    }

    pub(super) fn write_bytes(&self, path: &str, bytes: &[u8]) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    /// Every file with `.srm` in its name, as `path=content`.
    pub(super) fn saves(&self) -> Vec<String> {
        let (mut folders, mut saves) = (vec![self.top.path().to_owned()], Vec::new());
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                let name = path.strip_prefix(&self.top).map(Path::to_string_lossy).unwrap().replace('\\', "/");
                if path.is_dir() {
                    folders.push(path);
                } else if name.contains(".srm") {
                    saves.push(format!("{name}={}", String::from_utf8_lossy(&fs::read(path).unwrap())));
                }
            }
        }
        saves.sort();
        saves
    }

    /// `roms/Loaded.toy` is loaded, `games` is a folder of games, and all saves are in `saves`.
    pub(super) fn sources(&self) -> Sources {
        fs::create_dir_all(self.path("games")).unwrap();
        Sources {
            content: LoadedContent::Game(self.path("roms/Loaded.toy")),
            game_folders: vec![self.path("games")],
            system_folder: Some(self.path("retroarch/system")),
            save_folder: Some(self.path("saves")),
            core_name: "Contra".into(),
            own_folder: Some(self.path("retroarch/system/contra")),
            ..Sources::default()
        }
    }

    pub(super) fn start(&self) -> Running {
        self.start_with(self.sources())
    }

    pub(super) fn start_with(&self, sources: Sources) -> Running {
        Running { library: GameLibrary::new(self.toy.clone(), sources), notices: Vec::new() }
    }

    pub(super) fn take_identified(&self) -> Vec<String> {
        std::mem::take(&mut self.toy.identified.lock().unwrap())
    }
}

pub(super) struct Running {
    pub(super) library: GameLibrary<Toy>,
    pub(super) notices: Vec<String>,
}

impl Running {
    pub(super) fn complete_listing(&mut self) -> Listing {
        wait_for(|| Some(self.library.listing()).filter(|listing| listing.is_complete))
    }

    pub(super) fn titles(&mut self) -> Vec<String> {
        self.complete_listing().games.iter().map(|game| game.title.to_string()).collect()
    }

    /// The save that the game starts with.
    pub(super) fn open(&mut self, game: &str) -> Result<String, String> {
        self.library.open(id(game));
        loop {
            match wait_for(|| self.library.poll()) {
                LibraryEvent::Opened(_, save) => return Ok(*save),
                LibraryEvent::CantOpen(_, why) => return Err(why),
                LibraryEvent::Notice(notice) => self.notices.push(notice.to_string()),
            }
        }
    }

    pub(super) fn store(&mut self, game: &str, save: &str) {
        self.library.store_save(id(game), save.as_bytes());
    }

    /// Opens a game once the search is complete, saves, and closes. Returns the save that it began with, and the notices.
    pub(super) fn play(mut self, game: &str, save: &str) -> (String, Vec<String>) {
        self.complete_listing();
        let began_with = self.open(game).unwrap();
        self.store(game, save);
        (began_with, self.notices)
    }
}
