//! A thread for writing files, so that no frame waits for a disk. It starts with the first job.

use std::thread::{self, JoinHandle};

use crossbeam_channel::{Receiver, Sender};

/// An error is a message for the player.
type Job = Box<dyn FnOnce() -> Result<(), String> + Send>;

const MAX_JOBS: usize = 64;

/// Dropping it waits for the files.
pub(crate) struct Disk {
    worker: Option<(Sender<Job>, JoinHandle<()>)>,
    complaints: (Sender<String>, Receiver<String>),
}

impl Disk {
    pub(crate) fn new() -> Self {
        Self { worker: None, complaints: crossbeam_channel::bounded(8) }
    }

    /// Jobs run in the order given.
    pub(crate) fn run(&mut self, job: impl FnOnce() -> Result<(), String> + Send + 'static) {
        if self.worker.is_none() {
            let ((jobs, queue), complaints) = (crossbeam_channel::bounded::<Job>(MAX_JOBS), self.complaints.0.clone());
            let work = move || queue.iter().filter_map(|job| job().err()).for_each(|why| _ = complaints.try_send(why));
            self.worker =
                thread::Builder::new().name("contra-disk".into()).spawn(work).ok().map(|thread| (jobs, thread));
        }
        if self.worker.as_ref().is_none_or(|(jobs, _)| jobs.try_send(Box::new(job)).is_err()) {
            let _ = self.complaints.0.try_send("Can't write a file: the disk is not keeping up.".into());
        }
    }

    /// For another thread that writes files.
    pub(crate) fn complaints(&self) -> Sender<String> {
        self.complaints.0.clone()
    }

    /// The next thing that went wrong.
    pub(crate) fn complaint(&self) -> Option<String> {
        self.complaints.1.try_recv().ok()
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
