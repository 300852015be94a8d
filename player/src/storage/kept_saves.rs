//! Copies of battery saves, in the folder `saves`. Nothing ever removes one.

use std::{
    io,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use contra_machine::Clock;
use web_time::Instant;

use super::{
    file_name::safe_for_file_name,
    files::{FilePath, Files, Folder, create_numbered},
    jobs::{JobQueue, JobResult},
};
use crate::notice::{KeptSave, Notice};

/// A [`SaveFile`] is written no more often than this, to spare flash memory.
const MIN_TIME_BETWEEN_WRITES: Duration = Duration::from_secs(1);
/// It is written this often if the save never stands still, or if writing fails.
const MAX_TIME_BETWEEN_WRITES: Duration = Duration::from_secs(5);
const MAX_TITLE_LEN: usize = 100;

fn path_of(name: &str) -> FilePath {
    Folder::Save.join("saves").join(name)
}

fn name_for(title: &str, number: u128) -> String {
    format!("{} {number}.srm", safe_for_file_name(title, MAX_TITLE_LEN))
}

/// Makes a file whose name has `number`, or the next that is free. Returns that name.
fn create(files: &mut dyn Files, title: &str, number: u128, battery: &[u8]) -> io::Result<String> {
    let number = create_numbered(files, number, |number| path_of(&name_for(title, number)), battery)?;
    Ok(name_for(title, number))
}

fn no_save_folder(name: String) -> Notice {
    Notice::CantKeepSave { name, error: "the frontend names no save folder".into() }
}

/// The player is told the copy's name once it is on the disk. Returns a failure that is known at once.
pub(crate) fn keep_save(
    storage: &mut JobQueue,
    which: KeptSave,
    title: &str,
    number: u128,
    battery: Vec<u8>,
) -> Option<Notice> {
    let (title, name) = (title.to_owned(), name_for(title, number));
    if !storage.has_save_folder {
        return Some(no_save_folder(name));
    }
    storage.run(Folder::Save, move |files| {
        Some(match create(files, &title, number, &battery) {
            Ok(name) if which == KeptSave::Replaced => JobResult::OwnSaveKept { name },
            Ok(name) => JobResult::Notice(Notice::SaveKept { which, name }),
            Err(error) => JobResult::Notice(Notice::CantKeepSave { name, error: error.to_string() }),
        })
    });
    None
}

/// The same for the player's own save, which the found save at place `at` is to replace.
pub(crate) fn keep_save_before_using(
    storage: &mut JobQueue,
    at: usize,
    title: &str,
    number: u128,
    battery: Vec<u8>,
) -> Option<Notice> {
    if !storage.has_save_folder {
        return Some(Notice::CantKeepOwnSave("the frontend names no save folder".into()));
    }
    let title = title.to_owned();
    storage.run(Folder::Save, move |files| {
        Some(match create(files, &title, number, &battery) {
            Ok(name) => JobResult::KeptBeforeUsing { at, name },
            Err(error) => JobResult::Notice(Notice::CantKeepOwnSave(error.to_string())),
        })
    });
    None
}

/// One file that follows a save as a game goes on. It is made at the first write, and the player is told its name then.
#[derive(Default)]
pub(crate) struct SaveFile {
    /// Set by the job that makes the file.
    name: Arc<OnceLock<String>>,
    last_write: Option<Write>,
    is_never_written: bool,
}

struct Write {
    battery: Vec<u8>,
    at: Instant,
    is_done: Arc<AtomicBool>,
}

impl SaveFile {
    /// For a save that is on the disk in some other form, so that no file is made until it changes.
    pub(crate) fn after(now: Instant, battery: &[u8]) -> Self {
        let last_write = Write { battery: battery.to_vec(), at: now, is_done: Arc::new(AtomicBool::new(true)) };
        Self { last_write: Some(last_write), ..Self::default() }
    }

    /// For a copy of a game that the edge runs for its own ends, such as run-ahead. The real one has the file.
    pub(crate) fn never() -> Self {
        Self { is_never_written: true, ..Self::default() }
    }

    /// Whether that save should be in the file, and is not known to be.
    pub(crate) fn lacks(&self, battery: &[u8]) -> bool {
        let has_it = |last: &Write| last.is_done.load(Ordering::Relaxed) && last.battery == battery;
        !self.is_never_written && !battery.is_empty() && !self.last_write.as_ref().is_some_and(has_it)
    }

    /// Whether it is time to write that save. One that `has_settled` is written sooner.
    pub(crate) fn is_due(&self, now: Instant, battery: &[u8], has_settled: bool) -> bool {
        let Some(last) = &self.last_write else { return true };
        let waited = now.saturating_duration_since(last.at);
        waited >= MAX_TIME_BETWEEN_WRITES || has_settled && waited >= MIN_TIME_BETWEEN_WRITES && last.battery != battery
    }

    /// Returns a failure that is known at once.
    pub(crate) fn write(
        &mut self,
        storage: &mut JobQueue,
        clock: &dyn Clock,
        title: &str,
        battery: Vec<u8>,
    ) -> Option<Notice> {
        let (name, title, number) = (self.name.clone(), title.to_owned(), clock.since_1970().as_millis());
        if !storage.has_save_folder {
            self.is_never_written = true;
            return Some(no_save_folder(name_for(&title, number)));
        }
        let is_done = Arc::new(AtomicBool::new(false));
        self.last_write = Some(Write { battery: battery.clone(), at: clock.now(), is_done: is_done.clone() });
        storage.run(Folder::Save, move |files| {
            let written = match name.get() {
                Some(name) => files.replace(&path_of(name), &battery).map(|()| None),
                None => create(files, &title, number, &battery).map(|made| {
                    Some(Notice::SaveKept { which: KeptSave::ForOwner, name: name.get_or_init(|| made).clone() })
                }),
            };
            is_done.store(written.is_ok(), Ordering::Relaxed);
            written.unwrap_or_else(|error| Some(Notice::CantWriteSaveFolder(error.to_string()))).map(JobResult::Notice)
        });
        None
    }
}
