//! A player's lasting key, and which running copy of the core this is.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, Write},
    path::Path,
};

use iroh::SecretKey;

const HEADER: &str = "contra-identity-1";

pub(super) struct Identity {
    pub(super) key: SecretKey,
    pub(super) slot: u8,
    /// The system lets go of it when the process dies, so a restarted copy gets the same slot.
    _slot_lock: Option<File>,
}

impl Identity {
    pub(super) fn temporary() -> Self {
        Self { key: SecretKey::generate(), slot: 0, _slot_lock: None }
    }

    /// A key file that can't be read is left as it is.
    pub(super) fn open(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        for slot in 0..=u8::MAX {
            let lock = OpenOptions::new().create(true).append(true).open(folder.join(format!("slot-{slot}.lock")))?;
            match lock.try_lock() {
                Ok(()) => return Ok(Self { key: read_or_create(folder, slot)?, slot, _slot_lock: Some(lock) }),
                Err(fs::TryLockError::WouldBlock) => {}
                Err(fs::TryLockError::Error(error)) => return Err(error),
            }
        }
        Err(io::Error::other("too many copies are running"))
    }
}

fn read_or_create(folder: &Path, slot: u8) -> io::Result<SecretKey> {
    let path = folder.join("identity");
    if !path.exists() {
        let draft = folder.join(format!("identity-{slot}.new"));
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.create(true).write(true).truncate(true).open(&draft)?;
        writeln!(file, "{HEADER} {}", blake3::Hash::from_bytes(SecretKey::generate().to_bytes()).to_hex())?;
        file.sync_all()?;
        // A link fails if another copy got there first. Only where there are no links can one key replace another.
        match fs::hard_link(&draft, &path) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => fs::rename(&draft, &path)?,
            _ => fs::remove_file(&draft)?,
        }
    }
    let text = fs::read_to_string(&path)?;
    let key = text.strip_prefix(HEADER).and_then(|hex| blake3::Hash::from_hex(hex.trim()).ok());
    let key = key.ok_or_else(|| io::Error::other("its identity file is damaged, or from a newer release"))?;
    Ok(SecretKey::from_bytes(key.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_share_the_key_and_a_restarted_one_gets_its_slot_back() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second] = [(); 2].map(|()| Identity::open(folder.path()).unwrap());
        assert_eq!((first.key.public(), first.slot, second.slot), (second.key.public(), 0, 1));
        drop(first);
        assert_eq!(Identity::open(folder.path()).unwrap().slot, 0);
    }

    #[test]
    fn the_first_released_identity_file_opens() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("identity"), format!("contra-identity-1 {}\n", "07".repeat(32))).unwrap();
        assert_eq!(Identity::open(folder.path()).unwrap().key.to_bytes(), [7; 32]);
    }

    #[test]
    fn a_damaged_key_is_reported_and_kept() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("identity"), "contra-identity-1 07").unwrap();
        assert!(Identity::open(folder.path()).err().unwrap().to_string().contains("damaged"));
        assert_eq!(fs::read_to_string(folder.path().join("identity")).unwrap(), "contra-identity-1 07");
    }
}
