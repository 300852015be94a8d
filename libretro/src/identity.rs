//! A player's lasting key, and which running copy of the core this is.

use std::{fs::File, io, path::Path};

use contra_edge::read_or_create_identity;
use contra_library::file_access;
use contra_netplay::transport::Identity;
use contra_player::{Notice, storage::Folder};

use crate::files::DiskFiles;

/// Where the files can't be used, it is a temporary one, and `notices` says why.
pub(crate) fn open_identity(system_folder: Option<&Path>, takes_slot: bool, notices: &mut Vec<Notice>) -> Identity {
    let mut files = DiskFiles::new(system_folder, None);
    let Ok(folder) = files.locate(&Folder::System.join("")) else { return Identity::random() };
    let opened = read_or_create_identity(&mut files, Identity::random().secret, notices).and_then(|secret| {
        let slot = takes_slot
            .then(|| take_slot(&folder))
            .transpose()
            .map_err(|error| Notice::CantUseSystemFolder(error.to_string()))?;
        let (slot, slot_lock) = slot.unzip();
        Ok(Identity { secret, slot: slot.unwrap_or(0), slot_lock })
    });
    opened.unwrap_or_else(|why| {
        notices.push(Notice::TemporaryIdentity(Box::new(why)));
        Identity::random()
    })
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

#[cfg(test)]
mod tests {
    use std::fs;

    use contra_player::storage::Files;

    use super::*;

    fn open(folder: &Path) -> (Identity, String) {
        let mut notices = Vec::new();
        (open_identity(Some(folder), true, &mut notices), notices.iter().map(Notice::to_string).collect())
    }

    fn folder_with(identity: &str) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        DiskFiles::new(Some(folder.path()), None)
            .replace(&Folder::System.join("identity"), identity.as_bytes())
            .unwrap();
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
