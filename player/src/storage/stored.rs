//! A JSON file in the system folder, which is read once and then changed through jobs.

use std::io::ErrorKind;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{
    files::{FilePath, Files, Folder},
    jobs::{JobQueue, JobResult},
    text_file::{MAX_TEXT_LEN, decode_text},
};
use crate::notice::{FileProblem, Notice};

const FORMAT: u64 = 1;

/// What one JSON file holds. The default stands for no file.
pub trait Contents: Serialize + DeserializeOwned + Default + PartialEq + 'static {
    /// Its name.
    const FILE: &str;
}

/// A file's contents, and the way to change them.
pub struct Stored<T> {
    contents: T,
    /// If not, the file is left alone, and changes last until the game is closed.
    is_usable: bool,
}

impl<T: Contents> Stored<T> {
    /// A file that can't be used adds to `notices`.
    pub fn open(files: &mut dyn Files, notices: &mut Vec<Notice>) -> Self {
        if files.has(Folder::System) {
            match read(files, notices) {
                Ok(contents) => return Self { contents, is_usable: true },
                Err(problem) => notices.push(notice::<T>(problem)),
            }
        }
        Self { contents: T::default(), is_usable: false }
    }

    /// The contents, with every change so far.
    pub fn get(&self) -> &T {
        &self.contents
    }

    /// The file is read again first, since another copy of Contra may have changed it.
    pub(crate) fn change(&mut self, storage: &mut JobQueue, change: impl Fn(&mut T) + Send + 'static) {
        change(&mut self.contents);
        if self.is_usable {
            storage.run(Folder::System, move |files| rewrite(files, change).map(JobResult::Notice));
        }
    }

    /// The same while the game loads, when waiting for the disk is no harm. Returns anything that the player should know.
    pub fn change_now(&mut self, files: &mut dyn Files, change: impl Fn(&mut T)) -> Option<Notice> {
        change(&mut self.contents);
        if self.is_usable { rewrite(files, change) } else { None }
    }
}

fn notice<T: Contents>(problem: FileProblem) -> Notice {
    Notice::File { name: T::FILE.into(), problem }
}

fn rewrite<T: Contents>(files: &mut dyn Files, change: impl Fn(&mut T)) -> Option<Notice> {
    let mut notices = Vec::new();
    let mut contents = match read(files, &mut notices) {
        Ok(contents) => contents,
        Err(problem) => return Some(notice::<T>(problem)),
    };
    change(&mut contents);
    let path = Folder::System.join(T::FILE);
    let written = if contents == T::default() {
        files.remove(&path)
    } else {
        let mut file = serde_json::json!(contents);
        file["format"] = FORMAT.into();
        files.replace(&path, format!("{file:#}\n").as_bytes())
    };
    match written {
        Ok(()) => notices.pop(),
        Err(error) => Some(notice::<T>(FileProblem::CantWrite(error.to_string()))),
    }
}

/// A damaged file is set aside. After an error, the file must be left alone.
fn read<T: Contents>(files: &mut dyn Files, notices: &mut Vec<Notice>) -> Result<T, FileProblem> {
    let path = Folder::System.join(T::FILE);
    let bytes = match files.read(&path, MAX_TEXT_LEN) {
        Ok(bytes) => bytes,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(T::default()),
        Err(error) => return Err(FileProblem::from_reading(&error)),
    };
    let file: Value = serde_json::from_str(&decode_text(&bytes)).unwrap_or_default();
    match (file["format"].as_u64(), T::deserialize(&file)) {
        (Some(FORMAT), Ok(contents)) => Ok(contents),
        (Some(format), _) if format > FORMAT => Err(FileProblem::FromNewerVersion),
        _ => {
            notices.push(notice::<T>(FileProblem::SetAside { new_name: set_aside(files, &path)? }));
            Ok(T::default())
        }
    }
}

/// Renames a damaged file, so that nothing in it is lost when a new one is made. Returns its new name.
pub fn set_aside(files: &mut dyn Files, path: &FilePath) -> Result<String, FileProblem> {
    let mut number = 1;
    loop {
        let aside = path.folder.join(path.path.with_added_extension(format!("damaged-{number}")));
        match files.rename(path, &aside) {
            Ok(()) => return Ok(aside.name()),
            Err(error) if error.kind() == ErrorKind::AlreadyExists && number < u16::MAX => number += 1,
            Err(error) => return Err(FileProblem::CantSetAside(error.to_string())),
        }
    }
}
