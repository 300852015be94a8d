//! Loading a game into the right inner core.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use contra_info::LINK_CORE_OPTION;
use contra_inner_core::{CoreFile, Folders, InnerCore};
use contra_libretro_edge::{Content, Frontend, GamePath, file_access::read_whole};
use contra_player::Notice;
use tempfile::TempDir;

use crate::{
    catalogue::CatalogueEntry,
    core_choice,
    options::{MergedOptions, chosen_core},
};

/// A game in an inner core.
pub(crate) struct Started {
    pub(crate) machine: InnerCore,
    pub(crate) options: MergedOptions,
    /// Has a copy of the game, for a core that reads a file by itself. The core may read it at any time.
    pub(crate) scratch_folder: Option<TempDir>,
}

/// The game that the frontend has asked for.
pub(crate) struct Loader<'a> {
    frontend: &'a Frontend,
    catalogue: &'a [CatalogueEntry],
    path: &'a Path,
    file: Option<&'a [u8]>,
    /// In lower case.
    pub(crate) extension: String,
    pub(crate) game: GamePath,
}

impl<'a> Loader<'a> {
    /// An error is a message for the player.
    pub(crate) fn new(
        frontend: &'a Frontend,
        catalogue: &'a [CatalogueEntry],
        content: &'a Content<'_>,
    ) -> Result<Self, String> {
        let path = content.path.as_deref().ok_or("Contra Link has no game of its own. Open a game's file with it.")?;
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(Self { frontend, catalogue, path, file: content.file, extension, game: GamePath::new(path) })
    }

    /// Tries the player's choice of core, and then each other that opens such files. The choice can be changed only while
    /// a game runs, so a bad one must never keep every game from starting. An error is a message for the player.
    pub(crate) fn start(&self, notices: &mut Vec<Notice>) -> Result<Started, String> {
        let opens = |core: &&CatalogueEntry| core_choice::opens(core, &self.extension);
        let chosen_id = chosen_core(self.frontend);
        let is_chosen = |core: &&CatalogueEntry| Some(&core.id) == chosen_id.as_ref();
        let mut others =
            core_choice::installed(self.catalogue).filter(|core| !is_chosen(core)).filter(opens).peekable();

        let mut problem = None;
        match (&chosen_id, core_choice::installed(self.catalogue).find(is_chosen)) {
            (None, _) => {}
            (Some(id), None) => {
                problem = Some(format!("{} is set to {id}, which is not installed.", LINK_CORE_OPTION.label))
            }
            (_, Some(core)) if opens(&core) || others.peek().is_none() => match self.start_in(core) {
                Ok(started) => return Ok(started),
                Err(why) => problem = Some(why),
            },
            (_, Some(core)) => problem = Some(format!("{} opens no .{} files.", core.name(), self.extension)),
        }
        let mut first_failure = None;
        for core in others {
            match self.start_in(core) {
                Ok(started) => {
                    let instead = |problem| format!("{problem} This game runs in {} instead.", core.name());
                    notices.extend(problem.or(first_failure).map(instead).map(Notice::TextFromEdge));
                    return Ok(started);
                }
                Err(why) => _ = first_failure.get_or_insert(why),
            }
        }
        let is_chosen_installed = core_choice::installed(self.catalogue).any(|core| is_chosen(&core));
        let advice = first_failure
            .or_else(|| (!is_chosen_installed).then(|| core_choice::what_to_get(self.catalogue, &self.extension)));
        Err(Vec::from_iter(problem.into_iter().chain(advice)).join(" "))
    }

    fn start_in(&self, core: &CatalogueEntry) -> Result<Started, String> {
        let frontend = self.frontend;
        let folders = Folders {
            system: frontend.system_folder(),
            save: frontend.save_folder(),
            assets: frontend.assets_folder(),
        };
        let library = core.library.as_deref().expect("only installed cores are started");
        let file = CoreFile::open(library, folders).map_err(|why| why.to_string())?;
        let copy = match self.file.filter(|game| file.about().needs_path && !self.is_on_disk(game)) {
            Some(game) => Some(self.write_copy(game).map_err(|why| {
                format!("{} needs the game as a file, and no copy of it can be written: {why}.", core.name())
            })?),
            None => None,
        };
        let path = copy.as_ref().map_or(self.path, |(_, path)| path);
        let mut options = MergedOptions::new(frontend, self.catalogue, &file.about().name);
        let content = contra_inner_core::Content { path, data: self.file };
        let machine = InnerCore::load(file, content, &mut options).map_err(|why| why.to_string())?;
        Ok(Started { machine, options, scratch_folder: copy.map(|(folder, _)| folder) })
    }

    /// It is not if the frontend has taken it from an archive, or patched it.
    fn is_on_disk(&self, game: &[u8]) -> bool {
        read_whole(self.path, game.len() as u64).is_ok_and(|on_disk| on_disk == game)
    }

    /// It has the game's own name, since a core may name files after that.
    fn write_copy(&self, game: &[u8]) -> io::Result<(TempDir, PathBuf)> {
        // Android gives an app no folder for temporary files.
        let folder = TempDir::new().or_else(|error| TempDir::new_in(self.frontend.save_folder().ok_or(error)?))?;
        let path = folder.path().join(&self.game.stems[0]).with_added_extension(&self.extension);
        fs::write(&path, game)?;
        Ok((folder, path))
    }
}
