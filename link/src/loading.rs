//! Loading a game into the right inner core.

use std::path::{Path, PathBuf};

use contra_info::{CARTRIDGE_EXTENSIONS, LINK_CORE_OPTION};
use contra_inner_core::{CoreFile, Folders, InnerCore};
use contra_library::extension_of;
use contra_libretro_edge::{Content, Frontend, GamePath};
use contra_player::Notice;

use crate::{
    catalogue::CatalogueEntry,
    core_choice,
    options::{MergedOptions, chosen_core},
};

/// The frontend's folders, as an inner core is told of them.
pub(crate) fn folders_of(frontend: &Frontend) -> Folders {
    Folders { system: frontend.system_folder(), save: frontend.save_folder(), assets: frontend.assets_folder() }
}

/// `extension` is in lower case.
pub(crate) fn is_cartridge_extension(extension: &str) -> bool {
    CARTRIDGE_EXTENSIONS.split('|').any(|listed| listed == extension)
}

/// The name of a game's own file, which may be in an archive.
pub(crate) fn own_file_name(path: &Path) -> PathBuf {
    Path::new(&GamePath::new(path).stems[0]).with_added_extension(extension_of(path))
}

/// A game in an inner core.
pub(crate) struct Started {
    pub(crate) machine: InnerCore,
    pub(crate) options: MergedOptions,
    /// The file of the core.
    pub(crate) core_path: PathBuf,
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
        Ok(Self {
            frontend,
            catalogue,
            path,
            file: content.file,
            extension: extension_of(path),
            game: GamePath::new(path),
        })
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
        let core_path = core.library.clone().expect("only installed cores are started");
        let file = CoreFile::open(&core_path, folders_of(self.frontend)).map_err(|why| why.to_string())?;
        let mut options = MergedOptions::new(self.frontend, self.catalogue, &file.about().name);
        let content =
            contra_inner_core::Content { path: self.path, file_name: &own_file_name(self.path), data: self.file };
        let machine = InnerCore::load(file, content, &mut options).map_err(|why| why.to_string())?;
        Ok(Started { machine, options, core_path })
    }
}
