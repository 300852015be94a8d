//! Keeps apart the saves of two consoles' games that have one name, such as the SNES's and the Mega Drive's Shadowrun.
//!
//! A frontend that sorts saves by core would keep them apart if each game's core were used directly. To it, Contra Link is
//! one core, so both get the same file. They take turns at that file, and the other's save waits in [`WAITING_FOLDER`].

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use contra_info::LINK_CORE;
use contra_inner_core::About;
use contra_library::file_access::{create_private_folders, file_name, read_start, write_beside};

use crate::loading::is_cartridge_extension;

/// In the folder of the saves. `Game.txt` names the console that has `Game.srm`, and `Game.CONSOLE.srm` is a save that waits.
const WAITING_FOLDER: &str = "contra/other-consoles";
const MAX_CONSOLE_NAME_LEN: usize = 64;

/// A save's file, as one game wants to use it.
pub(crate) struct SharedSaveFile<'a> {
    path: &'a Path,
    /// The same name in the waiting folder.
    waiting_path: PathBuf,
    /// The names that this game's console may go by. It is noted by the first.
    own_consoles: Vec<String>,
}

/// Whether the extension tells which console a game is for. `bin` and those of discs don't.
fn names_a_console(extension: &&str) -> bool {
    *extension != "bin" && is_cartridge_extension(extension)
}

fn as_console_name(text: &str) -> String {
    text.to_lowercase().chars().filter(char::is_ascii_alphanumeric).take(MAX_CONSOLE_NAME_LEN).collect()
}

impl<'a> SharedSaveFile<'a> {
    /// A console goes by its games' extension where that tells, and otherwise by the core's name. So a save stays in
    /// place for another core of the same cartridges.
    ///
    /// There is none if saves are not sorted by core. Other cores write there too, so no one knows whose a save is.
    pub(crate) fn new(path: &'a Path, extension: &str, core: &About) -> Option<Self> {
        let folder = path.parent().filter(|folder| folder.ends_with(LINK_CORE.name))?;
        let cores_extensions = core.extensions.iter().map(String::as_str).filter(names_a_console);
        let names =
            Some(extension).filter(names_a_console).into_iter().chain([core.name.as_str()]).chain(cores_extensions);
        let waiting_path = folder.join(WAITING_FOLDER).join(path.file_name()?);
        Some(Self { path, waiting_path, own_consoles: names.map(as_console_name).collect() })
    }

    /// Moves another console's save out of the file, and this one's back in. An error is a message for the player.
    pub(crate) fn make_way(&self) -> Result<(), String> {
        let swap = || {
            if let Some(other) = self.noted_console().filter(|noted| !self.own_consoles.contains(noted)) {
                if self.path.exists() {
                    move_save(self.path, &self.waiting_save(&other))?;
                }
                self.write_note()?;
            }
            match self.own_consoles.iter().map(|own| self.waiting_save(own)).find(|save| save.exists()) {
                Some(own_save) if !self.path.exists() => move_save(&own_save, self.path),
                _ => Ok(()),
            }
        };
        swap()
            .map_err(|error| format!("Can't keep {} apart from another console's save: {error}.", file_name(self.path)))
    }

    /// For a game that has a battery, after [`Self::make_way`]: a file that was no console's is now this one's.
    pub(crate) fn claim(&self) {
        if self.noted_console().is_none()
            && let Err(error) = self.write_note()
        {
            log::warn!("Can't note which console {} is for: {error}", file_name(self.path));
        }
    }

    fn waiting_save(&self, console: &str) -> PathBuf {
        self.waiting_path.with_extension(format!("{console}.srm"))
    }

    fn note(&self) -> PathBuf {
        self.waiting_path.with_extension("txt")
    }

    fn noted_console(&self) -> Option<String> {
        let note = read_start(&self.note(), MAX_CONSOLE_NAME_LEN as u64).ok()?;
        Some(as_console_name(&String::from_utf8_lossy(&note))).filter(|name| !name.is_empty())
    }

    fn write_note(&self) -> io::Result<()> {
        let note = self.note();
        create_private_folders(note.parent().unwrap_or(&note))?;
        write_beside(&note, self.own_consoles[0].as_bytes())?.persist(&note)?;
        Ok(())
    }
}

fn move_save(from: &Path, to: &Path) -> io::Result<()> {
    if to.exists() {
        let why = format!("{WAITING_FOLDER} has {} already. Move one of the two away", file_name(to));
        return Err(io::Error::other(why));
    }
    fs::rename(from, to)
}
