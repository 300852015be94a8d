//! Opening files safely: with no wait for a pipe, no read past a limit, and no access for other users.

use std::{
    fs::{self, DirBuilder, File, OpenOptions, TryLockError},
    io::{self, ErrorKind, Read, Write},
    path::Path,
};

use tempfile::NamedTempFile;

/// Refuses a folder, a device or a named pipe. Opening a pipe would wait for ever for its other end.
pub fn open_regular(path: &Path, options: &OpenOptions) -> io::Result<File> {
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => Err(ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() => Err(io::Error::new(ErrorKind::InvalidInput, "not a regular file")),
        _ => options.open(path),
    }
}

/// No more than the first `len` bytes.
pub fn read_start(path: &Path, len: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open_regular(path, File::options().read(true))?.take(len).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The whole file. One of more than `max_len` bytes is not read, and gives [`ErrorKind::FileTooLarge`].
pub fn read_whole(path: &Path, max_len: u64) -> io::Result<Vec<u8>> {
    let found = fs::metadata(path)?;
    if found.is_file() && found.len() > max_len {
        return Err(ErrorKind::FileTooLarge.into());
    }
    read_start(path, max_len)
}

/// A whole file in the same folder as `path`, which only this user can read. Renaming it replaces `path` in one step.
pub fn write_beside(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let mut draft = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

/// The last part of a path, for the player to read.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Makes a folder, and any above it, that only this user can look into.
pub fn create_private_folders(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Closes a folder to other users. A link to a folder elsewhere is the player's own arrangement, and is left alone.
#[cfg(unix)]
pub fn close_to_others(folder: &Path) {
    use std::os::unix::fs::PermissionsExt;
    if let Ok(found) = fs::symlink_metadata(folder)
        && found.is_dir()
        && found.permissions().mode() & 0o077 != 0
    {
        // A memory card's file system has no permissions to set.
        let _ = fs::set_permissions(folder, fs::Permissions::from_mode(found.permissions().mode() & !0o077));
    }
}

/// On Windows, a folder has the access rights of the one above it.
#[cfg(not(unix))]
pub fn close_to_others(_: &Path) {}

/// Locks an empty file until it is dropped or this process dies. Gives none if another copy of the core has it locked.
pub fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // Windows locks no file that is open only for appending.
    let lock = open_regular(path, options.create(true).write(true).truncate(false))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => Ok(None),
        // Android and some network drives have no locks. Working at all matters more than a second copy.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(Some(lock)),
    }
}
