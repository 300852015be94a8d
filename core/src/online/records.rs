//! Files that a room leaves in the save folder. Those of one kind are capped in number.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use contra_netplay::transport::{Invite, Role};

use crate::{disk::Disk, libretro::Frontend, stored};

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
        format!("{}{:013}-{role:?}", self.prefix, milliseconds_since_1970()).to_lowercase()
    }

    fn prune(self, folder: &Path) -> io::Result<()> {
        let is_same_kind =
            |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(self.prefix));
        let mut records: Vec<_> =
            fs::read_dir(folder)?.flatten().map(|entry| entry.path()).filter(is_same_kind).collect();
        records.sort();
        let remove = |path: &PathBuf| if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        records.iter().rev().skip(self.kept).try_for_each(remove)
    }
}

pub(super) fn folder(frontend: &Frontend) -> Option<PathBuf> {
    frontend.save_folder().or_else(|| frontend.system_folder()).as_deref().map(stored::folder_in)
}

fn milliseconds_since_1970() -> u128 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis()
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
        fs::write(path, content)?;
        kind.prune(folder)
    });
}

pub(super) fn write_report(disk: &mut Disk, frontend: &Frontend, role: Role, report: &serde_json::Value) {
    write(disk, frontend, REPORTS, &format!("{}.json", REPORTS.new_name(role)), format!("{report:#}\n").into());
}

/// Nothing ever removes one of these. Returns its name.
pub(super) fn write_save(disk: &mut Disk, frontend: &Frontend, title: &str, battery: Vec<u8>) -> String {
    let title = title.replace(|c: char| "/\\:*?\"<>|".contains(c), "_");
    let name = format!("{title:.50} {}.srm", milliseconds_since_1970());
    let file = Path::new("saves").join(&name);
    in_folder(disk, frontend, move |folder| stored::write_privately(&folder.join(file), &battery));
    name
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
