//! The `contra` folders inside the frontend's system and save folders.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use contra_library::file_access::{self, write_beside};
use contra_player::storage::{FileEntry, FilePath, Files, Folder};

/// The name of each of them.
pub(crate) const OWN_FOLDER: &str = "contra";
/// So that a power cut loses only seconds of a replay.
const SYNC_APPENDS_EVERY: Duration = Duration::from_secs(4);

pub(crate) struct DiskFiles {
    system_folder: Option<PathBuf>,
    save_folder: Option<PathBuf>,
    appending: Option<Appending>,
    locks: BTreeMap<FilePath, File>,
}

/// The file that was last appended to stays open until anything else is done.
struct Appending {
    path: FilePath,
    file: File,
    last_sync: Instant,
}

impl Drop for Appending {
    fn drop(&mut self) {
        // Every byte has been written, and an error here would only say that a power cut could still lose some.
        let _ = self.file.sync_data();
    }
}

impl DiskFiles {
    /// The folders are the frontend's. With no save folder, the system folder does for both.
    pub(crate) fn new(system_folder: Option<&Path>, save_folder: Option<&Path>) -> Self {
        let own_folder_in = |folder: &Path| folder.join(OWN_FOLDER);
        let save_folder = save_folder.or(system_folder).map(own_folder_in);
        Self { system_folder: system_folder.map(own_folder_in), save_folder, appending: None, locks: BTreeMap::new() }
    }

    /// For another thread.
    pub(crate) fn same_folders(&self) -> Self {
        let (system_folder, save_folder) = (self.system_folder.clone(), self.save_folder.clone());
        Self { system_folder, save_folder, appending: None, locks: BTreeMap::new() }
    }

    fn place_of(&self, folder: Folder) -> Option<&Path> {
        match folder {
            Folder::System => self.system_folder.as_deref(),
            Folder::Save => self.save_folder.as_deref(),
        }
    }

    /// Where that file is on the disk.
    pub(crate) fn locate(&mut self, path: &FilePath) -> io::Result<PathBuf> {
        self.appending = None;
        Ok(self.place_of(path.folder).ok_or(ErrorKind::NotFound)?.join(&path.path))
    }

    /// The same, with the folders above it made.
    fn locate_new(&mut self, path: &FilePath) -> io::Result<PathBuf> {
        let place = self.locate(path)?;
        let parent = place.parent().unwrap_or(&place);
        file_access::create_private_folders(parent)?;
        if path.path.components().count() > 1 {
            // The first release left its folder of replays, and the replays in it, open to all.
            file_access::close_to_others(parent);
        }
        Ok(place)
    }
}

impl Files for DiskFiles {
    fn has(&self, folder: Folder) -> bool {
        self.place_of(folder).is_some()
    }

    fn read(&mut self, path: &FilePath, max_len: u64) -> io::Result<Vec<u8>> {
        file_access::read_whole(&self.locate(path)?, max_len)
    }

    fn read_start(&mut self, path: &FilePath, len: u64) -> io::Result<Vec<u8>> {
        file_access::read_start(&self.locate(path)?, len)
    }

    fn replace(&mut self, path: &FilePath, content: &[u8]) -> io::Result<()> {
        let path = self.locate_new(path)?;
        write_beside(&path, content)?.persist(&path)?;
        Ok(())
    }

    fn create(&mut self, path: &FilePath, content: &[u8]) -> io::Result<()> {
        let path = self.locate_new(path)?;
        if let Err(failed) = write_beside(&path, content)?.persist_noclobber(&path) {
            // Either the name is taken, or this file system can only replace. An empty file then takes the name first.
            File::create_new(&path)?;
            failed.file.persist(&path)?;
        }
        Ok(())
    }

    fn append(&mut self, path: &FilePath, content: &[u8]) -> io::Result<()> {
        let appending = match self.appending.take().filter(|appending| appending.path == *path) {
            Some(appending) => appending,
            None => {
                let file = file_access::open_regular(&self.locate(path)?, File::options().append(true))?;
                Appending { path: path.clone(), file, last_sync: Instant::now() }
            }
        };
        let appending = self.appending.insert(appending);
        appending.file.write_all(content)?;
        if appending.last_sync.elapsed() >= SYNC_APPENDS_EVERY {
            appending.file.sync_data()?;
            appending.last_sync = Instant::now();
        }
        Ok(())
    }

    fn rename(&mut self, from: &FilePath, to: &FilePath) -> io::Result<()> {
        let (from, to) = (self.locate(from)?, self.locate_new(to)?);
        if to.exists() { Err(ErrorKind::AlreadyExists.into()) } else { fs::rename(from, to) }
    }

    fn remove(&mut self, path: &FilePath) -> io::Result<()> {
        let path = self.locate(path)?;
        match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            result => result,
        }
    }

    fn list(&mut self, folder: &FilePath) -> Vec<FileEntry> {
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            let modified = metadata.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
            Some(FileEntry { name: entry.file_name(), len: metadata.is_file().then_some(metadata.len()), modified })
        };
        self.locate(folder).and_then(fs::read_dir).into_iter().flatten().flatten().filter_map(describe).collect()
    }

    fn try_lock(&mut self, path: &FilePath) -> io::Result<bool> {
        if !self.locks.contains_key(path)
            && let Some(lock) = file_access::try_lock(&self.locate_new(path)?)?
        {
            self.locks.insert(path.clone(), lock);
        }
        Ok(self.locks.contains_key(path))
    }

    fn unlock(&mut self, path: &FilePath) {
        self.locks.remove(path);
    }
}

#[cfg(test)]
mod tests {
    use contra_player::{
        Notice,
        notice::FileProblem,
        storage::{Contents, FriendList, MAX_TEXT_LEN, Party, Preferences, Stored},
    };

    use super::*;

    fn open<T: Contents>(folder: &Path) -> (Stored<T>, Vec<Notice>) {
        let mut notices = Vec::new();
        (Stored::open(&mut DiskFiles::new(Some(folder), None), &mut notices), notices)
    }

    fn change(folder: &Path, stored: &mut Stored<Preferences>, change: impl Fn(&mut Preferences)) {
        assert_eq!(stored.change_now(&mut DiskFiles::new(Some(folder), None), change), None);
    }

    fn rename(folder: &Path, name: &str) {
        change(folder, &mut open(folder).0, |preferences| preferences.name = Some(name.into()));
    }

    fn notices_of(problem: FileProblem) -> [Notice; 1] {
        [Notice::File { name: "player.json".into(), problem }]
    }

    #[test]
    fn the_first_released_files_open() {
        let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/data/system-1");
        let (friends, preferences) = (open::<FriendList>(&samples).0, open::<Preferences>(&samples).0);
        let friend = &friends.get().friends[0];
        assert_eq!((friend.name.as_str(), friend.key.0, friend.relays.len()), ("Ben", [0xB7; 32], 1));
        assert_eq!(friends.get().met[0].name.as_str(), "Cy");
        assert_eq!(preferences.get().name.as_deref(), Some("Ada"));
        assert_eq!(preferences.get().last_room.as_ref().unwrap().code, "K7QM-2XWD");
        let party = open::<Party>(&samples).0.get().clone();
        assert_eq!(
            (party.wiring, party.rules.spectators.map(|rules| rules.may_listen)),
            (Some([1, 0, 2, 3]), Some(true))
        );
    }

    #[test]
    fn a_damaged_file_is_set_aside_and_no_earlier_one_is_lost() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("contra/player.json");
        for (number, damage) in (1..).zip(["{\"format\": 1, \"na", "{\"format\": 1, \"name\": 5}", ""]) {
            rename(folder.path(), "Ada");
            fs::write(&path, damage).unwrap();
            let new_name = format!("player.json.damaged-{number}");
            assert_eq!(open::<Preferences>(folder.path()).1, notices_of(FileProblem::SetAside { new_name }));
            assert_eq!(fs::read_to_string(path.with_added_extension(format!("damaged-{number}"))).unwrap(), damage);
        }
    }

    #[test]
    fn a_newer_file_is_left_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        rename(folder.path(), "Ada");
        let path = folder.path().join("contra/player.json");
        fs::write(&path, "{\"format\": 2}").unwrap();
        assert_eq!(open::<Preferences>(folder.path()).1, notices_of(FileProblem::FromNewerVersion));
        rename(folder.path(), "Ben");
        assert_eq!(fs::read_to_string(path).unwrap(), "{\"format\": 2}");
    }

    #[test]
    fn a_file_past_the_limit_is_left_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        rename(folder.path(), "Ada");
        let path = folder.path().join("contra/player.json");
        let pad_to = |len: u64| {
            let content = fs::read(&path).unwrap();
            fs::write(&path, [&content[..], &vec![b' '; len as usize - content.len()]].concat()).unwrap();
        };
        pad_to(MAX_TEXT_LEN);
        assert_eq!(open::<Preferences>(folder.path()).0.get().name.as_deref(), Some("Ada"));
        pad_to(MAX_TEXT_LEN + 1);
        assert_eq!(open::<Preferences>(folder.path()).1, notices_of(FileProblem::TooLarge));
        rename(folder.path(), "Ben");
        assert_eq!(fs::metadata(path).unwrap().len(), MAX_TEXT_LEN + 1);
    }

    #[test]
    fn a_new_file_never_replaces_another_and_a_lock_has_one_holder() {
        let folder = tempfile::tempdir().unwrap();
        let [mut first, mut second] = [(); 2].map(|()| DiskFiles::new(Some(folder.path()), None));
        let (save, lock) = (Folder::Save.join("saves/a.srm"), Folder::Save.join("a.lock"));
        first.create(&save, b"first").unwrap();
        assert_eq!(second.create(&save, b"second").unwrap_err().kind(), ErrorKind::AlreadyExists);
        assert_eq!(second.read(&save, 100).unwrap(), b"first");
        assert_eq!(second.list(&Folder::Save.join("saves")).len(), 1, "no draft is left behind");

        assert!(first.try_lock(&lock).unwrap() && first.try_lock(&lock).unwrap() && !second.try_lock(&lock).unwrap());
        first.unlock(&lock);
        assert!(second.try_lock(&lock).unwrap());
    }

    #[test]
    fn two_copies_keep_each_others_changes() {
        let folder = tempfile::tempdir().unwrap();
        let mut first = open::<Preferences>(folder.path()).0;
        rename(folder.path(), "Ada");
        change(folder.path(), &mut first, |preferences| preferences.has_seen_hint = true);
        let both = open::<Preferences>(folder.path()).0;
        assert!(both.get().has_seen_hint && both.get().name.is_some());
    }
}
