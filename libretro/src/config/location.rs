//! Finds `contra.toml`, and any file that was meant to be it.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use contra_library::file_access;
use contra_player::{
    notice::ConfigProblem,
    storage::{MAX_TEXT_LEN, decode_text},
};

use crate::files::OWN_FOLDER;

/// Windows hides a `.txt` that Notepad has added, and with it a second `.toml`.
const NAMES: [&str; 3] = ["contra.toml", "contra.toml.txt", "contra.toml.toml"];

/// The frontend's folders.
#[derive(Clone)]
pub(crate) struct Folders {
    pub(crate) system: Option<PathBuf>,
    pub(crate) save: Option<PathBuf>,
}

impl Folders {
    /// The docs name Contra's own folders so often that a player may well put the file in one.
    pub(super) fn check_for_misplaced_file(&self) -> Result<(), ConfigProblem> {
        let real_path = |folder: &Path| fs::canonicalize(folder).ok();
        for (folder, is_in_save_folder) in [(&self.system, false), (&self.save, true)] {
            let Some(folder) = folder else { continue };
            // Other cores' folders are named as the frontend shows them, so a player may make this one with a capital.
            for own_folder in [OWN_FOLDER, contra_info::NAME] {
                let place = folder.join(own_folder);
                if let Some(name) = names_in(&place).into_iter().next()
                    && real_path(&place) != self.system.as_deref().and_then(real_path)
                {
                    return Err(ConfigProblem::Misplaced { is_in_save_folder, path: format!("{own_folder}/{name}") });
                }
            }
        }
        Ok(())
    }
}

/// The files in that folder that could be `contra.toml`, with the likeliest first.
pub(super) fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let listed = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let rank = |name: &str| NAMES.iter().position(|known| name.eq_ignore_ascii_case(known));
    let mut names: Vec<_> = listed.filter(|name| rank(name).is_some()).collect();
    names.sort_by_key(|name| (rank(name), name != NAMES[0], name.clone()));
    // A folder that refuses to be listed may still let its files be opened.
    if names.is_empty() && fs::symlink_metadata(folder.join(NAMES[0])).is_ok() {
        names.push(NAMES[0].into());
    }
    names
}

pub(super) fn read(path: &Path) -> Result<String, ConfigProblem> {
    match file_access::read_whole(path, MAX_TEXT_LEN).map(|bytes| decode_text(&bytes)) {
        Ok(text) if text.contains('\0') => Err(ConfigProblem::NotText),
        Ok(text) => Ok(text),
        Err(error) if error.kind() == ErrorKind::FileTooLarge => Err(ConfigProblem::TooLarge),
        Err(error) => Err(ConfigProblem::CantRead(error.to_string())),
    }
}
