//! A player's lasting key, and which running copy of the core this is.

use std::{fs::File, io, path::Path};

use contra_netplay::transport::Identity;
use contra_player::{
    Notice,
    notice::FileProblem,
    storage::{FilePath, Files, Folder, MAX_TEXT_LEN, decode_text, set_aside},
};
use data_encoding::HEXLOWER_PERMISSIVE;

use crate::{file_access, files::DiskFiles};

const FILE: &str = "identity";
const MARK: &str = "contra-identity-";

/// Where the files can't be used, it is a temporary one, and `notices` says why.
pub(crate) fn open_identity(system_folder: Option<&Path>, takes_slot: bool, notices: &mut Vec<Notice>) -> Identity {
    let mut files = DiskFiles::new(system_folder, None);
    let Ok(folder) = files.locate(&Folder::System.join("")) else { return Identity::random() };
    let opened = read_or_create(&mut files, &Folder::System.join(FILE), notices).and_then(|secret| {
        let slot = takes_slot.then(|| take_slot(&folder)).transpose().map_err(unusable)?;
        let (slot, slot_lock) = slot.unzip();
        Ok(Identity { secret, slot: slot.unwrap_or(0), slot_lock })
    });
    opened.unwrap_or_else(|why| {
        notices.push(Notice::TemporaryIdentity(Box::new(why)));
        Identity::random()
    })
}

fn describe(problem: FileProblem) -> Notice {
    Notice::File { name: FILE.into(), problem }
}

fn unusable(error: io::Error) -> Notice {
    Notice::CantUseSystemFolder(error.to_string())
}

/// The system lets go of a lock when its process dies, so a restarted copy gets the same slot.
fn take_slot(folder: &Path) -> io::Result<(u8, File)> {
    for slot in 0..=u8::MAX {
        if let Some(lock) = file_access::try_lock(&folder.join(format!("slot-{slot}.lock")))? {
            return Ok((slot, lock));
        }
    }
    Err(io::Error::other("too many copies are running"))
}

fn read_or_create(files: &mut DiskFiles, path: &FilePath, notices: &mut Vec<Notice>) -> Result<[u8; 32], Notice> {
    if files.locate(path).is_ok_and(|path| path.exists()) {
        if let Some(secret) = read(files, path)? {
            return Ok(secret);
        }
        let new_name = set_aside(files, path).map_err(describe)?;
        notices.push(Notice::NewIdentity(Box::new(describe(FileProblem::SetAside { new_name }))));
    }
    let line = format!("{MARK}1 {}\n", HEXLOWER_PERMISSIVE.encode(&Identity::random().secret));
    match files.create(path, line.as_bytes()) {
        // If another copy of the core has got there first, its key stands.
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(unusable(error)),
        _ => {}
    }
    read(files, path)?.ok_or_else(|| unusable(io::ErrorKind::InvalidData.into()))
}

/// Gives nothing if the file is damaged.
fn read(files: &mut DiskFiles, path: &FilePath) -> Result<Option<[u8; 32]>, Notice> {
    let bytes = files.read(path, MAX_TEXT_LEN).map_err(|error| describe(FileProblem::from_reading(&error)))?;
    let text = decode_text(&bytes);
    let Some((format, hex)) = text.strip_prefix(MARK).and_then(|rest| rest.split_once(' ')) else { return Ok(None) };
    match format.parse::<u32>() {
        Ok(1) => Ok(HEXLOWER_PERMISSIVE.decode(hex.trim().as_bytes()).ok().and_then(|secret| secret.try_into().ok())),
        Ok(2..) => Err(describe(FileProblem::FromNewerVersion)),
        _ => Ok(None),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn open(folder: &Path) -> (Identity, String) {
        let mut notices = Vec::new();
        (open_identity(Some(folder), true, &mut notices), notices.iter().map(Notice::to_string).collect())
    }

    fn folder_with(identity: &str) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        DiskFiles::new(Some(folder.path()), None).replace(&Folder::System.join(FILE), identity.as_bytes()).unwrap();
        folder
    }

    #[test]
    fn copies_share_the_key_and_a_restarted_one_gets_its_slot_back() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second] = [(); 2].map(|()| open(folder.path()).0);
        assert_eq!((first.secret, first.slot, second.slot), (second.secret, 0, 1));
        drop(first);
        assert_eq!(open(folder.path()).0.slot, 0);
    }

    #[test]
    fn the_first_released_identity_file_opens() {
        let folder = folder_with(&format!("contra-identity-1 {}\n", "07".repeat(32)));
        assert_eq!(open(folder.path()).0.secret, [7; 32]);
    }

    #[test]
    fn a_damaged_key_is_set_aside_and_a_new_one_lasts() {
        let folder = folder_with("contra-identity-1 07");
        let (identity, notice) = open(folder.path());
        assert!(notice.contains("set aside as identity.damaged-1"), "{notice}");
        assert_eq!(fs::read(folder.path().join("contra/identity.damaged-1")).unwrap(), b"contra-identity-1 07");
        assert_eq!(open(folder.path()).0.secret, identity.secret);
    }

    #[test]
    fn a_newer_key_is_left_as_it_is() {
        let folder = folder_with("contra-identity-2 anything");
        assert!(open(folder.path()).1.contains("newer version"));
        assert_eq!(fs::read(folder.path().join("contra/identity")).unwrap(), b"contra-identity-2 anything");
    }
}
