//! The file in the save folder that has the invite to an open room.
//!
//! Copies of Contra that share the folder may host at once, so each takes a number, and holds a lock on it while its room
//! is open. An invite that a crash left behind has no lock, so the next room's replaces it.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicU8, Ordering::Relaxed},
    },
};

use super::{
    files::{FilePath, Files, Folder},
    jobs::JobQueue,
    save_folder::in_save_folder,
};

const NO_NUMBER: u8 = 0;

/// This copy's number, from 1, which the jobs that write and remove the file set.
#[derive(Default)]
pub(crate) struct InviteFile(Arc<AtomicU8>);

fn name_for(number: u8) -> String {
    if number > 1 { format!("invite-{number}.contra") } else { "invite.contra".into() }
}

fn lock_for(number: u8) -> FilePath {
    Folder::Save.join(format!("room-{number}.lock"))
}

fn take_free_number(files: &mut dyn Files) -> io::Result<u8> {
    for number in 1..=u8::MAX {
        if files.try_lock(&lock_for(number))? {
            return Ok(number);
        }
    }
    Err(io::ErrorKind::ResourceBusy.into())
}

impl InviteFile {
    /// Once the invite has been written.
    pub(crate) fn name(&self) -> Option<String> {
        let number = self.0.load(Relaxed);
        (number != NO_NUMBER).then(|| name_for(number))
    }

    /// The invite may be inside a link.
    pub(crate) fn write(&self, storage: &mut JobQueue, invite: &str) {
        let (taken, line) = (self.0.clone(), format!("{invite}\n"));
        in_save_folder(storage, move |files| {
            let number = match taken.load(Relaxed) {
                NO_NUMBER => take_free_number(files)?,
                number => number,
            };
            files.replace(&Folder::Save.join(name_for(number)), line.as_bytes())?;
            taken.store(number, Relaxed);
            Ok(())
        });
    }

    /// So that no one is sent an invite to a room that has closed.
    pub(crate) fn remove(&self, storage: &mut JobQueue) {
        let taken = self.0.clone();
        in_save_folder(storage, move |files| {
            let number = taken.swap(NO_NUMBER, Relaxed);
            if number == NO_NUMBER {
                return Ok(());
            }
            let removed = files.remove(&Folder::Save.join(name_for(number)));
            files.unlock(&lock_for(number));
            removed
        });
    }
}
