//! Which file a game's save is read from, and whether it may be written there.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use contra_player::GameId;

use crate::{
    game_copy::{GameCopy, folded},
    game_path::GamePath,
    save_folders::{SaveFolders, real_path},
    search::Search,
    sources::{LoadedContent, Sources},
};

/// Where a game's save goes if `usual`, the file that the frontend would give it, can't be used. It is beside that file.
pub fn path_apart(usual: &Path, game: GameId) -> PathBuf {
    usual.with_extension(format!("{:08x}.srm", u32::from_be_bytes([game[0], game[1], game[2], game[3]])))
}

/// None unless it is a file with something in it.
pub(crate) fn time_of_save(path: &Path) -> Option<SystemTime> {
    let metadata = fs::metadata(path).ok().filter(|metadata| metadata.is_file() && metadata.len() > 0)?;
    Some(metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    folded(real_path(one)) == folded(real_path(other))
}

/// Who else the frontend would give a save's file to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rival {
    /// The frontend has it open, and will write it.
    LoadedGame,
    OtherGame,
}

/// How good a file is for a game's save. A later one is better, and so is a newer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Merit {
    /// It is another game's too, and there is nothing in it for this one.
    Taken,
    Free,
    /// It is another game's too, and nobody knows which of them wrote it.
    SharedSave(SystemTime),
    OwnSave(SystemTime),
    /// Once a save has been kept apart, it stays so. Its rival may be in a folder that is not searched this time.
    SaveApart(SystemTime),
}

pub(crate) struct SaveChooser {
    folders: SaveFolders,
    loaded_games_saves: Vec<PathBuf>,
}

impl SaveChooser {
    pub(crate) fn new(folders: SaveFolders, sources: &Sources) -> Self {
        let mut loaded_games_saves = Vec::new();
        if let LoadedContent::Game(path) = &sources.content {
            let game = GamePath::new(path);
            loaded_games_saves.extend(game.namesakes(sources.save_folder.as_ref().unwrap_or(&game.folder), "srm"));
        }
        Self { folders, loaded_games_saves }
    }

    /// The files that the frontend could give that copy, the likeliest first.
    fn usual_files(&self, copy: &GameCopy, search: &Search) -> Vec<PathBuf> {
        let in_folder = |stem| Some(self.folders.of(copy.folder())?.join(stem).with_added_extension("srm"));
        copy.save_stems(&search.in_playlists).into_iter().filter_map(in_folder).collect()
    }

    /// The files that the frontend could give that copy, but for the loaded game's save, which it has open.
    pub(crate) fn unused_files(&self, copy: &GameCopy, search: &Search) -> Vec<PathBuf> {
        self.usual_files(copy, search).into_iter().filter(|usual| !self.is_loaded_games_save(usual)).collect()
    }

    fn is_loaded_games_save(&self, usual: &Path) -> bool {
        self.loaded_games_saves.iter().any(|save| is_same_file(save, usual))
    }

    /// The best of the files that the frontend could give that copy.
    pub(crate) fn choose(&self, game: GameId, copy: &GameCopy, search: &Search) -> Option<(Merit, PathBuf)> {
        let rate = |(at, usual): (usize, PathBuf)| {
            let merit =
                match (time_of_save(&path_apart(&usual, game)), self.rival(game, &usual, search), time_of_save(&usual))
                {
                    (Some(time), _, _) => Merit::SaveApart(time),
                    (None, None, Some(time)) => Merit::OwnSave(time),
                    (None, None, None) => Merit::Free,
                    (None, Some(Rival::OtherGame), Some(time)) if at == 0 => Merit::SharedSave(time),
                    (None, Some(_), _) => Merit::Taken,
                };
            (merit, usual)
        };
        // Of equals, this takes the last.
        self.usual_files(copy, search).into_iter().enumerate().rev().map(rate).max_by_key(|(merit, _)| *merit)
    }

    /// As far as the search has come.
    pub(crate) fn rival(&self, game: GameId, usual: &Path, search: &Search) -> Option<Rival> {
        if self.is_loaded_games_save(usual) {
            return Some(Rival::LoadedGame);
        }
        let (stem, name) = (usual.file_stem()?, usual.file_name()?);
        let others = search.namesakes(&folded(stem)).iter().filter(|other| match other.game {
            Some(other) => other != game,
            None => !(other.is_for_other_console && self.folders.is_sorted_by_core()),
        });
        let mut their_folders = others.filter_map(|other| self.folders.of(other.folder.as_deref()));
        their_folders.any(|folder| is_same_file(&folder.join(name), usual)).then_some(Rival::OtherGame)
    }
}
