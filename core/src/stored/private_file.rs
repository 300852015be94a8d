//! Files that only this user can read, and that are always whole.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use tempfile::NamedTempFile;

fn draft(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

pub(crate) fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    draft(path, content)?.persist(path)?;
    Ok(())
}

/// If another copy of the core gets there first, its file stands.
pub(super) fn create(path: &Path, content: &[u8]) -> io::Result<()> {
    match draft(path, content)?.persist_noclobber(path) {
        // Some file systems can only replace.
        Err(failed) if !path.exists() => _ = failed.file.persist(path)?,
        _ => {}
    }
    Ok(())
}

fn name_of(path: &Path) -> impl std::fmt::Display {
    path.file_name().unwrap_or_default().display()
}

/// Either way, returns a message for the player.
pub(super) fn set_aside(path: &Path) -> Result<String, String> {
    let damaged = format!("contra/{} in the system folder is damaged", name_of(path));
    let mut names = (1..=u16::MAX).map(|number| path.with_added_extension(format!("damaged-{number}")));
    let aside = names.find(|name| !name.exists()).ok_or_else(|| format!("{damaged}."))?;
    fs::rename(path, &aside).map_err(|error| format!("{damaged}, and can't be set aside: {error}."))?;
    Ok(format!("{damaged}, so it was set aside as {}.", name_of(&aside)))
}

pub(super) fn newer(path: &Path) -> String {
    format!("contra/{} in the system folder is from a newer version, and is left alone. Update Contra.", name_of(path))
}
