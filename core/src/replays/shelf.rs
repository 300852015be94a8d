//! The folder of replays: listing, opening, keeping and pruning, all off the frame thread.

use std::{
    cmp::Reverse,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use crossbeam_channel::{Receiver, Sender};

use super::format::{self, Block, Replay, ReplayError};
use crate::{clock, disk::Disk, room_screen::ReplayRow};

const FOLDER: &str = "replays";
/// Inside that. Nothing in it is ever pruned.
const KEPT: &str = "kept";
const ENDING: &str = "replay";
const MAX_BYTES: u64 = 100_000_000;
/// Days of play. No more of a file is read.
const MAX_FILE_LEN: u64 = 64 << 20;
const MAX_HEADER_LEN: u64 = 1 << 10;
/// Besides those that are kept.
const MAX_LISTED: usize = 100;
/// Of the files that can't be played, only the newest few are listed: one may have just been put there.
const MAX_REFUSED: usize = 3;

enum Answer {
    Rows(Vec<ReplayRow>),
    Opened(Result<Replay, ReplayError>),
}

pub(crate) struct Shelf {
    folder: Option<PathBuf>,
    game: [u8; 16],
    rows: Vec<ReplayRow>,
    answers: (Sender<Answer>, Receiver<Answer>),
}

pub(super) fn new_path(cores_folder: &Path, since_1970: Duration) -> PathBuf {
    // Two copies of the core may share the folder.
    cores_folder.join(FOLDER).join(format!("{:013}-{}.{ENDING}", since_1970.as_millis(), std::process::id()))
}

/// Each with its length, the newest first.
fn files_in(folder: &Path) -> Vec<(PathBuf, u64, SystemTime)> {
    let describe = |entry: fs::DirEntry| {
        let (path, metadata) = (entry.path(), entry.metadata().ok()?);
        let is_replay = metadata.is_file() && path.extension()?.eq_ignore_ascii_case(ENDING);
        is_replay.then_some((path, metadata.len(), metadata.modified().ok()?))
    };
    let mut files = Vec::from_iter(fs::read_dir(folder).into_iter().flatten().flatten().filter_map(describe));
    files.sort_by_key(|(path, _, modified)| Reverse((*modified, path.clone())));
    files
}

pub(super) fn prune(folder: &Path) {
    let mut total = 0;
    for (path, len, _) in files_in(folder) {
        total += len;
        if total > MAX_BYTES {
            // One that can't be removed is tried again after the next match.
            let _ = fs::remove_file(path);
        }
    }
}

fn read(path: &Path, game: [u8; 16]) -> Result<Replay, ReplayError> {
    let first = |most| {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes));
        read.map(|_| bytes).map_err(|error| ReplayError::Unreadable(error.kind()))
    };
    format::read_header(&mut &first(MAX_HEADER_LEN)?[..], game)?;
    Replay::read(&first(MAX_FILE_LEN)?, game)
}

fn ago(seconds: u64) -> String {
    let (count, unit) = match seconds {
        ..60 => return "Just now".into(),
        60..3600 => (seconds / 60, "minute"),
        3600..86_400 => (seconds / 3600, "hour"),
        _ => (seconds / 86_400, "day"),
    };
    format!("{count} {unit}{} ago", if count == 1 { "" } else { "s" })
}

fn row(path: PathBuf, is_kept: bool, game: [u8; 16]) -> ReplayRow {
    let (label, contents) = match read(&path, game) {
        Ok(replay) => {
            let players = replay
                .blocks
                .iter()
                .filter_map(|block| if let Block::Players(names) = block { Some(names) } else { None });
            let names =
                Vec::from_iter(players.max_by_key(|names| names.len()).into_iter().flatten().map(ToString::to_string));
            let now = clock::since_1970().as_secs();
            let length = clock::minutes_and_seconds(replay.frames() / replay.frames_a_second());
            (ago(now.saturating_sub(replay.header.began)), Ok((length, names.join(", "))))
        }
        Err(why) => (path.file_name().unwrap_or_default().to_string_lossy().into(), Err(why.to_string())),
    };
    ReplayRow { path, label, contents, is_kept }
}

fn list(folder: &Path, game: [u8; 16]) -> Vec<ReplayRow> {
    let mut files = [(folder.to_owned(), false), (folder.join(KEPT), true)]
        .into_iter()
        .flat_map(|(folder, is_kept)| {
            files_in(&folder).into_iter().map(move |(path, _, modified)| (modified, path, is_kept))
        })
        .collect::<Vec<_>>();
    files.sort_by_key(|&(modified, ..)| Reverse(modified));
    let (mut playable, mut refused) = (Vec::new(), Vec::new());
    for (_, path, is_kept) in files {
        if is_kept || playable.len() < MAX_LISTED {
            let row = row(path, is_kept, game);
            if row.contents.is_ok() { playable.push(row) } else { refused.push(row) }
        }
    }
    playable.into_iter().chain(refused.into_iter().take(MAX_REFUSED)).collect()
}

impl Shelf {
    /// `cores_folder` is the core's own in the save folder.
    pub(crate) fn new(cores_folder: Option<PathBuf>, game: [u8; 16]) -> Self {
        let folder = cores_folder.map(|folder| folder.join(FOLDER));
        Self { folder, game, rows: Vec::new(), answers: crossbeam_channel::bounded(4) }
    }

    pub(crate) fn rows(&self) -> &[ReplayRow] {
        &self.rows
    }

    fn ask(&self, disk: &mut Disk, work: impl FnOnce(&Path, [u8; 16]) -> Result<Answer, String> + Send + 'static) {
        if let Some(folder) = self.folder.clone() {
            let (game, answers) = (self.game, self.answers.0.clone());
            disk.run(move || work(&folder, game).map(|answer| _ = answers.try_send(answer)));
        }
    }

    pub(crate) fn refresh(&self, disk: &mut Disk) {
        self.ask(disk, |folder, game| Ok(Answer::Rows(list(folder, game))));
    }

    /// It comes from [`Self::poll`].
    pub(crate) fn open(&self, disk: &mut Disk, path: PathBuf) {
        self.ask(disk, move |_, game| Ok(Answer::Opened(read(&path, game))));
    }

    pub(crate) fn toggle_keep(&self, disk: &mut Disk, path: &Path) {
        let Some(ReplayRow { path, is_kept, .. }) = self.rows.iter().find(|row| row.path == path).cloned() else {
            return;
        };
        self.ask(disk, move |folder, game| {
            let to =
                if is_kept { folder.to_owned() } else { folder.join(KEPT) }.join(path.file_name().unwrap_or_default());
            let moved = match to.exists() {
                true => Err(std::io::ErrorKind::AlreadyExists.into()),
                false => fs::create_dir_all(folder.join(KEPT)).and_then(|()| fs::rename(&path, to)),
            };
            moved.map_err(|error| format!("Can't move the replay in the save folder: {error}."))?;
            Ok(Answer::Rows(list(folder, game)))
        });
    }

    /// The replay that has been opened, once it has.
    pub(crate) fn poll(&mut self) -> Option<Result<Replay, ReplayError>> {
        match self.answers.1.try_recv().ok()? {
            Answer::Rows(rows) => self.rows = rows,
            Answer::Opened(replay) => return Some(replay),
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_go_unless_they_are_kept_or_no_replay() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join(KEPT)).unwrap();
        let names = ["kept/a.replay", "notes.txt", "b.replay", "c.replay", "d.replay"];
        for (age, name) in (0..).zip(names) {
            let file = File::create(folder.path().join(name)).unwrap();
            file.set_len(MAX_BYTES * 2 / 5).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1000 + age)).unwrap();
        }
        prune(folder.path());
        assert_eq!(names.map(|name| folder.path().join(name).exists()), [true, true, false, true, true]);
    }
}
