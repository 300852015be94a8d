//! Files that a room leaves in the save folder. Those of one kind are capped in number.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use contra_netplay::transport::{Invite, Role};

use crate::{clock, disk::Disk, libretro::Frontend, stored};

/// Records of one kind, whose names start with `prefix`.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub(super) prefix: &'static str,
    pub(super) kept: usize,
}

const REPORTS: Kind = Kind { prefix: "match-", kept: 20 };
pub(super) const INVITE_FILE: &str = "invite.contra";

impl Kind {
    /// Names sort by age. No part of one comes from a peer.
    pub(super) fn new_name(self, role: Role) -> String {
        format!("{}{:013}-{role:?}", self.prefix, clock::since_1970().as_millis()).to_lowercase()
    }

    /// `newest` stays even if the clock has been set back.
    fn prune(self, folder: &Path, newest: &Path) -> io::Result<()> {
        let is_same_kind =
            |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(self.prefix));
        let mut records: Vec<_> =
            fs::read_dir(folder)?.flatten().map(|entry| entry.path()).filter(is_same_kind).collect();
        records.sort_by_key(|path| (newest.starts_with(path), path.clone()));
        let remove = |path: &PathBuf| if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        records.iter().rev().skip(self.kept).try_for_each(remove)
    }
}

pub(super) fn folder(frontend: &Frontend) -> Option<PathBuf> {
    frontend.save_folder().or_else(|| frontend.system_folder()).as_deref().map(stored::folder_in)
}

fn in_folder(disk: &mut Disk, frontend: &Frontend, work: impl FnOnce(&Path) -> io::Result<()> + Send + 'static) {
    if let Some(folder) = folder(frontend) {
        disk.run(move || {
            work(&folder).map_err(|error| format!("Can't write to the contra folder in the save folder: {error}."))
        });
    }
}

pub(super) fn write(disk: &mut Disk, frontend: &Frontend, kind: Kind, name: &str, content: Vec<u8>) {
    let name = name.to_owned();
    in_folder(disk, frontend, move |folder| {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(&path, content)?;
        kind.prune(folder, &path)
    });
}

pub(super) fn write_report(disk: &mut Disk, frontend: &Frontend, role: Role, report: &serde_json::Value) {
    write(disk, frontend, REPORTS, &format!("{}.json", REPORTS.new_name(role)), format!("{report:#}\n").into());
}

/// Nothing ever removes one of these. The player is told of each, by what it is called, once it is on the disk.
pub(super) fn write_saves(disk: &mut Disk, frontend: &Frontend, title: &str, saves: Vec<(&'static str, Vec<u8>)>) {
    let title = title.replace(|c: char| "/\\:*?\"<>|".contains(c), "_");
    for (number, (what, battery)) in (clock::since_1970().as_millis()..).zip(saves) {
        let (name, folder) = (format!("{title:.50} {number}.srm"), folder(frontend));
        disk.run_and_tell(move || {
            let folder = folder.ok_or_else(|| io::Error::other("the frontend names no save folder"));
            match folder.and_then(|folder| stored::write_privately(&folder.join("saves").join(&name), &battery)) {
                Ok(()) => format!("{what} is in your save folder as contra/saves/{name}. Yours is untouched."),
                Err(error) => {
                    format!("Can't write contra/saves/{name} in your save folder: {error}. Try Keep save again.")
                }
            }
        });
    }
}

pub(super) fn write_invite(disk: &mut Disk, frontend: &Frontend, invite: &Invite) {
    let line = format!("{invite}\n");
    in_folder(disk, frontend, move |folder| stored::write_privately(&folder.join(INVITE_FILE), line.as_bytes()));
}

/// So that no one is sent an invite to a room that has closed.
pub(super) fn remove_invite(disk: &mut Disk, frontend: &Frontend) {
    in_folder(disk, frontend, |folder| {
        let _ = fs::remove_file(folder.join(INVITE_FILE));
        Ok(())
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_record_just_written_outlives_those_dated_after_it() {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["a-1", "a-2", "a-3", "b-1"].map(|name| folder.path().join(name));
        paths.iter().for_each(|path| fs::write(path, "").unwrap());
        Kind { prefix: "a-", kept: 2 }.prune(folder.path(), &paths[0]).unwrap();
        assert_eq!(paths.map(|path| path.exists()), [true, false, true, true]);
    }
}
