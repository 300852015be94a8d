//! Files in memory, and the jobs that wait to work on them.

use std::{
    collections::{BTreeMap, VecDeque},
    io::{self, ErrorKind},
    sync::{Arc, Mutex},
    time::Duration,
};

use contra_machine::Clock;
use contra_player::storage::{FileEntry, FilePath, Files, Folder, Job, Outcome, Storage};

use crate::clock::VirtualClock;

struct File {
    content: Vec<u8>,
    modified: Duration,
}

/// One computer's files. They outlast its crashes.
pub struct Disk {
    /// Every write fails.
    pub is_full: bool,
    /// No job is run.
    pub is_stalled: bool,
    /// The folders that the frontend names.
    pub folders: Vec<Folder>,
    files: BTreeMap<FilePath, File>,
    clock: VirtualClock,
}

impl Disk {
    pub(crate) fn new(clock: VirtualClock) -> Self {
        let folders = vec![Folder::System, Folder::Save];
        Self { is_full: false, is_stalled: false, folders, files: BTreeMap::new(), clock }
    }

    /// The content of that file, if there is one.
    pub fn file(&self, path: &FilePath) -> Option<&[u8]> {
        Some(&self.files.get(path)?.content)
    }

    /// Each file in that folder whose path starts with this text, in the order of their paths.
    pub fn files_starting(&self, folder: Folder, start: &str) -> Vec<(&FilePath, &[u8])> {
        let is_wanted = |path: &FilePath| path.folder == folder && path.path.to_string_lossy().starts_with(start);
        self.files.iter().filter(|(path, _)| is_wanted(path)).map(|(path, file)| (path, &file.content[..])).collect()
    }

    fn open_to_write(&mut self, path: &FilePath) -> io::Result<&mut Vec<u8>> {
        if self.is_full {
            return Err(ErrorKind::StorageFull.into());
        }
        let modified = self.clock.since_1970();
        let file = self.files.entry(path.clone()).or_insert(File { content: Vec::new(), modified });
        file.modified = modified;
        Ok(&mut file.content)
    }
}

impl Files for Disk {
    fn has(&self, folder: Folder) -> bool {
        self.folders.contains(&folder)
    }

    fn read(&mut self, path: &FilePath, max_len: u64) -> io::Result<Vec<u8>> {
        let content = self.file(path).ok_or(ErrorKind::NotFound)?;
        if content.len() as u64 > max_len { Err(ErrorKind::FileTooLarge.into()) } else { Ok(content.to_vec()) }
    }

    fn read_start(&mut self, path: &FilePath, len: u64) -> io::Result<Vec<u8>> {
        let content = self.file(path).ok_or(ErrorKind::NotFound)?;
        Ok(content[..len.min(content.len() as u64) as usize].to_vec())
    }

    fn replace(&mut self, path: &FilePath, content: &[u8]) -> io::Result<()> {
        *self.open_to_write(path)? = content.to_vec();
        Ok(())
    }

    fn create(&mut self, path: &FilePath, content: &[u8]) -> io::Result<()> {
        if self.files.contains_key(path) { Err(ErrorKind::AlreadyExists.into()) } else { self.replace(path, content) }
    }

    fn append(&mut self, path: &FilePath, content: &[u8]) -> io::Result<()> {
        self.file(path).ok_or(ErrorKind::NotFound)?;
        self.open_to_write(path)?.extend_from_slice(content);
        Ok(())
    }

    fn rename(&mut self, from: &FilePath, to: &FilePath) -> io::Result<()> {
        if self.files.contains_key(to) {
            return Err(ErrorKind::AlreadyExists.into());
        }
        let file = self.files.remove(from).ok_or(ErrorKind::NotFound)?;
        self.files.insert(to.clone(), file);
        Ok(())
    }

    fn remove(&mut self, path: &FilePath) -> io::Result<()> {
        self.files.retain(|other, _| other.folder != path.folder || !other.path.starts_with(&path.path));
        Ok(())
    }

    fn list(&mut self, folder: &FilePath) -> Vec<FileEntry> {
        let mut entries = Vec::new();
        for (path, file) in self.files.iter().filter(|(path, _)| path.folder == folder.folder) {
            let Ok(inside) = path.path.strip_prefix(&folder.path) else { continue };
            let mut parts = inside.iter();
            if let Some(name) = parts.next() {
                let len = parts.next().is_none().then_some(file.content.len() as u64);
                entries.push(FileEntry { name: name.into(), len, modified: file.modified });
            }
        }
        entries.dedup_by(|later, earlier| later.name == earlier.name);
        entries
    }

    /// A simulated computer runs one copy at a time.
    fn try_lock(&mut self, _: &FilePath) -> io::Result<bool> {
        Ok(true)
    }

    fn unlock(&mut self, _: &FilePath) {}
}

#[derive(Default)]
struct Queues {
    waiting: VecDeque<Job>,
    finished: VecDeque<Outcome>,
}

/// One running player's jobs. Those that are still waiting are lost in a crash.
#[derive(Clone, Default)]
pub(crate) struct Jobs(Arc<Mutex<Queues>>);

impl Jobs {
    pub(crate) fn run_on(&self, disk: &mut Disk) {
        let mut queues = self.0.lock().unwrap();
        while !disk.is_stalled
            && let Some(job) = queues.waiting.pop_front()
        {
            queues.finished.extend(job.run(disk));
        }
    }
}

impl Storage for Jobs {
    fn submit(&mut self, job: Job) -> bool {
        let waiting = &mut self.0.lock().unwrap().waiting;
        let has_room = job.may_wait_behind(waiting.len());
        if has_room {
            waiting.push_back(job);
        }
        has_room
    }

    fn poll(&mut self) -> Option<Outcome> {
        self.0.lock().unwrap().finished.pop_front()
    }
}
