//! Work on files, which is done where no frame has to wait for it.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use contra_machine::replay::{Replay, ReplayError};
use smallvec::SmallVec;
use web_time::Instant;

use super::files::{FilePath, Files, Folder};
use crate::{
    notice::{Notice, RepeatFilter},
    ui::{ReplayRow, StateSlot},
};

/// A failure that goes on is reported this often.
const REPEAT_FAILURE_AFTER: Duration = Duration::from_secs(60);
/// No [`Storage`] need hold more than this.
pub const MAX_WAITING_JOBS: usize = 512;
/// A replay's bytes wait behind no more jobs than this, which is minutes of play. So when a disk stalls, a recording can't
/// take the places that a save needs.
const MAX_JOBS_BEFORE_RECORDING: usize = MAX_WAITING_JOBS / 2;

/// Runs jobs in the order given: on a thread, or in the simulator's own time. Neither method waits.
pub trait Storage {
    /// Returns false if too many jobs are waiting already, which [`Job::may_wait_behind`] decides.
    #[must_use]
    fn submit(&mut self, job: Job) -> bool;

    /// What the next finished job gave.
    fn poll(&mut self) -> Option<Outcome>;
}

/// Some work on files.
pub struct Job {
    folder: Folder,
    work: Work,
}

type Task = Box<dyn FnOnce(&mut dyn Files) -> Option<JobResult> + Send>;

#[allow(clippy::large_enum_variant, reason = "a box would allocate on steady frames")]
enum Work {
    Task(Task),
    /// There is room for a block of frames, so that recording a steady match allocates nothing.
    Record(Arc<ReplayFile>, SmallVec<[u8; 512]>),
}

/// A replay that is being written.
#[derive(Default)]
pub(super) struct ReplayFile {
    /// Set by the job that makes the file. If that fails, there is nothing to add to.
    pub(super) path: OnceLock<FilePath>,
    /// Some bytes are missing from it, so later ones would play wrongly.
    has_failed: AtomicBool,
}

/// What a job has for the player that submitted it.
pub struct Outcome(JobResult);

pub(crate) enum JobResult {
    /// A repeat of one that the player has just had is dropped.
    Notice(Notice),
    /// To something that the player has asked for, so it is told every time.
    Answer(Notice),
    PickedStateRead(StateSlot, Vec<u8>),
    /// The player's own save is on the disk under that name, so the found save at that place may replace it.
    KeptBeforeUsing {
        at: usize,
        name: String,
    },
    /// The same for the match's save that is on offer.
    OwnSaveKept {
        name: String,
    },
    ReplaysListed(Vec<ReplayRow>),
    /// It `is_own` if this installation has recorded it.
    ReplayOpened {
        replay: Result<Replay, ReplayError>,
        is_own: bool,
    },
}

impl Job {
    /// Whether there is room for it in a queue that has that many jobs.
    pub fn may_wait_behind(&self, waiting: usize) -> bool {
        match self.work {
            Work::Task(_) => waiting < MAX_WAITING_JOBS,
            Work::Record(..) => waiting < MAX_JOBS_BEFORE_RECORDING,
        }
    }

    /// Does the work.
    pub fn run(self, files: &mut dyn Files) -> Option<Outcome> {
        match self.work {
            _ if !files.has(self.folder) => None,
            Work::Task(task) => task(files).map(Outcome),
            Work::Record(file, _) if file.has_failed.load(Ordering::Relaxed) => None,
            Work::Record(file, bytes) => {
                let error = files.append(file.path.get()?, &bytes).err()?;
                file.has_failed.store(true, Ordering::Relaxed);
                Some(Outcome(JobResult::Notice(Notice::CantRecord(error.to_string()))))
            }
        }
    }
}

/// The player's end of a [`Storage`].
pub(crate) struct JobQueue {
    storage: Box<dyn Storage + Send>,
    pub(crate) has_save_folder: bool,
    /// What to say of a job that the storage had no room for.
    refusal: Option<Notice>,
    repeats: RepeatFilter,
}

impl JobQueue {
    pub(crate) fn new(storage: Box<dyn Storage + Send>, has_save_folder: bool) -> Self {
        Self { storage, has_save_folder, refusal: None, repeats: RepeatFilter::new(REPEAT_FAILURE_AFTER) }
    }

    /// The task is dropped if the platform has no such folder.
    pub(super) fn run(
        &mut self,
        folder: Folder,
        task: impl FnOnce(&mut dyn Files) -> Option<JobResult> + Send + 'static,
    ) {
        if !self.storage.submit(Job { folder, work: Work::Task(Box::new(task)) }) {
            self.refusal.get_or_insert(Notice::DiskTooSlow);
        }
    }

    /// Returns whether there was room for the job.
    pub(super) fn record(&mut self, file: &Arc<ReplayFile>, bytes: &[u8]) -> bool {
        let work = Work::Record(file.clone(), SmallVec::from_slice(bytes));
        let is_taken = self.storage.submit(Job { folder: Folder::Save, work });
        if !is_taken {
            self.refusal = Some(Notice::DiskTooSlowToRecord);
        }
        is_taken
    }

    pub(crate) fn poll(&mut self, now: Instant) -> Option<JobResult> {
        loop {
            let result = match self.refusal.take() {
                Some(refusal) => JobResult::Notice(refusal),
                None => self.storage.poll()?.0,
            };
            let is_repeat = match &result {
                // Each of these answers something that the player has just asked for.
                JobResult::Notice(Notice::SaveKept { .. } | Notice::CantKeepSave { .. }) => false,
                JobResult::Notice(Notice::CantKeepOwnSave(_)) | JobResult::KeptBeforeUsing { .. } => false,
                JobResult::OwnSaveKept { .. } | JobResult::ReplaysListed(_) | JobResult::ReplayOpened { .. } => false,
                JobResult::Answer(_) | JobResult::PickedStateRead(..) => false,
                JobResult::Notice(failure) => !self.repeats.allows(now, failure),
            };
            if !is_repeat {
                return Some(result);
            }
        }
    }
}
