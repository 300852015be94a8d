//! The file of one opened game's battery save. Nothing in it is overwritten unless the game started from that.

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use contra_edge::{MAX_SAVE_LEN, SaveError, unpack_rzip};
use contra_player::{GameId, Notice};

use crate::{
    file_access::{file_name, read_whole, write_beside},
    notices,
    save_choice::{Merit, path_apart, time_of_save},
    save_folders::real_path,
};

/// The most files of one kind that are kept beside one save.
const MAX_KEPT: u32 = 100;

/// Copies a bad save to a new name beside it, and returns that name. A file that can't be read whole is renamed instead.
pub fn keep_damaged_save(path: &Path) -> Option<String> {
    let read = |path: &Path| read_whole(path, MAX_SAVE_LEN as u64).ok();
    let content = read(path);
    for kept in numbered_names(path, "damaged") {
        if !kept.exists() {
            let result = match content {
                Some(_) => fs::copy(path, &kept).map(drop),
                None if path.is_file() => fs::rename(path, &kept),
                None => return None,
            };
            return result.ok().map(|()| file_name(&kept));
        }
        if content.is_some() && read(&kept) == content {
            return Some(file_name(&kept));
        }
    }
    None
}

fn numbered_names(path: &Path, kind: &str) -> impl Iterator<Item = PathBuf> {
    (1..=MAX_KEPT).map(move |number| path.with_added_extension(format!("{kind}-{number}")))
}

/// Why a save's file can't be used, in words that follow its name.
enum Problem {
    /// Nothing could use it.
    Damaged(String),
    /// The frontend may be able to, or Contra may next time.
    Unreadable(String),
}

/// Where a save is written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Destination {
    /// To the file that the frontend would give the game.
    Usual,
    /// To [`path_apart`].
    Apart,
    /// To a new file, since something else has written to the one that the game started from.
    Branch,
}

pub(crate) struct SaveFile {
    title: String,
    usual: PathBuf,
    apart: PathBuf,
    /// In Contra's own folder, for as long as `path` can't be written.
    spare: Option<PathBuf>,
    /// The spare file holds this save or an earlier one of it, so it can go once `path` is written.
    is_spare_in_use: bool,
    destination: Destination,
    path: PathBuf,
    /// What `path` held when it was last read or written. Anything else in it is another program's doing.
    on_disk: Vec<u8>,
    /// What it should hold, uncompressed.
    content: Vec<u8>,
    is_written: bool,
    has_told_of_failure: bool,
    problem: Option<Problem>,
    pub(crate) notices: Vec<Notice>,
}

impl SaveFile {
    /// Changes nothing on the disk.
    pub(crate) fn read(game: GameId, title: String, merit: Merit, usual: PathBuf, own_folder: Option<&Path>) -> Self {
        let apart = path_apart(&usual, game);
        let spare = own_folder.map(|folder| folder.join("saves").join(apart.file_name().unwrap_or_default()));
        let (destination, path, source) = match merit {
            Merit::Free | Merit::OwnSave(_) => (Destination::Usual, &usual, &usual),
            Merit::SharedSave(_) => (Destination::Apart, &apart, &usual),
            Merit::Taken | Merit::SaveApart(_) => (Destination::Apart, &apart, &apart),
        };
        let newer_spare = spare.as_ref().filter(|spare| time_of_save(spare) > time_of_save(source));
        let on_disk = read_or_empty(path);
        let read = match newer_spare.unwrap_or(source) {
            source if source == path => unpack(on_disk.as_deref()),
            source => unpack(read_or_empty(source).as_deref()),
        };
        let (content, problem) = match read {
            Ok(content) => (content, None),
            Err(problem) => (Vec::new(), Some(problem)),
        };
        Self {
            title,
            destination,
            path: path.clone(),
            on_disk: on_disk.unwrap_or_default(),
            is_written: newer_spare.is_none() || content.is_empty(),
            is_spare_in_use: newer_spare.is_some() && !content.is_empty(),
            content,
            has_told_of_failure: false,
            problem,
            notices: Vec::new(),
            usual,
            apart,
            spare,
        }
    }

    /// What the game should start from.
    pub(crate) fn content(&self) -> Option<&[u8]> {
        Some(&self.content[..]).filter(|content| !content.is_empty())
    }

    /// For a game that has turned out to have a battery. `refusal` is why the console has not used [`Self::content`].
    pub(crate) fn begin(&mut self, refusal: Option<String>) {
        if self.destination == Destination::Apart {
            self.notices.push(notices::kept_apart(&self.title, &self.usual, &self.apart));
        }
        let Some(problem) = self.problem.take().or(refusal.map(Problem::Damaged)) else { return };
        self.content.clear();
        self.is_written = true;
        self.is_spare_in_use = false;
        if !self.path.exists() {
            // The bad file was another game's as well, and is not the one that will be written.
            return;
        }
        let (kept_as, why) = match problem {
            Problem::Damaged(why) => (keep_damaged_save(&self.path), why),
            Problem::Unreadable(why) => (None, why),
        };
        if kept_as.is_none() && self.destination == Destination::Usual {
            self.notices.push(notices::left_unread(&self.title, &self.usual, &why, &self.apart));
            self.go_apart();
        } else {
            if kept_as.is_none() {
                // So the first write finds it changed, and leaves it alone.
                self.on_disk.clear();
            }
            self.notices.push(Notice::BadSave { name: file_name(&self.path), why, kept_as });
        }
    }

    /// The frontend's file for it, if that is where it would be written.
    pub(crate) fn usual_destination(&self) -> Option<&Path> {
        (self.destination == Destination::Usual).then_some(&self.usual)
    }

    /// For a save whose usual file has turned out to be another game's too.
    pub(crate) fn give_way(&mut self) {
        self.notices.push(notices::kept_apart(&self.title, &self.usual, &self.apart));
        self.go_apart();
    }

    fn go_apart(&mut self) {
        self.destination = Destination::Apart;
        self.path = self.apart.clone();
        self.on_disk.clear();
    }

    /// Whether reading the game's save afresh would give all that this holds.
    pub(crate) fn can_be_read_again(&self) -> bool {
        self.is_written && self.destination != Destination::Branch
    }

    pub(crate) fn is_written(&self) -> bool {
        self.is_written
    }

    pub(crate) fn change(&mut self, change: impl FnOnce(&mut Vec<u8>)) {
        let before = self.content.clone();
        change(&mut self.content);
        self.is_written &= self.content == before;
    }

    /// After a failure it is still not written, and can be tried again.
    pub(crate) fn write(&mut self) {
        match self.write_to_destination() {
            Ok(()) => {
                self.is_written = true;
                self.has_told_of_failure = false;
                if let Some(spare) = self.spare.as_ref().filter(|_| std::mem::take(&mut self.is_spare_in_use)) {
                    // One that stays is older than the file just written, and is not used.
                    let _ = fs::remove_file(spare);
                }
            }
            Err(error) => {
                let spare = self.spare.as_deref().filter(|spare| {
                    read_or_empty(spare).is_ok_and(|held| held == self.content) || replace(spare, &self.content).is_ok()
                });
                self.is_spare_in_use |= spare.is_some();
                if !std::mem::replace(&mut self.has_told_of_failure, true) {
                    self.notices.push(notices::cant_write(&self.title, &self.path, &error, spare.is_some()));
                }
            }
        }
    }

    fn write_to_destination(&mut self) -> io::Result<()> {
        let is_replaceable = |held: &Vec<u8>| held.is_empty() || *held == self.on_disk || *held == self.content;
        match read_or_empty(&self.path) {
            Ok(held) if is_replaceable(&held) => {}
            Err(error) if error.kind() != ErrorKind::FileTooLarge => return Err(error),
            Ok(_) | Err(_) => {
                let is_taken_now = |path: &PathBuf| File::create_new(path).is_ok();
                let branch = numbered_names(&self.usual, "contra").find(is_taken_now);
                let branch = branch.ok_or_else(|| io::Error::other("something else has written to it"))?;
                self.notices.push(notices::changed_meanwhile(&self.title, &self.path, &branch));
                self.destination = Destination::Branch;
                self.path = branch;
            }
        }
        replace(&self.path, &self.content)?;
        self.on_disk = self.content.clone();
        Ok(())
    }
}

fn read_or_empty(path: &Path) -> io::Result<Vec<u8>> {
    match read_whole(path, MAX_SAVE_LEN as u64) {
        Err(error) if [ErrorKind::NotFound, ErrorKind::NotADirectory].contains(&error.kind()) => Ok(Vec::new()),
        result => result,
    }
}

fn unpack(file: Result<&[u8], &io::Error>) -> Result<Vec<u8>, Problem> {
    let file = file.map_err(|error| match error.kind() {
        ErrorKind::FileTooLarge => Problem::Damaged(SaveError::TooLarge.to_string()),
        _ => Problem::Unreadable(SaveError::Unreadable(error.to_string()).to_string()),
    })?;
    unpack_rzip(file.to_vec(), MAX_SAVE_LEN).map_err(|why| match why {
        SaveError::UnknownCompression => Problem::Unreadable(why.to_string()),
        _ => Problem::Damaged(why.to_string()),
    })
}

/// In one step, so that a power cut leaves the old save or the new. A link stays a link, and the file keeps its permissions.
fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = real_path(path);
    let permissions = fs::metadata(&path).map(|metadata| metadata.permissions()).ok();
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    // The draft's own errors name its path, and notices go to the log.
    let draft = write_beside(&path, content).map_err(|error| error.kind())?;
    if let Some(permissions) = permissions {
        // A memory card's file system has no permissions to set.
        let _ = draft.as_file().set_permissions(permissions);
    }
    draft.persist(&path)?;
    Ok(())
}
