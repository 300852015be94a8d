//! RetroArch's own config, for the folders that libretro has no call for. It is found as RetroArch finds it.

use std::{
    env,
    ffi::OsString,
    io,
    path::{Path, PathBuf},
};

use contra_player::storage::decode_text;

use crate::file_access::read_whole;

/// RetroArch's own config takes about 110 kB.
const MAX_CONFIG_LEN: u64 = 4 << 20;

/// The config of the RetroArch that has loaded this core.
pub struct RetroArchConfig {
    path: PathBuf,
    text: String,
    places: Places,
}

impl RetroArchConfig {
    /// None if the frontend is not RetroArch on a desktop.
    pub fn find() -> Option<Self> {
        let program = env::current_exe().unwrap_or_default();
        let is_retroarch =
            program.file_name().is_some_and(|name| name.to_ascii_lowercase().to_string_lossy().contains("retroarch"));
        if !is_retroarch || cfg!(target_os = "android") {
            return None;
        }
        let places = Places::of_this_program();
        let path = config_among(env::args_os()).or_else(|| places.usual_configs().find(|config| config.is_file()))?;
        Some(Self::read(path, places))
    }

    /// For Android, and for any other frontend that has RetroArch's layout. A config that is not there sets nothing.
    pub(crate) fn beside(system_folder: Option<&Path>) -> Self {
        let path = system_folder.map(|folder| folder.with_file_name("retroarch.cfg"));
        Self::read(path.unwrap_or_default(), Places::of_this_program())
    }

    fn read(path: PathBuf, places: Places) -> Self {
        Self { text: read_settings_file(&path).unwrap_or_default(), path, places }
    }

    /// The file or folder that this setting names, unless it is left at its default.
    pub fn path_setting(&self, key: &str) -> Option<PathBuf> {
        setting(&self.text, key).filter(|path| !matches!(*path, "" | "default")).map(|path| self.expand(path))
    }

    pub(crate) fn switch(&self, key: &str) -> Option<bool> {
        setting(&self.text, key)?.parse().ok()
    }

    /// RetroArch writes `~` for the home folder, and `:` for its own.
    pub(crate) fn expand(&self, path: &str) -> PathBuf {
        let after = |mark: char| path.strip_prefix(mark).map(|rest| rest.trim_start_matches(['/', '\\']));
        match (after('~'), after(':')) {
            (Some(rest), _) => self.places.home.join(rest),
            (_, Some(rest)) => self.places.program_folder.join(rest),
            (None, None) => path.into(),
        }
    }

    /// None if there is no config.
    pub(crate) fn beside_config(&self, name: &str) -> Option<PathBuf> {
        (!self.text.is_empty()).then(|| self.path.with_file_name(name))
    }

    /// It has a folder for each core, with that core's overrides and options.
    pub fn overrides_folder(&self) -> PathBuf {
        const KEY: &str = "rgui_config_directory";
        if setting(&self.text, KEY).is_some() {
            return self.path_setting(KEY).unwrap_or_else(|| self.path.parent().unwrap_or(&self.path).into());
        }
        // A config that RetroArch has not saved yet leaves the platform's default in force.
        let usual = self.places.usual_configs().next().unwrap_or_default();
        usual.with_file_name(if cfg!(target_os = "macos") { "" } else { "config" })
    }
}

/// What RetroArch's paths can start from.
struct Places {
    program_folder: PathBuf,
    home: PathBuf,
}

impl Places {
    fn of_this_program() -> Self {
        let program = env::current_exe().unwrap_or_default();
        Self { program_folder: program.parent().unwrap_or(&program).into(), home: env::home_dir().unwrap_or_default() }
    }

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
pub fn setting<'a>(config: &'a str, key: &str) -> Option<&'a str> {
    let (_, value) = config.lines().filter_map(|line| line.split_once('=')).find(|(name, _)| name.trim() == key)?;
    Some(value.trim().trim_matches('"'))
}

/// Reads a file of such lines: a config, an override, a core's options or its info.
pub fn read_settings_file(path: &Path) -> io::Result<String> {
    Ok(decode_text(&read_whole(path, MAX_CONFIG_LEN)?))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_folder_of_overrides_is_where_the_config_says() {
        let folder = tempfile::tempdir().unwrap();
        let config = folder.path().join("retroarch.cfg");
        let places = || Places { program_folder: "/program".into(), home: "/home".into() };
        for (value, expected) in [
            ("~/own config", Path::new("/home/own config")),
            (":\\config", Path::new("/program/config")),
            ("/somewhere", Path::new("/somewhere")),
            ("default", folder.path()),
        ] {
            fs::write(&config, format!("# rgui_config_directory = \"x\"\r\nrgui_config_directory = \"{value}\"\r\n"))
                .unwrap();
            assert_eq!(RetroArchConfig::read(config.clone(), places()).overrides_folder(), expected);
        }
    }
}
