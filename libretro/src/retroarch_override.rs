//! `Contra.cfg`, the RetroArch override that keeps this core running while its window doesn't have the focus.
//!
//! libretro has no call for that. Each core has such a file, which is named after it.

use std::{
    fs,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
    thread::{self, JoinHandle},
};

use contra_library::{RetroArchConfig, read_settings_file, setting};
use contra_player::Notice;

const SHIPPED: &str = include_str!("../../scripts/Contra.cfg");
const KEY: &str = "pause_nonactive";
/// What version 0.1.0 first shipped. It also kept the menu from pausing, even in a game played alone.
const FIRST_SHIPPED: [&str; 2] = ["menu_pause_libretro = \"false\"", "pause_nonactive = \"false\""];

#[derive(Default)]
pub(crate) enum Override {
    /// It is in place, or the frontend is not RetroArch on a desktop.
    #[default]
    NothingToDo,
    /// The file is not there, or says nothing about a lost focus.
    Missing(PathBuf),
    Writing(JoinHandle<Notice>),
}

impl Override {
    /// Also replaces an earlier version's file, if the player has not changed it.
    pub(crate) fn find(core_name: &str) -> Self {
        let Some(config) = RetroArchConfig::find() else { return Self::NothingToDo };
        Self::at(config.overrides_folder().join(core_name).join(core_name).with_added_extension("cfg"))
    }

    fn at(path: PathBuf) -> Self {
        match read_settings_file(&path) {
            Ok(text) if text.lines().eq(FIRST_SHIPPED) => {
                match fs::write(&path, SHIPPED) {
                    Ok(()) => log::info!("Updated Contra.cfg, so that the menu pauses the game from the next load on"),
                    Err(error) => log::warn!("Can't update Contra.cfg: {error}"),
                }
                Self::NothingToDo
            }
            Ok(text) if setting(&text, KEY).is_none() => Self::Missing(path),
            Err(error) if error.kind() == ErrorKind::NotFound => Self::Missing(path),
            Ok(_) | Err(_) => Self::NothingToDo,
        }
    }

    pub(crate) fn is_missing(&self) -> bool {
        matches!(self, Self::Missing(_))
    }

    /// Adds the setting on a thread, so that no frame waits for the disk.
    pub(crate) fn write(&mut self) {
        let Self::Missing(path) = self else { return };
        let path = path.clone();
        *self = Self::Writing(thread::spawn(move || match add_setting(&path) {
            Ok(()) => Notice::RunsInBackground,
            Err(error) => Notice::CantRunInBackground { file: path.display().to_string(), why: error.to_string() },
        }));
    }

    /// What came of [`Self::write`], once.
    pub(crate) fn poll(&mut self) -> Option<Notice> {
        if matches!(self, Self::Writing(thread) if thread.is_finished()) { self.finish() } else { None }
    }

    /// Waits for [`Self::write`].
    pub(crate) fn finish(&mut self) -> Option<Notice> {
        let Self::Writing(thread) = std::mem::take(self) else { return None };
        thread.join().ok()
    }
}

/// The player's own settings stay.
fn add_setting(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = fs::OpenOptions::new().create(true).append(true).open(path)?;
    let text = read_settings_file(path)?;
    let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    write!(file, "{line_break}{SHIPPED}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unchanged_file_is_replaced_and_a_players_settings_stay() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("Contra.cfg");
        let changed = format!("{}\nvideo_scale = \"2\"\n", FIRST_SHIPPED.join("\n"));
        for (before, is_offered, after) in [
            (FIRST_SHIPPED.join("\n") + "\n", false, SHIPPED.to_owned()),
            (FIRST_SHIPPED.join("\r\n"), false, SHIPPED.to_owned()),
            (changed.clone(), false, changed),
            ("pause_nonactive = \"true\"".into(), false, "pause_nonactive = \"true\"".into()),
            ("video_scale = \"2\"".into(), true, format!("video_scale = \"2\"\n{SHIPPED}")),
        ] {
            fs::write(&path, &before).unwrap();
            let mut found = Override::at(path.clone());
            found.write();
            assert_eq!(found.finish(), is_offered.then_some(Notice::RunsInBackground), "{before}");
            assert_eq!(fs::read_to_string(&path).unwrap(), after);
        }
    }
}
