//! Where a game's file is, and the names that its patches and saves go by.

use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

/// RetroArch writes a game in an archive as `set.zip#folder/game.nes`.
const ARCHIVE_MARKS: [&str; 3] = [".zip#", ".7z#", ".apk#"];
/// Of these, the first that exists is used.
const PATCH_ENDINGS: [&str; 6] = ["ips", "bps", "ups", "IPS", "BPS", "UPS"];
/// After `game.ips` comes `game.ips1`, and so on.
const PATCH_SUFFIXES: [&str; 10] = ["", "1", "2", "3", "4", "5", "6", "7", "8", "9"];

/// `extension` is in lower case, and has no dot.
pub(crate) fn is_patch_extension(extension: &str) -> bool {
    PATCH_ENDINGS.contains(&extension.trim_end_matches(|c: char| c.is_ascii_digit()))
}

/// Where a game's file is, and the names that its patches and saves go by.
pub struct GamePath {
    /// The folder that holds the game, or its archive.
    pub folder: PathBuf,
    /// The game's name without its ending, and then its archive's if it has one. RetroArch names a save or a patch after
    /// whichever of the two the player chose.
    pub stems: Vec<OsString>,
}

impl GamePath {
    /// `path` is as the frontend gives it.
    pub fn new(path: &Path) -> Self {
        let stem = |name: &OsStr| Path::new(name).file_stem().unwrap_or_default().to_owned();
        let folder_of = |path: &Path| path.parent().unwrap_or(path).to_owned();
        for up_to_archive in path.ancestors() {
            let name = up_to_archive.file_name().unwrap_or_default().to_string_lossy();
            let lower = name.to_ascii_lowercase();
            if let Some(inside) = ARCHIVE_MARKS.iter().find_map(|mark| Some(lower.find(mark)? + mark.len())) {
                let game = if up_to_archive == path { name[inside..].as_ref() } else { path.as_os_str() };
                let archive = name[..inside - 1].as_ref();
                return Self { folder: folder_of(up_to_archive), stems: vec![stem(game), stem(archive)] };
            }
        }
        Self { folder: folder_of(path), stems: vec![stem(path.as_os_str())] }
    }

    /// The game's own name.
    pub fn title(&self) -> String {
        self.stems[0].to_string_lossy().into_owned()
    }

    /// The patches beside the game, in the order in which RetroArch applies them.
    pub fn patches(&self) -> Vec<PathBuf> {
        let with_suffix = |suffix: &str| {
            let endings = PATCH_ENDINGS.map(|ending| format!("{ending}{suffix}"));
            endings.iter().flat_map(|ending| self.namesakes(&self.folder, ending)).find(|path| path.exists())
        };
        PATCH_SUFFIXES.into_iter().map_while(with_suffix).collect()
    }

    /// Where a file in `folder` would be that is named after the game and has that ending.
    pub fn namesakes(&self, folder: &Path, ending: &str) -> impl Iterator<Item = PathBuf> {
        self.stems.iter().map(move |stem| folder.join(stem).with_added_extension(ending))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_game_in_an_archive_goes_by_both_names_in_the_archives_folder() {
        for (path, expected) in [
            ("roms/Dr. Mario #2.nes", &["roms/Dr. Mario #2.ips"][..]),
            ("roms/Set v1.1.ZIP#game.nes", &["roms/game.ips", "roms/Set v1.1.ips"]),
            ("roms/set.7z#a/b/game.nes", &["roms/game.ips", "roms/set.ips"]),
        ] {
            let game = GamePath::new(path.as_ref());
            let found: Vec<_> = game.namesakes(&game.folder, "ips").collect();
            assert_eq!(found, Vec::from_iter(expected.iter().map(PathBuf::from)));
        }
    }
}
