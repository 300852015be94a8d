//! Recording a match into the folder of replays, and pruning the oldest that were recorded there.
//!
//! A friend's replay looks like any other, inside and out. So the name of each that is recorded here ends in a check
//! number, made from the time in that name and from a random seed that only this installation has. A file without the
//! right check number is never counted or removed.

use std::{cmp::Reverse, io, sync::Arc, time::Duration};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    files::{FilePath, Files, Folder, create_numbered},
    jobs::{JobQueue, JobResult, ReplayFile},
    replay_library::{ENDING, FOLDER, KEPT_FOLDER},
    text_file::MAX_TEXT_LEN,
};
use crate::notice::Notice;

/// Of the replays that were recorded here and are not kept.
const MAX_TOTAL_LEN: u64 = 100_000_000;
const SEED_FILE: &str = "replay-seed";

/// The file of a match that is being recorded. It is made when its first bytes come.
pub(crate) struct Recording {
    file: Arc<ReplayFile>,
    since_1970: Duration,
    random: u64,
    has_begun: bool,
    /// The storage has had no room for some bytes.
    has_stopped: bool,
}

impl Recording {
    /// `random` becomes this installation's seed, if it has none yet.
    pub(crate) fn new(since_1970: Duration, random: u64) -> Self {
        Self { file: Arc::default(), since_1970, random, has_begun: false, has_stopped: false }
    }

    pub(crate) fn append(&mut self, storage: &mut JobQueue, bytes: &[u8]) {
        if !self.has_begun {
            self.has_begun = true;
            let (file, since_1970, random, bytes) = (self.file.clone(), self.since_1970, self.random, bytes.to_vec());
            storage.run(Folder::Save, move |files| {
                let error = begin(files, since_1970, random, &bytes).map(|path| file.path.set(path)).err()?;
                Some(JobResult::Notice(Notice::CantRecord(error.to_string())))
            });
        } else if !self.has_stopped {
            self.has_stopped = !storage.record(&self.file, bytes);
        }
    }
}

/// Makes room for a new replay, and then makes its file.
fn begin(files: &mut dyn Files, since_1970: Duration, random: u64, first_bytes: &[u8]) -> io::Result<FilePath> {
    let seed = Seed::open(files, random);
    let (prunable, kept) = (seed.recorded_in(files, FOLDER), seed.recorded_in(files, KEPT_FOLDER));
    let mut total_len = prunable.first().map_or(0, |newest| newest.len);
    for older in prunable.iter().skip(1) {
        total_len += older.len;
        if total_len > MAX_TOTAL_LEN {
            // One that can't be removed is tried again at the next match.
            let _ = files.remove(&seed.path_for(older.milliseconds));
        }
    }
    // Names stay in the order of recording even if the clock goes back, as it does on a handheld with no clock chip.
    let after_the_others = prunable.iter().chain(&kept).map(|replay| replay.milliseconds + 1);
    let earliest = after_the_others.fold(since_1970.as_millis(), u128::max);
    let milliseconds = create_numbered(files, earliest, |milliseconds| seed.path_for(milliseconds), first_bytes)?;
    Ok(seed.path_for(milliseconds))
}

/// A replay that this installation recorded.
struct Recorded {
    /// The time in its name.
    milliseconds: u128,
    len: u64,
}

/// What sets the names of this installation's replays apart from all others.
#[derive(Clone, Copy)]
struct Seed(u64);

impl Seed {
    /// It is in the system folder, or else in the save folder. With neither, it is new each time, and nothing is pruned.
    fn open(files: &mut dyn Files, random: u64) -> Self {
        let mut open_in = |folder: Folder| {
            let path = files.has(folder).then(|| folder.join(SEED_FILE))?;
            files.read(&path, MAX_TEXT_LEN).ok().or_else(|| {
                // If another copy of Contra gets there first, its seed stands.
                let _ = files.create(&path, format!("{random:016x}\n").as_bytes());
                files.read(&path, MAX_TEXT_LEN).ok()
            })
        };
        let text = open_in(Folder::System).or_else(|| open_in(Folder::Save));
        // Any content will do, so the file can't be too damaged to use.
        Self(text.map_or(random, |text| xxh3_64_with_seed(text.trim_ascii(), 0)))
    }

    fn name_for(self, milliseconds: u128) -> String {
        let check_number = xxh3_64_with_seed(&milliseconds.to_le_bytes(), self.0) as u32;
        format!("{milliseconds:013}-{check_number}.{ENDING}")
    }

    fn path_for(self, milliseconds: u128) -> FilePath {
        Folder::Save.join(FOLDER).join(self.name_for(milliseconds))
    }

    /// The newest first.
    fn recorded_in(self, files: &mut dyn Files, folder: &str) -> Vec<Recorded> {
        let entries = files.list(&Folder::Save.join(folder));
        let mut recorded = Vec::from_iter(entries.iter().filter_map(|entry| {
            let name = entry.name.to_str()?;
            let milliseconds = name.split_once('-')?.0.parse::<u64>().ok()?.into();
            (name == self.name_for(milliseconds)).then_some(Recorded { milliseconds, len: entry.len? })
        }));
        recorded.sort_by_key(|replay| Reverse(replay.milliseconds));
        recorded
    }
}
