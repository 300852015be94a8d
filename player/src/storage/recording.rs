//! Recording a match into the folder of replays, and pruning the oldest that were recorded there.
//!
//! A friend's replay looks like any other, inside and out. So the name of each that is recorded here ends in a *tag*: its
//! number in the order of recording, and a check number made from the rest of the name and from a random seed that only
//! this installation has. A file without the right tag is never counted or removed.

use std::{cmp::Reverse, io, path::PathBuf, sync::Arc};

use contra_machine::{MachineInfo, replay::Header};
use contra_netplay::{Line, Name, SEATS, wire::Member};
use data_encoding::BASE32_DNSSEC;
use time::UtcDateTime;
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    file_name::safe_for_file_name,
    files::{FilePath, Files, Folder, create_numbered},
    jobs::{JobQueue, JobResult, ReplayFile},
    replay_library::{ENDING, FOLDER, KEPT_FOLDER, read},
    text_file::MAX_TEXT_LEN,
};
use crate::notice::Notice;

/// Of the replays that were recorded here and are not kept.
const MAX_TOTAL_LEN: u64 = 100_000_000;
const SEED_FILE: &str = "replay-seed";
/// With these, a whole name has at most 143 bytes, which is all that an encrypted home folder takes.
const MAX_TITLE_LEN: usize = 48;
const MAX_PLAYERS_LEN: usize = 56;
const SEPARATOR: &str = " - ";

/// The file of a match that is being recorded. It is made when its first bytes come.
pub(crate) struct Recording {
    file: Arc<ReplayFile>,
    title: Line,
    /// In seconds since 1970.
    began: u64,
    /// The first few who have played, as their statuses name them and as they are shown.
    players: Vec<(Name, Name)>,
    random: u64,
    has_begun: bool,
    /// The storage has had no room for some bytes.
    has_stopped: bool,
}

impl Recording {
    /// `random` becomes this installation's seed, if it has none yet.
    pub(crate) fn new(header: &Header, random: u64) -> Self {
        Self {
            file: Arc::default(),
            title: header.title.clone(),
            began: header.began,
            players: Vec::new(),
            random,
            has_begun: false,
            has_stopped: false,
        }
    }

    /// Call this on every frame.
    pub(crate) fn note_players(&mut self, members: &[Member]) {
        for member in members {
            if self.players.len() < SEATS && self.players.iter().all(|(name, _)| *name != member.status.name) {
                self.players.push((member.status.name.clone(), member.shown_name()));
            }
        }
    }

    /// The game, the date in UTC and the players.
    fn description(&self) -> String {
        let date = UtcDateTime::from_unix_timestamp(self.began as i64).unwrap_or(UtcDateTime::UNIX_EPOCH).date();
        let share = MAX_PLAYERS_LEN / self.players.len().max(1) - ", ".len();
        let players = Vec::from_iter(self.players.iter().map(|(_, name)| safe_for_file_name(name.as_str(), share)));
        let parts = [safe_for_file_name(self.title.as_str(), MAX_TITLE_LEN), date.to_string(), players.join(", ")];
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(SEPARATOR)
    }

    pub(crate) fn append(&mut self, storage: &mut JobQueue, bytes: &[u8]) {
        if !self.has_begun {
            self.has_begun = true;
            let (file, description, bytes) = (self.file.clone(), self.description(), bytes.to_vec());
            let (began, random) = (self.began as u32, self.random);
            storage.run(Folder::Save, move |files| {
                let error = begin(files, &description, began, random, &bytes).map(|path| file.path.set(path)).err()?;
                Some(JobResult::Notice(Notice::CantRecord(error.to_string())))
            });
        } else if !self.has_stopped {
            self.has_stopped = !storage.record(&self.file, bytes);
        }
    }

    /// After the last bytes: names the file for those who have come since it was made too.
    pub(crate) fn finish(self, storage: &mut JobQueue) {
        if !self.has_begun {
            return;
        }
        let description = self.description();
        storage.run(Folder::Save, move |files| {
            let (path, seed) = (self.file.path.get()?, Seed::open(files, self.random));
            let renamed = seed.path_for(&description, seed.number_in(&path.name())?);
            if renamed != *path {
                // The first name serves too.
                let _ = files.rename(path, &renamed);
            }
            None
        });
    }
}

/// Reads a replay, and finds out whether it was recorded here. `random` is as for [`Recording::new`].
pub(crate) fn open_replay(storage: &mut JobQueue, path: PathBuf, machine: MachineInfo, random: u64) {
    let path = Folder::Save.join(path);
    storage.run(Folder::Save, move |files| {
        let is_own = Seed::open(files, random).number_in(&path.name()).is_some();
        Some(JobResult::ReplayOpened { replay: read(files, &path, &machine), is_own })
    });
}

/// Makes room for a new replay, and then makes its file.
fn begin(files: &mut dyn Files, description: &str, began: u32, random: u64, bytes: &[u8]) -> io::Result<FilePath> {
    let seed = Seed::open(files, random);
    let (prunable, kept) = (seed.recorded_in(files, FOLDER), seed.recorded_in(files, KEPT_FOLDER));
    let mut total_len = prunable.first().map_or(0, |newest| newest.len);
    for older in prunable.iter().skip(1) {
        total_len += older.len;
        if total_len > MAX_TOTAL_LEN {
            // One that can't be removed is tried again at the next match.
            let _ = files.remove(&older.path);
        }
    }
    // Numbers stay in the order of recording even if the clock goes back, as it does on a handheld with no clock chip.
    let earliest = prunable.iter().chain(&kept).map(|replay| replay.number.saturating_add(1)).fold(began, u32::max);
    let path_for = |number| seed.path_for(description, number as u32);
    create_numbered(files, earliest.into(), path_for, bytes).map(path_for)
}

/// A replay that this installation recorded.
struct Recorded {
    path: FilePath,
    number: u32,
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

    fn name_for(self, description: &str, number: u32) -> String {
        let check_number = xxh3_64_with_seed(description.as_bytes(), self.0 ^ u64::from(number)) as u32;
        let tag = BASE32_DNSSEC.encode(&[number.to_be_bytes(), check_number.to_be_bytes()].concat());
        format!("{description}{SEPARATOR}{tag}.{ENDING}")
    }

    fn path_for(self, description: &str, number: u32) -> FilePath {
        Folder::Save.join(FOLDER).join(self.name_for(description, number))
    }

    /// The number in a name, if this installation has made that name.
    fn number_in(self, name: &str) -> Option<u32> {
        // Some file systems give accents back apart from their letters.
        let name = String::from_iter(name.nfc());
        let (description, tag) = name.strip_suffix(ENDING)?.strip_suffix('.')?.rsplit_once(SEPARATOR)?;
        let number = u32::from_be_bytes(*BASE32_DNSSEC.decode(tag.as_bytes()).ok()?.first_chunk()?);
        (name == self.name_for(description, number)).then_some(number)
    }

    /// The newest first.
    fn recorded_in(self, files: &mut dyn Files, folder: &str) -> Vec<Recorded> {
        let folder = Folder::Save.join(folder);
        let mut recorded = Vec::from_iter(files.list(&folder).into_iter().filter_map(|entry| {
            let number = self.number_in(entry.name.to_str()?)?;
            Some(Recorded { number, len: entry.len?, path: folder.join(entry.name) })
        }));
        recorded.sort_by_key(|replay| Reverse(replay.number));
        recorded
    }
}
