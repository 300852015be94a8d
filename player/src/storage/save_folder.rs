//! The reports that a match leaves in the save folder.

use std::{
    io,
    sync::{Arc, OnceLock},
    time::Duration,
};

use contra_netplay::room::Role;

use super::{
    files::{Files, Folder, create_numbered},
    jobs::{JobQueue, JobResult},
};
use crate::notice::Notice;

/// Only the newest few reports of each kind are kept.
#[derive(Clone, Copy)]
pub(crate) enum ReportKind {
    MatchReport,
    DesyncReport,
}

impl ReportKind {
    fn prefix(self) -> &'static str {
        match self {
            Self::MatchReport => "match-",
            Self::DesyncReport => "desync-",
        }
    }

    /// Names sort by age. No part of one comes from a peer.
    fn name(self, milliseconds: u128, role: Role) -> String {
        format!("{}{milliseconds:013}-{role:?}", self.prefix()).to_lowercase()
    }

    /// Whether a report of this kind could have that name. A copy that the player has renamed could not.
    fn could_be_named(self, name: &str) -> bool {
        let name = name.strip_suffix(".json").unwrap_or(name);
        let Some(Ok(milliseconds)) = name.split('-').nth(1).map(str::parse) else { return false };
        [Role::Host, Role::Guest, Role::Spectator].into_iter().any(|role| self.name(milliseconds, role) == name)
    }

    fn most_kept(self) -> usize {
        match self {
            Self::MatchReport => 20,
            Self::DesyncReport => 8,
        }
    }
}

/// A report: one file, or one folder of them.
pub(crate) struct Report {
    kind: ReportKind,
    role: Role,
    since_1970: Duration,
    /// The time in its name, which is chosen when its first file is written.
    milliseconds: Arc<OnceLock<u128>>,
}

impl Report {
    pub(crate) fn new(kind: ReportKind, role: Role, since_1970: Duration) -> Self {
        Self { kind, role, since_1970, milliseconds: Arc::default() }
    }

    /// Writes the file whose path is this report's name followed by `ending`, and removes the oldest reports of its kind.
    pub(crate) fn write(&self, storage: &mut JobQueue, ending: &'static str, content: Vec<u8>) {
        let (kind, role, earliest) = (self.kind, self.role, self.since_1970.as_millis());
        let chosen = self.milliseconds.clone();
        let path_for = move |milliseconds| Folder::Save.join(kind.name(milliseconds, role) + ending);
        in_save_folder(storage, move |files| {
            if let Some(&milliseconds) = chosen.get() {
                return files.replace(&path_for(milliseconds), &content);
            }
            let milliseconds = create_numbered(files, earliest, path_for, &content)?;
            chosen.get_or_init(|| milliseconds);
            remove_oldest(files, kind, &kind.name(milliseconds, role))
        });
    }
}

/// `newest` stays even if the clock has been set back.
fn remove_oldest(files: &mut dyn Files, kind: ReportKind, newest: &str) -> io::Result<()> {
    let names = files.list(&Folder::Save.join("")).into_iter().filter_map(|entry| entry.name.into_string().ok());
    let mut names: Vec<_> = names.filter(|name| kind.could_be_named(name)).collect();
    names.sort_by_key(|name| (name.starts_with(newest), name.clone()));
    names.iter().rev().skip(kind.most_kept()).try_for_each(|name| files.remove(&Folder::Save.join(name)))
}

pub(super) fn in_save_folder(
    storage: &mut JobQueue,
    work: impl FnOnce(&mut dyn Files) -> io::Result<()> + Send + 'static,
) {
    storage.run(Folder::Save, move |files| {
        let error = work(files).err()?;
        Some(JobResult::Notice(Notice::CantWriteSaveFolder(error.to_string())))
    });
}
