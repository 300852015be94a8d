//! Looks for a game's battery saves: the one that the frontend is about to load, and those that other cores have left.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use contra_edge::{MAX_SAVE_LEN, SaveError, decode_save};
use contra_nes::Console;
use contra_player::{FoundSave, Notice};

use crate::{file_access::read_whole, game_path::GamePath};

fn read_save(path: &Path, console: &Console) -> Result<Vec<u8>, SaveError> {
    let file = read_whole(path, MAX_SAVE_LEN as u64).map_err(|error| match error.kind() {
        std::io::ErrorKind::FileTooLarge => SaveError::TooLarge,
        _ => SaveError::Unreadable(error.to_string()),
    })?;
    decode_save(file, console)
}

/// RetroArch may sort saves into a folder for each core, and 1.22 does by default. These are the NES cores' folders. In any
/// other, a save with the same name is for another console's game.
const CORE_FOLDERS: [&str; 8] =
    [contra_info::NAME, "Nestopia", "FCEUmm", "Mesen", "QuickNES", "bnes", "fixNES", "emux (nes)"];

/// Frontends write the first. Emulators with a window of their own mostly write `.sav`.
const ENDINGS: [&str; 4] = ["srm", "sav", "SRM", "SAV"];

/// The most bad files that are kept beside one save.
const MAX_KEPT: u32 = 100;

/// Checks the files that the frontend may load as this game's save. It will overwrite them, so a bad one is kept first.
pub(crate) fn check_own_saves(game: &GamePath, save_folder: Option<&Path>, console: &Console) -> Vec<Notice> {
    let check = |path: PathBuf| match read_save(&path, console) {
        // The frontend that has compressed it knows how.
        Ok(_) | Err(SaveError::UnknownCompression) => None,
        Err(why) => {
            let kept_as = if why == SaveError::Empty { None } else { keep(&path) };
            Some(Notice::BadSave { name: file_name(&path), why: why.to_string(), kept_as })
        }
    };
    own_paths(game, save_folder).into_iter().filter(|path| path.exists()).filter_map(check).collect()
}

/// Every save of this game that can be found. The frontend's own may be among them. No file is changed.
pub(crate) fn find_saves(game: &GamePath, save_folder: Option<&Path>, console: &Console) -> Vec<FoundSave> {
    let own_paths = own_paths(game, save_folder);
    let mut found = Vec::new();
    for path in all_paths(game, save_folder) {
        let Ok(metadata) = fs::metadata(&path) else { continue };
        let content = read_save(&path, console);
        // The player has been told already if their own is bad.
        if content.is_err() && own_paths.iter().any(|own| own.as_os_str().eq_ignore_ascii_case(&path)) {
            continue;
        }
        found.push(FoundSave {
            name: format!("{}/{}", file_name(path.parent().unwrap_or(&path)), file_name(&path)),
            modified: metadata
                .modified()
                .ok()
                .and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok())
                .unwrap_or_default(),
            content: content.map_err(|why| why.to_string()),
        });
    }
    found
}

/// Wherever a save of this game may be, in the folders that exist.
pub(crate) fn all_paths(game: &GamePath, save_folder: Option<&Path>) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for folder in folders_to_search(game, save_folder).iter().filter(|folder| folder.is_dir()) {
        paths.extend(ENDINGS.iter().flat_map(|ending| game.namesakes(folder, ending)));
    }
    paths
}

fn own_paths(game: &GamePath, save_folder: Option<&Path>) -> Vec<PathBuf> {
    game.namesakes(save_folder.unwrap_or(&game.folder), "srm").collect()
}

/// RetroArch makes the save folder from up to three parts, as in `saves/NES games/Contra`: its own or the game's folder,
/// the name of the game's folder, and the core's name. Any of them may have been different when a save was written.
fn folders_to_search(game: &GamePath, save_folder: Option<&Path>) -> Vec<PathBuf> {
    let mut unsorted_by_core = Vec::new();
    if let Some(save_folder) = save_folder {
        let without_core = without_last(save_folder, contra_info::NAME);
        let top = without_last(without_core, &file_name(&game.folder));
        unsorted_by_core.extend([without_core.to_owned(), top.to_owned(), top.join(file_name(&game.folder))]);
    }
    unsorted_by_core.push(game.folder.clone());

    let mut folders = Vec::new();
    for parent in unsorted_by_core {
        for folder in CORE_FOLDERS.map(|core| parent.join(core)).into_iter().chain([parent]) {
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
    }
    folders
}

/// The folder above, if this one has that name.
fn without_last<'a>(folder: &'a Path, name: &str) -> &'a Path {
    folder.parent().filter(|_| file_name(folder).eq_ignore_ascii_case(name)).unwrap_or(folder)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Copies a bad save to a new name beside it, and returns that name. A file that can't be read whole is renamed instead.
fn keep(path: &Path) -> Option<String> {
    let read = |path: &Path| read_whole(path, MAX_SAVE_LEN as u64).ok();
    let content = read(path);
    for kept in (1..=MAX_KEPT).map(|number| path.with_added_extension(format!("damaged-{number}"))) {
        if !kept.exists() {
            let result = match content {
                Some(_) => fs::copy(path, &kept).map(drop),
                None if path.is_file() => fs::rename(path, &kept),
                None => return None,
            };
            return result.ok().map(|()| file_name(&kept));
        }
        if content.is_some() && read(&kept) == content {
            return Some(file_name(&kept));
        }
    }
    None
}
