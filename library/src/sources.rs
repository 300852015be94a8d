//! What a library is told about the frontend and its folders.

use std::path::{self, Path, PathBuf};

/// Where games and their saves are. Making one reads no file.
#[derive(Clone, Default)]
pub struct Sources {
    /// Its folder is searched, but not the folders in that: it may be the home folder.
    pub content: LoadedContent,
    /// These are searched with the folders in them.
    pub game_folders: Vec<PathBuf>,
    /// A game or an archive that is about to be asked for.
    pub file_to_read_first: Option<PathBuf>,
    /// Games that need no file.
    pub built_in: Vec<BuiltInGame>,
    /// As the frontend gives it. Without it, the folder is looked for where RetroArch has it.
    pub playlist_folder: Option<PathBuf>,
    /// As the frontend gives it.
    pub system_folder: Option<PathBuf>,
    /// As the frontend gives it, for this content.
    pub save_folder: Option<PathBuf>,
    /// The core's name, which RetroArch may give to a folder of saves.
    pub core_name: String,
    /// A folder of Contra's own that is the same for any content. It takes the cache, and saves that can go nowhere else.
    pub own_folder: Option<PathBuf>,
}

/// What the frontend has loaded.
#[derive(Clone, Default)]
pub enum LoadedContent {
    /// The core was started alone.
    #[default]
    None,
    /// A game, whose save the frontend writes. The library never does.
    Game(PathBuf),
    /// A replay or an invite.
    Other(PathBuf),
}

impl LoadedContent {
    /// A file that was named on the command line may have no folder in its path.
    pub(crate) fn make_absolute(&mut self) {
        if let Self::Game(path) | Self::Other(path) = self {
            *path = path::absolute(&path).unwrap_or_else(|_| path.clone());
        }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::None => None,
            Self::Game(path) | Self::Other(path) => Some(path),
        }
    }
}

/// A game that is part of the program.
#[derive(Clone, Copy)]
pub struct BuiltInGame {
    /// It also names the game's save.
    pub title: &'static str,
    /// What its file would hold.
    pub bytes: &'static [u8],
}
