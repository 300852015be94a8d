//! What the frontend was asked to load.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use contra_console::Cartridge;

const BUILT_IN_GAME: &[u8] = include_bytes!("../game/star-scramble.nes");
const BUILT_IN_TITLE: &str = "Star Scramble";

/// With neither a file nor a path, it is the built-in game.
#[derive(Default)]
pub(crate) struct Content<'a> {
    pub(crate) file: Option<&'a [u8]>,
    pub(crate) path: Option<PathBuf>,
}

impl Content<'_> {
    /// An error is a message for the player.
    pub(crate) fn cartridge(&self) -> Result<Cartridge, String> {
        let mut read = Vec::new();
        let file = match (self.file, &self.path) {
            (Some(file), _) => file,
            (None, None) => BUILT_IN_GAME,
            (None, Some(path)) => {
                // Just past the most that a game may be, which is enough to refuse it.
                let result =
                    std::fs::File::open(path).and_then(|file| file.take((64 << 20) + 1).read_to_end(&mut read));
                result.map_err(|error| format!("Can't read {}: {error}.", self.title()))?;
                &read
            }
        };
        Cartridge::parse(file, &self.title()).map_err(|error| error.to_string())
    }

    pub(crate) fn title(&self) -> String {
        self.stems().pop().map_or(BUILT_IN_TITLE.into(), |stem| stem.to_string_lossy().into_owned())
    }

    /// The file's name without its ending. A game in an archive, `set.zip#game.nes`, has the archive's first.
    fn stems(&self) -> Vec<PathBuf> {
        let Some(path) = &self.path else { return Vec::new() };
        let text = path.to_string_lossy();
        let lower = text.to_ascii_lowercase();
        let paths: Vec<&Path> = match [".zip#", ".7z#"].iter().find_map(|mark| Some(lower.find(mark)? + mark.len())) {
            Some(inside) => vec![text[..inside - 1].as_ref(), text[inside..].as_ref()],
            None => vec![path],
        };
        paths.into_iter().filter_map(Path::file_stem).map(PathBuf::from).collect()
    }

    /// Where the frontend may have a battery save for this game.
    pub(crate) fn save_paths(&self, save_folder: Option<&Path>) -> Vec<PathBuf> {
        let folders = [save_folder, self.path.as_deref().and_then(Path::parent)];
        let in_folder = |folder: &Path| {
            self.stems().into_iter().map(|stem| folder.join(stem).with_added_extension("srm")).collect::<Vec<_>>()
        };
        folders.into_iter().flatten().flat_map(in_folder).collect()
    }
}
