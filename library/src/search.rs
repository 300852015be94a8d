//! One search for games, in steps so short that other work can come between them.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    fs, io,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
};

use contra_player::{GameId, Notice};

use crate::{
    archive::Archive,
    cache::{Cache, Record},
    file_access::{file_name, read_whole},
    game_copy::{GameCopy, Rank, extension_of, folded, is_resource_fork},
    game_path::GamePath,
    loader::{GameFile, GameIdentifier},
    notices, playlist,
    retroarch_config::RetroArchConfig,
    sources::Sources,
    stamps::{self, MAX_FOLDER_LEN, Patches, Stamp},
};

/// How far below a folder of games the search goes.
pub(crate) const MAX_DEPTH: u8 = 8;
const MAX_FOLDERS: usize = 20_000;
/// Of files that may be games or archives, and also of games.
const MAX_FILES: usize = 100_000;

/// Somewhere that games may be.
enum Place {
    Playlist(PathBuf),
    Folder { path: PathBuf, levels_below: u8 },
    File(PathBuf),
}

/// A file or a member that has a game's ending.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) copy: GameCopy,
    /// Its own, and its archive's if it has one.
    stamp: Stamp,
    archive_stamp: Option<Stamp>,
}

/// Something that RetroArch could give a save of some name.
pub(crate) struct Namesake {
    /// None for another console's game, or for one that the library can't open, though the frontend may.
    pub(crate) game: Option<GameId>,
    pub(crate) is_for_other_console: bool,
    pub(crate) folder: Option<PathBuf>,
}

/// What a search works with, which outlasts it.
pub(crate) struct Tools<C> {
    pub(crate) loader: C,
    pub(crate) config: RetroArchConfig,
    pub(crate) cache: Cache,
}

impl<C: GameIdentifier> Tools<C> {
    pub(crate) fn new(loader: C, sources: &Sources) -> Self {
        let beside_system_folder = || RetroArchConfig::beside(sources.system_folder.as_deref());
        let config = RetroArchConfig::find().unwrap_or_else(beside_system_folder);
        let cache_path = sources.own_folder.as_ref().map(|folder| folder.join(loader.cache_name()));
        Self { cache: Cache::read(cache_path, &loader.version()), loader, config }
    }
}

#[derive(Default)]
pub(crate) struct Search {
    /// Each game's copies, in the order in which they were found.
    pub(crate) games: HashMap<GameId, Vec<Candidate>>,
    pub(crate) in_playlists: HashSet<PathBuf>,
    pub(crate) notices: Vec<Notice>,
    /// By the folded name.
    namesakes: HashMap<String, Vec<Namesake>>,
    to_visit: VecDeque<Place>,
    to_identify: VecDeque<Candidate>,
    /// By their real paths, so that a link that leads back is not followed. With each, the levels searched below it.
    seen_folders: HashMap<PathBuf, u8>,
    seen_files: HashSet<PathBuf>,
    candidate_count: usize,
    patches: Patches,
    /// The last one read from, since the next game is likely to be in it too.
    archive: Option<Archive>,
}

impl Search {
    pub(crate) fn new<C: GameIdentifier>(sources: &Sources, tools: &Tools<C>) -> Self {
        let mut search = Self::default();
        for &game in &sources.built_in {
            let id = identify(&tools.loader, GameFile { path: None, bytes: game.bytes });
            search.add(Candidate { copy: GameCopy::BuiltIn(game), stamp: 0, archive_stamp: None }, id);
        }
        // Playlists only add to the end of the queue, and they say how a game's save is named before it can be opened.
        search.to_visit.extend(playlist::find_all(sources, &tools.config).into_iter().map(Place::Playlist));
        search.to_visit.extend(sources.file_to_read_first.clone().map(Place::File));
        if let Some(content) = sources.content.path() {
            search.to_visit.push_back(Place::Folder { path: GamePath::new(content).folder, levels_below: 0 });
        }
        for path in sources.game_folders.iter().cloned() {
            search.to_visit.push_back(Place::Folder { path, levels_below: MAX_DEPTH });
        }
        search
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.to_visit.is_empty() && self.to_identify.is_empty()
    }

    /// Lists at most one folder, and reads at most one game.
    pub(crate) fn step<C: GameIdentifier>(&mut self, tools: &mut Tools<C>) {
        self.visit_next_place(tools);
        if let Some(candidate) = self.to_identify.pop_front() {
            self.read_and_add(candidate, tools);
        }
        if self.is_complete() {
            self.archive = None;
        }
    }

    /// Those that have been found so far.
    pub(crate) fn namesakes(&self, stem: &str) -> &[Namesake] {
        self.namesakes.get(stem).map_or(&[], Vec::as_slice)
    }

    /// Finds every file that is left at once, but reads no game.
    pub(crate) fn visit_all_places<C: GameIdentifier>(&mut self, tools: &mut Tools<C>) {
        while self.visit_next_place(tools) {}
    }

    /// Reads no game. Returns whether a place was left.
    pub(crate) fn visit_next_place<C: GameIdentifier>(&mut self, tools: &mut Tools<C>) -> bool {
        self.to_visit.pop_front().map(|place| self.visit(place, tools)).is_some()
    }

    /// Reads the files that have been found with that folded name, ahead of their turn.
    pub(crate) fn identify_namesakes<C: GameIdentifier>(&mut self, stem: &str, tools: &mut Tools<C>) {
        for candidate in std::mem::take(&mut self.to_identify) {
            if candidate.copy.stems().iter().any(|own| folded(own) == stem) {
                self.read_and_add(candidate, tools);
            } else {
                self.to_identify.push_back(candidate);
            }
        }
    }

    fn visit<C: GameIdentifier>(&mut self, place: Place, tools: &mut Tools<C>) {
        match place {
            Place::Playlist(path) => self.visit_playlist(&path, tools),
            Place::Folder { path, levels_below } => {
                if let Err(error) = self.visit_folder(&path, levels_below, &tools.loader)
                    && levels_below == MAX_DEPTH
                {
                    self.notices.push(notices::cant_search(&path, &error));
                }
            }
            Place::File(path) => self.visit_file(path, tools),
        }
    }

    fn visit_playlist<C: GameIdentifier>(&mut self, playlist: &Path, tools: &Tools<C>) {
        let entries = playlist::read(playlist).unwrap_or_else(|error| {
            log::info!("The library leaves out the playlist {}: {error}", file_name(playlist));
            Vec::new()
        });
        for entry in entries.iter().filter(|entry| !entry.is_empty()) {
            let path = tools.config.expand(entry);
            if self.in_playlists.len() >= MAX_FILES || !self.in_playlists.insert(path.clone()) {
                continue;
            }
            let extension = extension_of(&path);
            if may_hold_games(&extension, &tools.loader) {
                let archive_len = entry.to_ascii_lowercase().find(".zip#").map(|at| at + ".zip".len());
                let file = archive_len.map_or(path, |len| tools.config.expand(&entry[..len]));
                self.to_visit.push_back(Place::File(file));
            } else if !["7z", "replay", "contra"].contains(&extension.as_str()) {
                self.add_other_consoles_game(&path);
            }
        }
    }

    fn visit_folder(&mut self, folder: &Path, levels_below: u8, loader: &impl GameIdentifier) -> io::Result<()> {
        let real_path = fs::canonicalize(folder)?;
        if self.seen_folders.get(&real_path).is_some_and(|&searched| searched >= levels_below) {
            return Ok(());
        }
        if self.seen_folders.len() >= MAX_FOLDERS {
            self.note_limit();
            return Ok(());
        }
        self.seen_folders.insert(real_path, levels_below);
        let mut entries = Vec::from_iter(fs::read_dir(folder)?.take(MAX_FOLDER_LEN).flatten());
        entries.sort_by_cached_key(|entry| std::cmp::Reverse(entry.file_name()));
        for entry in entries {
            let (path, Ok(kind)) = (entry.path(), entry.file_type()) else { continue };
            if kind.is_dir() || kind.is_symlink() && path.is_dir() {
                if levels_below == 0 || file_name(&path).starts_with('.') {
                    continue;
                }
                if self.to_visit.len() < MAX_FILES + MAX_FOLDERS {
                    self.to_visit.push_back(Place::Folder { path, levels_below: levels_below - 1 });
                }
            } else if may_hold_games(&extension_of(&path), loader) && !is_resource_fork(&path) {
                self.to_visit.push_front(Place::File(path));
            }
        }
        Ok(())
    }

    fn visit_file<C: GameIdentifier>(&mut self, path: PathBuf, tools: &mut Tools<C>) {
        if self.seen_files.len() >= MAX_FILES {
            return self.note_limit();
        }
        if !self.seen_files.insert(path.clone()) {
            return;
        }
        let Some(metadata) = fs::metadata(&path).ok().filter(fs::Metadata::is_file) else { return };
        let stamp = stamps::of_file(&path, &metadata);
        if extension_of(&path) != "zip" {
            if metadata.len() <= tools.loader.max_game_len() {
                self.consider(GameCopy::File(path), stamp, tools);
            }
            return;
        }
        let names = match tools.cache.get(stamp) {
            Some(Record::Archive(names)) => names.clone(),
            Some(Record::Game(_)) | None => {
                let Ok(Archive { names, .. }) = Archive::open(&path, &tools.loader) else { return };
                tools.cache.insert(stamp, Record::Archive(names.clone()));
                names
            }
        };
        if names.is_empty() && self.in_playlists.contains(&path) {
            self.add_other_consoles_game(&path);
        }
        let mut rank = if names.len() == 1 { Rank::Only } else { Rank::First };
        for name in names {
            self.consider(GameCopy::Member { archive: path.clone(), name, rank }, stamp, tools);
            rank = Rank::Later;
        }
    }

    fn consider<C: GameIdentifier>(&mut self, copy: GameCopy, stamp_of_file: Stamp, tools: &mut Tools<C>) {
        if self.candidate_count >= MAX_FILES {
            return self.note_limit();
        }
        self.candidate_count += 1;
        let stamp = self.patches.stamp(&copy, stamp_of_file);
        let archive_stamp = matches!(copy, GameCopy::Member { .. }).then_some(stamp_of_file);
        let candidate = Candidate { copy, stamp, archive_stamp };
        match tools.cache.get(stamp) {
            Some(&Record::Game(id)) => self.add(candidate, id),
            Some(Record::Archive(_)) | None => self.to_identify.push_back(candidate),
        }
    }

    fn read_and_add<C: GameIdentifier>(&mut self, candidate: Candidate, tools: &mut Tools<C>) {
        let path = candidate.copy.path();
        // A file that can't be read now may be there next time, so that is not cached.
        let id = read(&candidate.copy, &mut self.archive, &tools.loader).ok().and_then(|bytes| {
            let id = identify(&tools.loader, GameFile { path: path.as_deref(), bytes: &bytes });
            tools.cache.insert(candidate.stamp, Record::Game(id));
            id
        });
        self.add(candidate, id);
    }

    fn add(&mut self, candidate: Candidate, game: Option<GameId>) {
        for stem in candidate.copy.save_stems(&self.in_playlists) {
            let folder = candidate.copy.folder().map(Path::to_owned);
            self.namesakes.entry(folded(stem)).or_default().push(Namesake {
                game,
                is_for_other_console: false,
                folder,
            });
        }
        if let Some(game) = game {
            self.games.entry(game).or_default().push(candidate);
        }
    }

    fn add_other_consoles_game(&mut self, path: &Path) {
        let GamePath { folder, stems } = GamePath::new(path);
        self.namesakes.entry(folded(&stems[0])).or_default().push(Namesake {
            game: None,
            is_for_other_console: true,
            folder: Some(folder),
        });
    }

    fn note_limit(&mut self) {
        let notice = notices::too_many_files(MAX_FILES, MAX_FOLDERS);
        if self.notices.last() != Some(&notice) {
            self.notices.push(notice);
        }
    }
}

impl Candidate {
    /// For one that is not what the cache said it was.
    pub(crate) fn forget(&self, cache: &mut Cache) {
        for stamp in [self.stamp].into_iter().chain(self.archive_stamp) {
            cache.forget(stamp);
        }
    }
}

fn may_hold_games(extension: &str, loader: &impl GameIdentifier) -> bool {
    extension == "zip" || loader.is_game_extension(extension)
}

/// `archive` is used if it is the right one, and otherwise replaced.
pub(crate) fn read(
    copy: &GameCopy,
    archive: &mut Option<Archive>,
    loader: &impl GameIdentifier,
) -> io::Result<Vec<u8>> {
    match copy {
        GameCopy::BuiltIn(game) => Ok(game.bytes.to_vec()),
        GameCopy::File(path) => read_whole(path, loader.max_game_len()),
        GameCopy::Member { archive: path, name, .. } => match archive.as_ref().filter(|open| open.path == *path) {
            Some(open) => open.read(name),
            None => archive.insert(Archive::open(path, loader)?).read(name),
        },
    }
}

/// A file that makes the console panic must not end the thread, which has saves to write.
pub(crate) fn identify(loader: &impl GameIdentifier, game: GameFile<'_>) -> Option<GameId> {
    catch_unwind(AssertUnwindSafe(|| loader.identify(game))).ok()?
}
