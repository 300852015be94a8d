//! A thread for the player's work on files, so that no frame waits for a disk.

use std::thread::{self, JoinHandle};

use contra_player::storage::{Job, MAX_WAITING_JOBS, Outcome, Storage};
use crossbeam_channel::{Receiver, Sender};

use crate::files::DiskFiles;

const MAX_WAITING_OUTCOMES: usize = 32;

/// The thread starts with the first job. Dropping this waits for the last.
pub(crate) struct DiskThread {
    files: DiskFiles,
    running: Option<Running>,
}

struct Running {
    jobs: Sender<Job>,
    outcomes: Receiver<Outcome>,
    thread: JoinHandle<()>,
}

impl DiskThread {
    pub(crate) fn new(files: DiskFiles) -> Self {
        Self { files, running: None }
    }

    fn start(&self) -> Option<Running> {
        let (jobs, waiting_jobs) = crossbeam_channel::bounded::<Job>(MAX_WAITING_JOBS);
        let (finished, outcomes) = crossbeam_channel::bounded(MAX_WAITING_OUTCOMES);
        let mut files = self.files.same_folders();
        let work = move || {
            for outcome in waiting_jobs.iter().filter_map(|job| job.run(&mut files)) {
                // Nobody listens while the game is being closed, and the remaining jobs must still be done.
                let _ = finished.send(outcome);
            }
        };
        let thread = thread::Builder::new().name("contra-disk".into()).spawn(work).ok()?;
        Some(Running { jobs, outcomes, thread })
    }
}

impl Storage for DiskThread {
    fn submit(&mut self, job: Job) -> bool {
        if self.running.is_none() {
            self.running = self.start();
        }
        let Some(Running { jobs, .. }) = &self.running else { return false };
        job.may_wait_behind(jobs.len()) && jobs.try_send(job).is_ok()
    }

    fn poll(&mut self) -> Option<Outcome> {
        self.running.as_ref()?.outcomes.try_recv().ok()
    }
}

impl Drop for DiskThread {
    fn drop(&mut self) {
        if let Some(Running { jobs, outcomes, thread }) = self.running.take() {
            drop((jobs, outcomes));
            let _ = thread.join();
        }
    }
}
