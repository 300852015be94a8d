//! Which folder RetroArch would give each game for its save.
//!
//! A core is told only the loaded content's folder. RetroArch makes that from up to three parts, as in
//! `saves/NES games/Contra`: its own folder or the game's, the name of the game's folder, and the core's name.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{game_path::GamePath, retroarch_config::RetroArchConfig, sources::Sources};

pub(crate) struct SaveFolders {
    /// With none, each game's own folder.
    top: Option<PathBuf>,
    is_sorted_by_content: bool,
    /// Its name, if saves are sorted by core.
    core: Option<String>,
    /// For a game that has no folder.
    of_built_in_games: Option<PathBuf>,
}

impl SaveFolders {
    /// Of the arrangements that would give the folder which the frontend has given, this takes the one that is most like the
    /// config. The config alone won't do: it may have overrides, and RetroArch writes it only as it quits.
    pub(crate) fn work_out(sources: &Sources, config: &RetroArchConfig) -> Self {
        let content_folder = sources.content.path().map(|path| GamePath::new(path).folder);
        let has_own_folder = config.path_setting("savefile_directory").is_some_and(|folder| folder.is_dir());
        let configured = [
            config.switch("savefiles_in_content_dir").filter(|&is_on| is_on || has_own_folder),
            config.switch("sort_savefiles_by_content_enable"),
            config.switch("sort_savefiles_enable"),
        ];
        // Where the config is silent, a name that fits is taken to be no coincidence. With no content there is no name.
        let guessed = [content_folder.is_some(), content_folder.is_some(), sources.save_folder.is_some()];
        let agreement = |switches: &[bool; 3]| {
            let with_config = (0..3).filter(|&at| configured[at] == Some(switches[at])).count();
            (with_config, [0, 1, 2].map(|at| switches[at] == guessed[at]))
        };
        let mut all = Vec::from_iter((0..8).map(|bits| [bits & 1 != 0, bits & 2 != 0, bits & 4 != 0]));
        all.sort_by_key(|switches| std::cmp::Reverse(agreement(switches)));
        let fitting = all.into_iter().find_map(|switches| Self::with(switches, sources, content_folder.as_deref()));
        fitting.expect("one folder for all fits any that is given, and saves beside the games fit if none is")
    }

    /// None if those settings would not have given the frontend's folder.
    fn with(switches: [bool; 3], sources: &Sources, content_folder: Option<&Path>) -> Option<Self> {
        let [is_beside_games, is_sorted_by_content, is_sorted_by_core] = switches;
        let core = is_sorted_by_core.then(|| sources.core_name.clone());
        let of_built_in_games = sources.save_folder.clone().or_else(|| sources.own_folder.clone());
        let Some(mut top) = sources.save_folder.as_deref() else {
            let fits = is_beside_games && (content_folder.is_none() || !is_sorted_by_content && !is_sorted_by_core);
            return fits.then_some(Self { top: None, is_sorted_by_content, core, of_built_in_games });
        };
        if is_sorted_by_core {
            top = top.parent().filter(|_| top.ends_with(&sources.core_name))?;
        }
        if let Some(content_folder) = content_folder {
            if is_sorted_by_content {
                top = top.parent().filter(|_| top.file_name() == content_folder.file_name())?;
            }
            if is_beside_games && real_path(top) != real_path(content_folder) {
                return None;
            }
        }
        Some(Self { top: (!is_beside_games).then(|| top.into()), is_sorted_by_content, core, of_built_in_games })
    }

    /// Then no other core's game has its save among this one's.
    pub(crate) fn is_sorted_by_core(&self) -> bool {
        self.core.is_some()
    }

    /// For a game in that folder, or for a built-in one. None if there is no folder at all to write to.
    pub(crate) fn of(&self, game_folder: Option<&Path>) -> Option<PathBuf> {
        let Some(game_folder) = game_folder else { return self.of_built_in_games.clone() };
        let mut folder = self.top.as_deref().unwrap_or(game_folder).to_owned();
        folder.extend(game_folder.file_name().filter(|_| self.is_sorted_by_content));
        folder.extend(&self.core);
        Some(folder)
    }
}

/// With links followed, in as much of the path as exists.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real_path(parent).join(name),
        _ => path.into(),
    })
}
