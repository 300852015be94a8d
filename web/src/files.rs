//! The player's files. The worker's script has them all in memory, and the page keeps them in IndexedDB, so no call waits.

use std::{
    collections::{BTreeMap, VecDeque},
    io::{self, ErrorKind},
    time::Duration,
};

use contra_player::storage::{Contents, FileEntry, FilePath, Files, Folder, Job, Outcome, Party, Storage};
use serde::Deserialize;

use crate::imports;

/// Files are known by their whole paths, such as `save/replays/1.replay`. A folder is there while a file is in it.
#[derive(Clone, Copy)]
pub(crate) struct BrowserFiles {
    /// Which of this browser's open tabs this is, from 0.
    pub(crate) slot: u8,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    /// What follows the prefix that was asked for.
    rest_of_path: String,
    length: u64,
    modified_ms: u64,
}

impl BrowserFiles {
    /// Two tabs may be the host and a guest of one room, so each has its own note of the party.
    fn whole_path(self, FilePath { folder, path }: &FilePath) -> String {
        match folder {
            Folder::System if path.as_os_str() == Party::FILE => format!("system/tab-{}/{}", self.slot, Party::FILE),
            Folder::System => format!("system/{}", path.display()),
            Folder::Save => format!("save/{}", path.display()),
        }
    }

    fn len(self, path: &FilePath) -> io::Result<u64> {
        Ok(imports::file_length(&self.whole_path(path)).ok_or(ErrorKind::NotFound)?.into())
    }

    fn check_free(self, path: &FilePath) -> io::Result<()> {
        if self.len(path).is_ok() { Err(ErrorKind::AlreadyExists.into()) } else { Ok(()) }
    }

    /// Every file in that folder or below it, and the start that their paths share.
    fn files_below(self, folder: &FilePath) -> (String, Vec<Listed>) {
        let prefix = format!("{}/", self.whole_path(folder).trim_end_matches('/'));
        let files = serde_json::from_str(&imports::list_files_below(&prefix)).unwrap_or_default();
        (prefix, files)
    }
}

impl Files for BrowserFiles {
    fn has(&self, _: Folder) -> bool {
        true
    }

    fn read(&mut self, path: &FilePath, max_len: u64) -> io::Result<Vec<u8>> {
        if self.len(path)? > max_len { Err(ErrorKind::FileTooLarge.into()) } else { self.read_start(path, max_len) }
    }

    fn read_start(&mut self, path: &FilePath, len: u64) -> io::Result<Vec<u8>> {
        let start = imports::read_file_start(&self.whole_path(path), len.try_into().unwrap_or(u32::MAX));
        Ok(start.ok_or(ErrorKind::NotFound)?)
    }

    fn replace(&mut self, path: &FilePath, content: &[u8]) -> io::Result<()> {
        imports::write_file(&self.whole_path(path), content);
        Ok(())
    }

    fn create(&mut self, path: &FilePath, content: &[u8]) -> io::Result<()> {
        self.check_free(path)?;
        self.replace(path, content)
    }

    fn append(&mut self, path: &FilePath, content: &[u8]) -> io::Result<()> {
        self.len(path)?;
        imports::append_to_file(&self.whole_path(path), content);
        Ok(())
    }

    fn rename(&mut self, from: &FilePath, to: &FilePath) -> io::Result<()> {
        self.len(from)?;
        self.check_free(to)?;
        imports::move_file(&self.whole_path(from), &self.whole_path(to));
        Ok(())
    }

    fn remove(&mut self, path: &FilePath) -> io::Result<()> {
        let (prefix, files) = self.files_below(path);
        for file in files {
            imports::remove_file(&format!("{prefix}{}", file.rest_of_path));
        }
        imports::remove_file(&self.whole_path(path));
        Ok(())
    }

    fn list(&mut self, folder: &FilePath) -> Vec<FileEntry> {
        let mut entries = BTreeMap::new();
        for Listed { rest_of_path, length, modified_ms } in self.files_below(folder).1 {
            let (name, len) = match rest_of_path.split_once('/') {
                Some((inner_folder, _)) => (inner_folder, None),
                None => (&rest_of_path[..], Some(length)),
            };
            let entry = FileEntry { name: name.into(), len, modified: Duration::from_millis(modified_ms) };
            entries.insert(name.to_owned(), entry);
        }
        entries.into_values().collect()
    }

    /// Only the invite's file is ever locked, and in a browser no one reads that.
    fn try_lock(&mut self, _: &FilePath) -> io::Result<bool> {
        Ok(true)
    }

    fn unlock(&mut self, _: &FilePath) {}
}

/// Runs each job at once.
pub(crate) struct InstantStorage {
    files: BrowserFiles,
    outcomes: VecDeque<Outcome>,
}

impl InstantStorage {
    pub(crate) fn new(files: BrowserFiles) -> Self {
        Self { files, outcomes: VecDeque::new() }
    }
}

impl Storage for InstantStorage {
    fn submit(&mut self, job: Job) -> bool {
        self.outcomes.extend(job.run(&mut self.files));
        true
    }

    fn poll(&mut self) -> Option<Outcome> {
        self.outcomes.pop_front()
    }
}
