//! A thread for writing files, so that no frame waits for a disk. It starts with the first job.

use std::thread::{self, JoinHandle};

use crossbeam_channel::{Receiver, Sender};

/// It may have a notice for the player.
type Job = Box<dyn FnOnce() -> Option<String> + Send>;

const MAX_JOBS: usize = 64;

/// Dropping it waits for the files.
pub(crate) struct Disk {
    worker: Option<(Sender<Job>, JoinHandle<()>)>,
    notices: (Sender<String>, Receiver<String>),
    last_notice: String,
}

impl Disk {
    pub(crate) fn new() -> Self {
        Self { worker: None, notices: crossbeam_channel::bounded(8), last_notice: String::new() }
    }

    /// Jobs run in the order given. An error is a notice for the player.
    pub(crate) fn run(&mut self, job: impl FnOnce() -> Result<(), String> + Send + 'static) {
        self.queue(Box::new(|| job().err()));
    }

    /// For a job whose success is news too.
    pub(crate) fn run_and_tell(&mut self, job: impl FnOnce() -> String + Send + 'static) {
        self.queue(Box::new(|| Some(job())));
    }

    fn queue(&mut self, job: Job) {
        if self.worker.is_none() {
            let ((jobs, queue), notices) = (crossbeam_channel::bounded::<Job>(MAX_JOBS), self.notices.0.clone());
            let work = move || queue.iter().filter_map(|job| job()).for_each(|text| _ = notices.try_send(text));
            self.worker =
                thread::Builder::new().name("contra-disk".into()).spawn(work).ok().map(|thread| (jobs, thread));
        }
        if self.worker.as_ref().is_none_or(|(jobs, _)| jobs.try_send(job).is_err()) {
            let _ = self.notices.0.try_send("Can't write a file: the disk is not keeping up.".into());
        }
    }

    /// For another thread that writes files.
    pub(crate) fn notices(&self) -> Sender<String> {
        self.notices.0.clone()
    }

    /// The next thing to tell the player, unless it was also the last.
    pub(crate) fn notice(&mut self) -> Option<&str> {
        self.last_notice = self.notices.1.try_recv().ok().filter(|text| *text != self.last_notice)?;
        Some(&self.last_notice)
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.worker.take() {
            drop(jobs);
            let _ = thread.join();
        }
    }
}
