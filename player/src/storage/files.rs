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

/// A file system. Each call may wait for a disk, and makes any folders that it needs. Only this user can read a file that
/// it makes. Other copies of Contra may be using the same folders.
pub trait Files {
    /// If the platform has no such folder, nothing is stored there.
    fn has(&self, folder: Folder) -> bool;

    /// The whole file. One of more than `max_len` bytes is not read, and gives [`io::ErrorKind::FileTooLarge`].
    fn read(&mut self, path: &FilePath, max_len: u64) -> io::Result<Vec<u8>>;

    /// No more than the first `len` bytes.
    fn read_start(&mut self, path: &FilePath, len: u64) -> io::Result<Vec<u8>>;

    /// Afterwards the file is whole, with the old content or the new, even after a power cut.
    fn replace(&mut self, path: &FilePath, content: &[u8]) -> io::Result<()>;

    /// The same for a new file. It fails with [`io::ErrorKind::AlreadyExists`] rather than replace one.
    fn create(&mut self, path: &FilePath, content: &[u8]) -> io::Result<()>;

    /// Adds to a file that exists. A power cut may lose the last few seconds of it.
    fn append(&mut self, path: &FilePath, content: &[u8]) -> io::Result<()>;

    /// Fails with [`io::ErrorKind::AlreadyExists`] rather than replace a file.
    fn rename(&mut self, from: &FilePath, to: &FilePath) -> io::Result<()>;

    /// A file, or a folder with all that is in it. It is no error if there is none.
    fn remove(&mut self, path: &FilePath) -> io::Result<()>;

    /// In any order. A folder that can't be read has nothing in it.
    fn list(&mut self, folder: &FilePath) -> Vec<FileEntry>;

    /// Locks an empty file until [`Self::unlock`], or until this copy of Contra ends or crashes. Returns false if another
    /// copy has it locked.
    fn try_lock(&mut self, path: &FilePath) -> io::Result<bool>;

    /// Does nothing if this copy doesn't have that file locked.
    fn unlock(&mut self, path: &FilePath);
}

/// Makes a new file at the first of `path_for(first)`, `path_for(first + 1)`... that is free, and returns that number. So
/// two copies of Contra that name a file after the same moment both keep theirs.
pub(super) fn create_numbered(
    files: &mut dyn Files,
    first: u128,
    path_for: impl Fn(u128) -> FilePath,
    content: &[u8],
) -> io::Result<u128> {
    const MAX_TRIES: u128 = 100;
    for number in first..first + MAX_TRIES {
        match files.create(&path_for(number), content) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            result => return result.map(|()| number),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}
