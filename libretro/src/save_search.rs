//! Looks for a game's battery saves: the one that the frontend is about to load, and those that other cores have left.

use std::{
    fs::{self, File},
    io::{ErrorKind, Read},
    path::{Path, PathBuf},
    time::SystemTime,
};

use contra_edge::{MAX_SAVE_LEN, SaveError, unpack_save};
use contra_library::{
    GamePath,
    file_access::{file_name, open_regular, read_whole},
    keep_damaged_save,
};
use contra_player::{FoundSave, Notice};

/// Frontends write the first. Emulators with a window of their own mostly write `.sav`.
const ENDINGS: [&str; 4] = ["srm", "sav", "SRM", "SAV"];

/// Turns an unpacked file into the save that the game should find, if it can be one of its saves.
type Decode<'a> = &'a dyn Fn(Vec<u8>) -> Result<Vec<u8>, SaveError>;

/// Where to look for one game's saves.
pub struct SaveSearch<'a> {
    /// The game.
    pub game: &'a GamePath,
    /// The frontend's.
    pub save_folder: Option<&'a Path>,
    /// This core's name.
    pub own_core: &'a str,
    /// RetroArch may sort saves into a folder for each core, and 1.22 does by default. These are the names of the other
    /// cores for this console. In any other folder, a save with the same name is for another console's game.
    pub other_cores: &'a [&'a str],
}

impl SaveSearch<'_> {
    /// Checks the files that the frontend may load as this game's save. It will overwrite them, so a bad one is kept first.
    pub fn check_own_saves(&self, decode: Decode<'_>) -> Vec<Notice> {
        let check = |path: PathBuf| match read_save(&path, decode) {
            // The frontend that has compressed it knows how.
            Ok(_) | Err(SaveError::UnknownCompression) => None,
            Err(why) => {
                let kept_as = if why == SaveError::Empty { None } else { keep_damaged_save(&path) };
                Some(Notice::BadSave { name: file_name(&path), why: why.to_string(), kept_as })
            }
        };
        self.own_paths().into_iter().filter(|path| path.exists()).filter_map(check).collect()
    }

    /// Every save of this game that can be found. The frontend's own may be among them. No file is changed.
    pub fn find_saves(&self, decode: Decode<'_>) -> Vec<FoundSave> {
        let own_paths = self.own_paths();
        let mut found = Vec::new();
        for path in self.all_paths() {
            let Ok(metadata) = fs::metadata(&path) else { continue };
            let content = read_save(&path, decode);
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

    /// The lengths of the saves that any core has left for this game. Empty ones are left out.
    pub fn all_lens(&self) -> Vec<usize> {
        save_lens(self.all_paths())
    }

    /// The same for those that the frontend may be about to load, the likeliest first.
    pub fn own_lens(&self) -> Vec<usize> {
        let folders = [self.save_folder, Some(&self.game.folder)].into_iter().flatten();
        save_lens(folders.flat_map(|folder| self.game.namesakes(folder, "srm")))
    }

    /// Wherever a save of this game may be, in the folders that exist.
    fn all_paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for folder in self.folders().iter().filter(|folder| folder.is_dir()) {
            paths.extend(ENDINGS.iter().flat_map(|ending| self.game.namesakes(folder, ending)));
        }
        paths
    }

    fn own_paths(&self) -> Vec<PathBuf> {
        self.game.namesakes(self.save_folder.unwrap_or(&self.game.folder), "srm").collect()
    }

    /// RetroArch makes the save folder from up to three parts, as in `saves/NES games/Contra`: its own or the game's folder,
    /// the name of the game's folder, and the core's name. Any of them may have been different when a save was written.
    fn folders(&self) -> Vec<PathBuf> {
        let game_folder = &self.game.folder;
        let mut unsorted_by_core = Vec::new();
        if let Some(save_folder) = self.save_folder {
            let without_core = without_last(save_folder, self.own_core);
            let top = without_last(without_core, &file_name(game_folder));
            unsorted_by_core.extend([without_core.to_owned(), top.to_owned(), top.join(file_name(game_folder))]);
        }
        unsorted_by_core.push(game_folder.clone());

        let mut folders = Vec::new();
        for parent in &unsorted_by_core {
            let cores = [&self.own_core].into_iter().chain(self.other_cores);
            for folder in cores.map(|core| parent.join(core)).chain([parent.clone()]) {
                if !folders.contains(&folder) {
                    folders.push(folder);
                }
            }
        }
        folders
    }
}

fn read_save(path: &Path, decode: Decode<'_>) -> Result<Vec<u8>, SaveError> {
    let file = read_whole(path, MAX_SAVE_LEN as u64).map_err(|error| match error.kind() {
        ErrorKind::FileTooLarge => SaveError::TooLarge,
        _ => SaveError::Unreadable(error.to_string()),
    })?;
    decode(unpack_save(file)?)
}

fn save_lens(paths: impl IntoIterator<Item = PathBuf>) -> Vec<usize> {
    paths.into_iter().filter_map(|path| save_len(&path)).filter(|&len| len > 0).collect()
}

fn save_len(path: &Path) -> Option<usize> {
    let mut file = open_regular(path, File::options().read(true)).ok()?;
    let mut header = [0; 20];
    // RetroArch's compressed saves give their real length here.
    let len = match file.read_exact(&mut header).ok().filter(|()| header.starts_with(b"#RZIPv")) {
        Some(()) => u64::from_le_bytes(*header.last_chunk()?),
        None => file.metadata().ok()?.len(),
    };
    (len <= MAX_SAVE_LEN as u64).then_some(len as usize)
}

/// The folder above, if this one has that name.
fn without_last<'a>(folder: &'a Path, name: &str) -> &'a Path {
    folder.parent().filter(|_| file_name(folder).eq_ignore_ascii_case(name)).unwrap_or(folder)
}
