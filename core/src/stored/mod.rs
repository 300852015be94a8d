//! The player's own files, in the `contra` folder of the system folder. `docs/formats.md` describes them.

mod contents;
mod identity;
mod private_file;

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

pub(crate) use self::{
    contents::{FriendList, Party, Person, Preferences, RoomNote},
    identity::open_identity,
    private_file::write as write_privately,
};
use crate::disk::Disk;

const FORMAT: u64 = 1;

pub(crate) fn folder_in(frontends_folder: &Path) -> PathBuf {
    frontends_folder.join("contra")
}

/// What one JSON file holds. The default stands for no file.
pub(crate) trait Contents: Serialize + DeserializeOwned + Default + PartialEq + 'static {
    const FILE: &str;
}

/// A file's contents, and the way to change them.
pub(crate) struct Stored<T> {
    contents: T,
    /// Without one, changes last until the game is closed.
    path: Option<PathBuf>,
}

impl<T: Contents> Stored<T> {
    /// A file that can't be used adds a message for the player to `notices`.
    pub(crate) fn open(system_folder: Option<&Path>, notices: &mut Vec<String>) -> Self {
        let path = system_folder.map(|folder| folder_in(folder).join(T::FILE));
        match path.as_deref().map(|path| read(path, notices)).transpose() {
            Ok(contents) => Self { contents: contents.unwrap_or_default(), path },
            Err(why) => {
                notices.push(why);
                Self { contents: T::default(), path: None }
            }
        }
    }

    pub(crate) fn get(&self) -> &T {
        &self.contents
    }

    /// The file is read again first, since another copy of the core may have changed it.
    pub(crate) fn change(&mut self, disk: &mut Disk, change: impl Fn(&mut T) + Send + 'static) {
        change(&mut self.contents);
        if let Some(path) = self.path.clone() {
            disk.run(move || rewrite(&path, change));
        }
    }

    /// For use while the game loads, when waiting for the disk is no harm.
    pub(crate) fn change_now(&mut self, change: impl Fn(&mut T)) -> Result<(), String> {
        change(&mut self.contents);
        self.path.as_deref().map_or(Ok(()), |path| rewrite(path, change))
    }
}

fn rewrite<T: Contents>(path: &Path, change: impl Fn(&mut T)) -> Result<(), String> {
    let mut notices = Vec::new();
    let mut contents = read(path, &mut notices)?;
    change(&mut contents);
    let written = if contents == T::default() {
        fs::remove_file(path).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
    } else {
        let mut file = serde_json::json!(contents);
        file["format"] = FORMAT.into();
        private_file::write(path, format!("{file:#}\n").as_bytes())
    };
    written.map_err(|error| format!("Can't write contra/{} in the system folder: {error}.", T::FILE))?;
    notices.pop().map_or(Ok(()), Err)
}

/// A damaged file is set aside. After an error, the file must be left alone.
fn read<T: Contents>(path: &Path, notices: &mut Vec<String>) -> Result<T, String> {
    let bytes = match fs::read(path) {
        Ok(bytes) => bytes,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(T::default()),
        Err(error) => return Err(format!("Can't read contra/{} in the system folder: {error}.", T::FILE)),
    };
    let file: Value = serde_json::from_str(&crate::text_file::decode(&bytes)).unwrap_or_default();
    match (file["format"].as_u64(), T::deserialize(&file)) {
        (Some(FORMAT), Ok(contents)) => Ok(contents),
        (Some(format), _) if format > FORMAT => Err(private_file::newer(path)),
        _ => {
            notices.push(private_file::set_aside(path)?);
            Ok(T::default())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open<T: Contents>(folder: &Path) -> (Stored<T>, String) {
        let mut notices = Vec::new();
        (Stored::open(Some(folder), &mut notices), notices.concat())
    }

    fn rename(folder: &Path, name: &'static str) {
        open::<Preferences>(folder).0.change(&mut Disk::new(), move |preferences| preferences.name = Some(name.into()));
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
        assert_eq!((party.wiring, party.spectators.map(|rules| rules.may_listen)), (Some([1, 0, 2, 3]), Some(true)));
    }

    #[test]
    fn a_damaged_file_is_set_aside_and_no_earlier_one_is_lost() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("contra/player.json");
        for (number, damage) in (1..).zip(["{\"format\": 1, \"na", "{\"format\": 1, \"name\": 5}", ""]) {
            rename(folder.path(), "Ada");
            fs::write(&path, damage).unwrap();
            assert!(
                open::<Preferences>(folder.path()).1.contains(&format!("set aside as player.json.damaged-{number}"))
            );
            assert_eq!(fs::read_to_string(path.with_added_extension(format!("damaged-{number}"))).unwrap(), damage);
        }
    }

    #[test]
    fn a_newer_file_is_left_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        rename(folder.path(), "Ada");
        let path = folder.path().join("contra/player.json");
        fs::write(&path, "{\"format\": 2}").unwrap();
        assert!(open::<Preferences>(folder.path()).1.contains("newer version"));
        rename(folder.path(), "Ben");
        assert_eq!(fs::read_to_string(path).unwrap(), "{\"format\": 2}");
    }

    #[test]
    fn two_copies_keep_each_others_changes() {
        let folder = tempfile::tempdir().unwrap();
        let mut first = open::<Preferences>(folder.path()).0;
        rename(folder.path(), "Ada");
        first.change_now(|preferences| preferences.has_seen_hint = true).unwrap();
        let both = open::<Preferences>(folder.path()).0;
        assert!(both.get().has_seen_hint && both.get().name.is_some());
    }
}
