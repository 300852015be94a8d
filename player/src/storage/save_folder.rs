//! Files that a room leaves in the save folder: its invite, reports, and copies of other players' saves.

use std::{io, time::Duration};

use contra_netplay::room::{Invite, Role};

use super::{
    files::{Files, Folder},
    jobs::{JobQueue, JobResult},
};
use crate::notice::{KeptSave, Notice};

pub(crate) const INVITE_FILE: &str = "invite.contra";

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
    /// Names sort by age. No part of one comes from a peer.
    name: String,
}

impl Report {
    pub(crate) fn new(kind: ReportKind, role: Role, since_1970: Duration) -> Self {
        Self { kind, name: format!("{}{:013}-{role:?}", kind.prefix(), since_1970.as_millis()).to_lowercase() }
    }

    /// Writes the file whose path is this report's name followed by `ending`, and removes the oldest reports of its kind.
    pub(crate) fn write(&self, storage: &mut JobQueue, ending: &str, content: Vec<u8>) {
        let (kind, name) = (self.kind, self.name.clone());
        let path = Folder::Save.join(format!("{name}{ending}"));
        in_save_folder(storage, move |files| {
            files.replace(&path, &content)?;
            remove_oldest(files, kind, &name)
        });
    }
}

/// `newest` stays even if the clock has been set back.
fn remove_oldest(files: &mut dyn Files, kind: ReportKind, newest: &str) -> io::Result<()> {
    let names = files.list(&Folder::Save.join("")).into_iter().filter_map(|entry| entry.name.into_string().ok());
    let mut names: Vec<_> = names.filter(|name| name.starts_with(kind.prefix())).collect();
    names.sort_by_key(|name| (name.starts_with(newest), name.clone()));
    names.iter().rev().skip(kind.most_kept()).try_for_each(|name| files.remove(&Folder::Save.join(name)))
}

fn in_save_folder(storage: &mut JobQueue, work: impl FnOnce(&mut dyn Files) -> io::Result<()> + Send + 'static) {
    storage.run(Folder::Save, move |files| {
        let error = work(files).err()?;
        Some(JobResult::Notice(Notice::CantWriteSaveFolder(error.to_string())))
    });
}

/// Nothing ever removes such a copy. The player is told its name once it is on the disk. `number` makes that name unique.
pub(crate) fn keep_save(
    storage: &mut JobQueue,
    which: KeptSave,
    title: &str,
    number: u128,
    battery: Vec<u8>,
) -> Option<Notice> {
    let title = title.replace(|c: char| "/\\:*?\"<>|".contains(c), "_");
    let name = format!("{title:.50} {number}.srm");
    if !storage.has_save_folder {
        return Some(Notice::CantKeepSave { name, error: "the frontend names no save folder".into() });
    }
    storage.run(Folder::Save, move |files| {
        Some(JobResult::Notice(match files.replace(&Folder::Save.join("saves").join(&name), &battery) {
            Ok(()) => Notice::SaveKept { which, name },
            Err(error) => Notice::CantKeepSave { name, error: error.to_string() },
        }))
    });
    None
}

pub(crate) fn write_invite(storage: &mut JobQueue, invite: &Invite) {
    let line = format!("{invite}\n");
    in_save_folder(storage, move |files| files.replace(&Folder::Save.join(INVITE_FILE), line.as_bytes()));
}

/// So that no one is sent an invite to a room that has closed.
pub(crate) fn remove_invite(storage: &mut JobQueue) {
    storage.run(Folder::Save, |files| {
        // If it can't be removed it couldn't be written either, and the player has been told that.
        let _ = files.remove(&Folder::Save.join(INVITE_FILE));
        None
    });
}
