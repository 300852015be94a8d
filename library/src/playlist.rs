//! RetroArch's playlists: where they are, and the paths in them.

use std::{
    error::Error,
    fs,
    path::{Path, PathBuf},
};

use contra_edge::unpack_rzip;
use contra_player::storage::decode_text;
use serde::Deserialize;

use crate::{file_access::read_whole, retroarch_config::RetroArchConfig, sources::Sources};

/// An entry takes about 400 bytes.
const MAX_PLAYLIST_LEN: usize = 32 << 20;
const MAX_PLAYLISTS: usize = 1000;
/// Before 1.7.6, an entry was its path and five more lines.
const LINES_OF_OLD_ENTRY: usize = 6;
/// Favorites and History, by the setting that has each one's path and by its usual name.
const OWN_PLAYLISTS: [(&str, &str); 2] =
    [("content_favorites_path", "content_favorites.lpl"), ("content_history_path", "content_history.lpl")];

#[derive(Deserialize)]
struct Playlist {
    items: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    path: String,
}

/// The files that may be playlists.
pub(crate) fn find_all(sources: &Sources, config: &RetroArchConfig) -> Vec<PathBuf> {
    let beside_system_folder = || Some(sources.system_folder.as_ref()?.with_file_name("playlists"));
    let folder = (sources.playlist_folder.clone())
        .or_else(|| config.path_setting("playlist_directory"))
        .or_else(|| config.beside_config("playlists").filter(|folder| folder.is_dir()))
        .or_else(beside_system_folder);
    // 1.22 has Favorites and History in `builtin`.
    let folders = folder.into_iter().flat_map(|folder| [folder.join("builtin"), folder]);
    let files = folders.filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten().map(|entry| entry.path());
    let is_playlist = |path: &PathBuf| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("lpl"));
    let own =
        OWN_PLAYLISTS.iter().filter_map(|(key, name)| config.path_setting(key).or_else(|| config.beside_config(name)));
    let mut playlists = Vec::from_iter(own.chain(files.filter(is_playlist)).take(MAX_PLAYLISTS));
    playlists.sort();
    playlists.dedup();
    playlists
}

/// The path of each entry, for whichever console.
pub(crate) fn read(playlist: &Path) -> Result<Vec<String>, Box<dyn Error>> {
    let file = read_whole(playlist, MAX_PLAYLIST_LEN as u64)?;
    let text = decode_text(&unpack_rzip(file, MAX_PLAYLIST_LEN)?);
    if text.trim_start().starts_with('{') {
        let playlist: Playlist = serde_json::from_str(&text)?;
        return Ok(playlist.items.into_iter().map(|entry| entry.path).collect());
    }
    Ok(text.lines().step_by(LINES_OF_OLD_ENTRY).map(String::from).collect())
}
