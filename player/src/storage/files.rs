//! The little that Contra asks of a file system.

use std::{
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    time::Duration,
};

/// Contra's two folders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Folder {
    /// For what belongs to the player: their name, friends and identity.
    System,
    /// For what comes of playing: replays, reports and copies of saves.
    Save,
}

/// A file or folder inside one of Contra's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FilePath {
    /// Which of the two.
    pub folder: Folder,
    /// From there.
    pub path: PathBuf,
}

impl Folder {
    /// The file or folder with that path inside this one.
    pub fn join(self, path: impl Into<PathBuf>) -> FilePath {
        FilePath { folder: self, path: path.into() }
    }
}

impl FilePath {
    pub(crate) fn join(&self, name: impl AsRef<Path>) -> Self {
        self.folder.join(self.path.join(name))
    }

    pub(crate) fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// A file or folder in a listing.
#[derive(Clone, Debug)]
pub struct FileEntry {
    /// Without its folder.
    pub name: OsString,
    /// In bytes. A folder has none.
    pub len: Option<u64>,
    /// Since 1970.
    pub modified: Duration,
}

/// A file system. Each call may wait for a disk, and makes any folders that it needs.
pub trait Files {
    /// If the platform has no such folder, nothing is stored there.
    fn has(&self, folder: Folder) -> bool;

    /// No more than the first `max_len` bytes.
    fn read(&mut self, path: &FilePath, max_len: u64) -> io::Result<Vec<u8>>;

    /// Afterwards the file is whole, with the old content or the new, even after a power cut. Only this user can read it.
    fn replace(&mut self, path: &FilePath, content: &[u8]) -> io::Result<()>;

    /// Makes the file if there is none. A power cut may lose the last few seconds of it.
    fn append(&mut self, path: &FilePath, content: &[u8]) -> io::Result<()>;

    /// Fails with [`io::ErrorKind::AlreadyExists`] rather than replace a file.
    fn rename(&mut self, from: &FilePath, to: &FilePath) -> io::Result<()>;

    /// A file, or a folder with all that is in it. It is no error if there is none.
    fn remove(&mut self, path: &FilePath) -> io::Result<()>;

    /// In any order. A folder that can't be read has nothing in it.
    fn list(&mut self, folder: &FilePath) -> Vec<FileEntry>;
}
