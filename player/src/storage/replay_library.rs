//! The folder of replays: recording into it, and listing, opening, keeping and pruning what is there.

use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use contra_machine::{
    MachineInfo,
    replay::{Header, Replay, ReplayError},
};
use contra_netplay::Name;

use super::{
    files::{FilePath, Files, Folder},
    jobs::{JobQueue, JobResult, ReplayFile},
};
use crate::{
    notice::Notice,
    time_text::{ago, minutes_and_seconds},
    ui::ReplayRow,
};

const FOLDER: &str = "replays";
/// Nothing in it is ever pruned.
const KEPT_FOLDER: &str = "replays/kept";
const ENDING: &str = "replay";
/// Of all the replays that are not kept.
const MAX_TOTAL_LEN: u64 = 100_000_000;
/// Days of play. No more of a file is read.
const MAX_FILE_LEN: u64 = 64 << 20;
const MAX_HEADER_LEN: u64 = 1 << 10;
/// Besides those that are kept.
const MAX_LISTED: usize = 100;
/// Of the files that can't be played, only the newest few are listed: one may have just been put there.
const MAX_UNPLAYABLE_LISTED: usize = 3;

/// The file of a match that is being recorded. It is made when its first bytes come.
pub(crate) struct Recording {
    file: Arc<ReplayFile>,
    has_begun: bool,
    /// The storage has had no room for some bytes.
    has_stopped: bool,
}

impl Recording {
    /// `random` keeps the name apart from that of another copy of Contra which shares the folder.
    pub(crate) fn new(since_1970: Duration, random: u16) -> Self {
        let path = Folder::Save.join(FOLDER).join(format!("{:013}-{random}.{ENDING}", since_1970.as_millis()));
        let file = Arc::new(ReplayFile { path, has_failed: AtomicBool::new(false) });
        Self { file, has_begun: false, has_stopped: false }
    }

    pub(crate) fn append(&mut self, storage: &mut JobQueue, bytes: &[u8]) {
        if !self.has_begun {
            self.has_begun = true;
            storage.run(Folder::Save, |files| {
                remove_oldest(files);
                None
            });
        }
        if !self.has_stopped {
            self.has_stopped = !storage.record(&self.file, bytes);
        }
    }
}

struct Listed {
    path: FilePath,
    len: u64,
    modified: Duration,
}

/// The newest first.
fn replays_in(files: &mut dyn Files, folders: &[&str]) -> Vec<Listed> {
    let mut replays = Vec::new();
    for folder in folders.iter().map(|folder| Folder::Save.join(folder)) {
        for entry in files.list(&folder) {
            let is_replay =
                Path::new(&entry.name).extension().is_some_and(|ending| ending.eq_ignore_ascii_case(ENDING));
            if is_replay && let Some(len) = entry.len {
                replays.push(Listed { path: folder.join(entry.name), len, modified: entry.modified });
            }
        }
    }
    replays.sort_by_key(|replay| Reverse((replay.modified, replay.path.clone())));
    replays
}

fn remove_oldest(files: &mut dyn Files) {
    let mut total_len = 0;
    for replay in replays_in(files, &[FOLDER]) {
        total_len += replay.len;
        if total_len > MAX_TOTAL_LEN {
            // One that can't be removed is tried again at the next match.
            let _ = files.remove(&replay.path);
        }
    }
}

fn is_kept(path: &Path) -> bool {
    path.starts_with(KEPT_FOLDER)
}

fn read(files: &mut dyn Files, path: &FilePath, machine: &MachineInfo) -> Result<Replay, ReplayError> {
    let mut first_bytes = |max_len| files.read(path, max_len).map_err(|error| ReplayError::Unreadable(error.kind()));
    // Most files are of other games, and need not be read whole.
    Header::read(&mut &first_bytes(MAX_HEADER_LEN)?[..], machine)?;
    Replay::read(&first_bytes(MAX_FILE_LEN)?, machine)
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

pub(crate) fn open_replay(storage: &mut JobQueue, path: PathBuf, machine: MachineInfo) {
    let path = Folder::Save.join(path);
    storage.run(Folder::Save, move |files| Some(JobResult::ReplayOpened(read(files, &path, &machine))));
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
