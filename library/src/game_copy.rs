//! One copy of a game: where it is, and the names that RetroArch could give its save.

use std::{
    collections::HashSet,
    ffi::OsString,
    path::{Path, PathBuf},
};

use crate::{file_access::file_name, game_path::GamePath, sources::BuiltInGame};

#[derive(Clone)]
pub(crate) enum GameCopy {
    BuiltIn(BuiltInGame),
    File(PathBuf),
    Member { archive: PathBuf, name: String, rank: Rank },
}

/// A member's place among the games in its archive. RetroArch plays the first if it is given the archive itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rank {
    Only,
    First,
    Later,
}

impl GameCopy {
    /// As a frontend would give it.
    pub(crate) fn path(&self) -> Option<PathBuf> {
        match self {
            Self::BuiltIn(_) => None,
            Self::File(path) => Some(path.clone()),
            Self::Member { archive, name, .. } => {
                let mut path = archive.clone().into_os_string();
                path.push(format!("#{name}"));
                Some(path.into())
            }
        }
    }

    /// The file on the disk: the game's own, or the archive that holds it.
    pub(crate) fn file(&self) -> Option<&Path> {
        match self {
            Self::BuiltIn(_) => None,
            Self::File(path) | Self::Member { archive: path, .. } => Some(path),
        }
    }

    /// The folder that holds its file or its archive.
    pub(crate) fn folder(&self) -> Option<&Path> {
        self.file()?.parent()
    }

    /// Its own name without the ending, and then its archive's if it has one.
    pub(crate) fn stems(&self) -> Vec<OsString> {
        match self {
            Self::BuiltIn(game) => vec![game.title.into()],
            Self::File(_) | Self::Member { .. } => GamePath::new(&self.path().unwrap_or_default()).stems,
        }
    }

    pub(crate) fn title(&self) -> String {
        self.stems()[0].to_string_lossy().into_owned()
    }

    /// The names that RetroArch could give its save, the likeliest first. That depends on how the player loads it, and
    /// the paths in their playlists show how they do.
    pub(crate) fn save_stems(&self, in_playlists: &HashSet<PathBuf>) -> Vec<OsString> {
        let mut stems = self.stems();
        if let Self::Member { archive, rank, .. } = self {
            let is_listed = self.path().is_some_and(|path| in_playlists.contains(&path));
            if *rank == Rank::Later {
                stems.truncate(1);
            } else if !is_listed && (*rank == Rank::Only || in_playlists.contains(archive)) {
                stems.reverse();
            }
        }
        stems.dedup();
        stems
    }
}

/// A file's extension in lower case. It is empty if there is none.
pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// macOS leaves one of these beside each file that it copies to a memory card or a zip file.
pub(crate) fn is_resource_fork(path: &Path) -> bool {
    file_name(path).starts_with("._")
}

/// Equal for two names that are one file on a memory card, on Windows or on macOS.
pub(crate) fn folded(name: impl AsRef<Path>) -> String {
    name.as_ref().to_string_lossy().to_lowercase()
}
