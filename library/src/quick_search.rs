//! Looks for one game on the caller's own thread, for a core that can't start until it has that game.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use contra_player::LibraryGame;

use crate::{
    game_copy::folded,
    loader::{GameFile, GameIdentifier},
    search::{self, Search, Tools},
    sources::Sources,
};

/// The frontend shows nothing meanwhile.
const TIME_LIMIT: Duration = Duration::from_secs(3);

/// A copy of a game.
pub struct FoundGame {
    /// The file on the disk: the game's own, or the archive that holds it.
    pub file: PathBuf,
    /// As a frontend would give it, such as `games/set.zip#game.sfc`.
    pub path: PathBuf,
    /// Unpacked.
    pub bytes: Vec<u8>,
}

/// Why a search has ended without its game.
#[derive(Debug, PartialEq, Eq)]
pub enum NotFound {
    /// Every file has been looked at.
    Absent,
    /// The next search goes on with the files that this one has not read.
    OutOfTime,
}

/// Files with the game's title are read first.
pub fn find_game(
    identifier: impl GameIdentifier,
    mut sources: Sources,
    game: &LibraryGame,
) -> Result<FoundGame, NotFound> {
    sources.content.make_absolute();
    let mut tools = Tools::new(identifier, &sources);
    let (mut search, began) = (Search::new(&sources, &tools), Instant::now());
    // Only what has been read is cached, so listing folders must leave time for that.
    while began.elapsed() < TIME_LIMIT / 2 && search.visit_next_place(&mut tools) {}
    search.identify_namesakes(&folded(game.title.as_str()), &mut tools);
    while began.elapsed() < TIME_LIMIT && !search.games.contains_key(&game.id) && !search.is_complete() {
        search.step(&mut tools);
    }
    tools.cache.write_if_changed();
    let found = search.games.get(&game.id).into_iter().flatten().find_map(|candidate| {
        let (file, path) = (candidate.copy.file()?.to_owned(), candidate.copy.path()?);
        let bytes = search::read(&candidate.copy, &mut None, &tools.loader).ok()?;
        let is_still_that_game =
            search::identify(&tools.loader, GameFile { path: Some(&path), bytes: &bytes }) == Some(game.id);
        is_still_that_game.then_some(FoundGame { file, path, bytes })
    });
    found.ok_or(if search.is_complete() { NotFound::Absent } else { NotFound::OutOfTime })
}
