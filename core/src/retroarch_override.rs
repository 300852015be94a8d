//! `Contra.cfg`, the RetroArch override that keeps this core running while its window doesn't have the focus.
//!
//! libretro has no call for that, nor for the folder of overrides. So this finds the folder as RetroArch does.

use std::{
    env,
    ffi::OsString,
    fs,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
    thread::{self, JoinHandle},
};

use contra_player::Notice;

use crate::file_access::read_whole;

const SHIPPED: &str = include_str!("../../scripts/Contra.cfg");
const KEY: &str = "pause_nonactive";
/// What version 0.1.0 first shipped. It also kept the menu from pausing, even in a game played alone.
const FIRST_SHIPPED: [&str; 2] = ["menu_pause_libretro = \"false\"", "pause_nonactive = \"false\""];
/// RetroArch's own config takes about 110 kB.
const MAX_CONFIG_LEN: u64 = 4 << 20;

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
    pub(crate) fn find() -> Self {
        let program = env::current_exe().unwrap_or_default();
        let is_retroarch =
            program.file_name().is_some_and(|name| name.to_ascii_lowercase().to_string_lossy().contains("retroarch"));
        if !is_retroarch || cfg!(target_os = "android") {
            return Self::NothingToDo;
        }
        let places = Places {
            program_folder: program.parent().unwrap_or(&program).into(),
            home: env::home_dir().unwrap_or_default(),
        };
        let config = config_among(env::args_os()).or_else(|| places.usual_configs().find(|config| config.is_file()));
        config.map_or(Self::NothingToDo, |config| Self::at(places.overrides_folder(&config).join("Contra/Contra.cfg")))
    }

    fn at(path: PathBuf) -> Self {
        match read_text(&path) {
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

/// What RetroArch's paths can start from.
struct Places {
    program_folder: PathBuf,
    home: PathBuf,
}

impl Places {
    /// In the order in which RetroArch tries them.
    fn usual_configs(&self) -> impl Iterator<Item = PathBuf> {
        let in_variable = |name: &str, folder: &str| env::var_os(name).map(|value| Path::new(&value).join(folder));
        let folders = if cfg!(windows) {
            [Some(self.program_folder.clone()), in_variable("APPDATA", "")]
        } else if cfg!(target_os = "macos") {
            [Some(self.home.join("Library/Application Support/RetroArch/config")), None]
        } else {
            [in_variable("XDG_CONFIG_HOME", "retroarch"), Some(self.home.join(".config/retroarch"))]
        };
        folders.into_iter().flatten().map(|folder| folder.join("retroarch.cfg"))
    }

    fn overrides_folder(&self, config: &Path) -> PathBuf {
        let text = read_text(config).unwrap_or_default();
        let beside_config = config.parent().unwrap_or(config);
        let Some(folder) = setting(&text, "rgui_config_directory") else {
            // A config that RetroArch has not saved yet leaves the platform's default in force.
            let usual = self.usual_configs().next().unwrap_or_default();
            return if cfg!(target_os = "macos") { usual.with_file_name("") } else { usual.with_file_name("config") };
        };
        let after = |mark: char| folder.strip_prefix(mark).map(|rest| rest.trim_start_matches(['/', '\\']));
        match (folder, after('~'), after(':')) {
            ("" | "default", ..) => beside_config.into(),
            (_, Some(rest), _) => self.home.join(rest),
            (_, _, Some(rest)) => self.program_folder.join(rest),
            (_, None, None) => folder.into(),
        }
    }
}

/// The config that RetroArch's command line names.
fn config_among(mut arguments: impl Iterator<Item = OsString>) -> Option<PathBuf> {
    while let Some(argument) = arguments.next() {
        if argument == "-c" || argument == "--config" {
            return arguments.next().map(PathBuf::from);
        }
        if let Some(path) = argument.to_str().and_then(|text| text.strip_prefix("--config=")) {
            return Some(path.into());
        }
    }
    None
}

/// The value on the first line of the form `key = "value"`.
fn setting<'a>(config: &'a str, key: &str) -> Option<&'a str> {
    let (_, value) = config.lines().filter_map(|line| line.split_once('=')).find(|(name, _)| name.trim() == key)?;
    Some(value.trim().trim_matches('"'))
}

fn read_text(path: &Path) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&read_whole(path, MAX_CONFIG_LEN)?).into())
}

/// The player's own settings stay.
fn add_setting(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = fs::OpenOptions::new().create(true).append(true).open(path)?;
    let text = read_text(path)?;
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

    #[test]
    fn the_folder_of_overrides_is_where_the_config_says() {
        let folder = tempfile::tempdir().unwrap();
        let config = folder.path().join("retroarch.cfg");
        let places = Places { program_folder: "/program".into(), home: "/home".into() };
        for (value, expected) in [
            ("~/own config", Path::new("/home/own config")),
            (":\\config", Path::new("/program/config")),
            ("/somewhere", Path::new("/somewhere")),
            ("default", folder.path()),
        ] {
            fs::write(&config, format!("# rgui_config_directory = \"x\"\r\nrgui_config_directory = \"{value}\"\r\n"))
                .unwrap();
            assert_eq!(places.overrides_folder(&config), expected);
        }
    }
}
