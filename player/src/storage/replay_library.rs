//! The folder of replays: listing, opening and keeping what is there.

use std::{
    cmp::Reverse,
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use contra_machine::{
    MachineInfo,
    replay::{Header, Replay, ReplayError},
};
use contra_netplay::Name;

use super::{
    files::{FilePath, Files, Folder},
    jobs::{JobQueue, JobResult},
};
use crate::{
    notice::Notice,
    time_text::{ago, minutes_and_seconds},
    ui::ReplayRow,
};

pub(super) const FOLDER: &str = "replays";
/// Nothing in it is ever pruned.
pub(super) const KEPT_FOLDER: &str = "replays/kept";
pub(super) const ENDING: &str = "replay";
const MAX_HEADER_LEN: u64 = 1 << 10;
/// Besides those that are kept.
const MAX_LISTED: usize = 100;
/// Of the files that can't be played, only the newest few are listed: one may have just been put there.
const MAX_UNPLAYABLE_LISTED: usize = 3;

struct Listed {
    path: FilePath,
    modified: Duration,
}

/// The newest first.
fn replays_in(files: &mut dyn Files, folders: &[&str]) -> Vec<Listed> {
    let mut replays = Vec::new();
    for folder in folders.iter().map(|folder| Folder::Save.join(folder)) {
        for entry in files.list(&folder) {
            let is_replay =
                Path::new(&entry.name).extension().is_some_and(|ending| ending.eq_ignore_ascii_case(ENDING));
            if is_replay && entry.len.is_some() {
                replays.push(Listed { path: folder.join(entry.name), modified: entry.modified });
            }
        }
    }
    replays.sort_by_key(|replay| Reverse((replay.modified, replay.path.clone())));
    replays
}

fn is_kept(path: &Path) -> bool {
    path.starts_with(KEPT_FOLDER)
}

pub(super) fn read(files: &mut dyn Files, path: &FilePath, machine: &MachineInfo) -> Result<Replay, ReplayError> {
    let refusal = |error: io::Error| match error.kind() {
        io::ErrorKind::FileTooLarge => ReplayError::TooLarge { max_mib: Replay::MAX_FILE_LEN >> 20 },
        kind => ReplayError::Unreadable(kind),
    };
    // Most files are of other games, and need not be read whole.
    Header::read(&mut &files.read_start(path, MAX_HEADER_LEN).map_err(refusal)?[..], machine)?;
    Replay::read(&files.read(path, Replay::MAX_FILE_LEN).map_err(refusal)?, machine)
}

fn row(files: &mut dyn Files, path: FilePath, machine: &MachineInfo, seconds_since_1970: u64) -> ReplayRow {
    let (label, contents) = match read(files, &path, machine) {
        Ok(replay) => {
            let players = Vec::from_iter(replay.players().iter().map(Name::as_str)).join(", ");
            let length = minutes_and_seconds(replay.frames() / replay.frames_a_second());
            (ago(seconds_since_1970.saturating_sub(replay.header.began)), Ok((length, players)))
        }
        Err(why) => (path.name(), Err(why)),
    };
    ReplayRow { is_kept: is_kept(&path.path), path: path.path, label, contents }
}

pub(crate) fn list_replays(storage: &mut JobQueue, machine: MachineInfo, seconds_since_1970: u64) {
    storage.run(Folder::Save, move |files| {
        let (mut playable, mut unplayable) = (Vec::new(), Vec::new());
        for Listed { path, .. } in replays_in(files, &[FOLDER, KEPT_FOLDER]) {
            if is_kept(&path.path) || playable.len() < MAX_LISTED {
                let row = row(files, path, &machine, seconds_since_1970);
                if row.contents.is_ok() { playable.push(row) } else { unplayable.push(row) }
            }
        }
        playable.extend(unplayable.into_iter().take(MAX_UNPLAYABLE_LISTED));
        Some(JobResult::ReplaysListed(playable))
    });
}

/// Moves a replay into the folder of kept ones, or out of it.
pub(crate) fn toggle_keep(storage: &mut JobQueue, path: PathBuf) {
    let other_folder = Folder::Save.join(if is_kept(&path) { FOLDER } else { KEPT_FOLDER });
    let to = other_folder.join(path.file_name().unwrap_or_default());
    storage.run(Folder::Save, move |files| {
        let error = files.rename(&Folder::Save.join(path), &to).err()?;
        Some(JobResult::Notice(Notice::CantMoveReplay(error.to_string())))
    });
}
