//! Files that a match leaves in the save folder. They are written on a thread of their own, and capped in number.

use std::{
    fs, io,
    path::{Path, PathBuf},
    thread::{self, JoinHandle},
    time::SystemTime,
};

use contra_netplay::transport::Role;
use crossbeam_channel::Sender;

use crate::libretro::Frontend;

/// Records of one kind, whose names start with `prefix`.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub(super) prefix: &'static str,
    pub(super) kept: usize,
}

const REPORTS: Kind = Kind { prefix: "match-", kept: 20 };

impl Kind {
    /// Names sort by age. No part of one comes from a peer.
    pub(super) fn new_name(self, role: Role) -> String {
        let milliseconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        format!("{}{milliseconds:013}-{role:?}", self.prefix).to_lowercase()
    }
}

struct Job {
    kind: Kind,
    folder: PathBuf,
    path: PathBuf,
    content: Vec<u8>,
}

/// Dropping it waits for the files.
#[derive(Default)]
pub(super) struct Records(Option<(Sender<Job>, JoinHandle<()>)>);

impl Records {
    pub(super) fn write_report(&mut self, frontend: &Frontend, role: Role, report: &serde_json::Value) {
        self.write(frontend, REPORTS, &format!("{}.json", REPORTS.new_name(role)), format!("{report:#}\n").into());
    }

    pub(super) fn write(&mut self, frontend: &Frontend, kind: Kind, name: &str, content: Vec<u8>) {
        let Some(folder) =
            frontend.save_folder().or_else(|| frontend.system_folder()).map(|folder| folder.join("contra"))
        else {
            return;
        };
        if self.0.is_none() {
            let (jobs, queue) = crossbeam_channel::bounded::<Job>(32);
            let work = move || {
                queue
                    .iter()
                    .filter_map(|job| job.run().err())
                    .for_each(|error| log::warn!("Can't write a record: {error}"))
            };
            self.0 = thread::Builder::new().name("contra-records".into()).spawn(work).ok().map(|thread| (jobs, thread));
        }
        let job = Job { kind, path: folder.join(name), folder, content };
        if self.0.as_ref().is_none_or(|(jobs, _)| jobs.try_send(job).is_err()) {
            log::warn!("Can't write {name}: the disk is not keeping up");
        }
    }
}

impl Drop for Records {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.0.take() {
            drop(jobs);
            let _ = thread.join();
        }
    }
}

impl Job {
    fn run(self) -> io::Result<()> {
        fs::create_dir_all(self.path.parent().unwrap_or(&self.folder))?;
        fs::write(&self.path, &self.content)?;
        let is_same_kind =
            |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(self.kind.prefix));
        let mut records: Vec<_> =
            fs::read_dir(&self.folder)?.flatten().map(|entry| entry.path()).filter(is_same_kind).collect();
        records.sort();
        records.iter().rev().skip(self.kind.kept).try_for_each(|oldest| remove(oldest))
    }
}

fn remove(path: &Path) -> io::Result<()> {
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}
