//! The files that a player keeps. `docs/formats.md` describes them.
//!
//! An edge implements [`Files`], whose calls wait for the disk, and [`Storage`], which runs [`Job`]s on those files where
//! no frame has to wait for them.

mod file_name;
mod files;
mod hex_key;
mod invite_file;
mod jobs;
mod kept_saves;
mod match_notes;
mod picked_states;
mod profile;
mod recording;
mod replay_library;
mod room_rules;
mod save_folder;
mod stored;
mod text_file;

pub use self::{
    files::{FileEntry, FilePath, Files, Folder},
    jobs::{Job, MAX_WAITING_JOBS, Outcome, Storage},
    match_notes::MatchNotes,
    profile::{FriendList, Party, Person, Preferences, RoomNote},
    room_rules::{RoomRules, UnclosedRooms},
    stored::{Contents, Stored, set_aside},
    text_file::{MAX_TEXT_LEN, decode_text},
};
pub(crate) use self::{
    hex_key::HexKey,
    invite_file::InviteFile,
    jobs::{JobQueue, JobResult},
    kept_saves::{SaveFile, keep_save, keep_save_before_using},
    match_notes::{HostedMatch, OwnedMatch, PickedGameNote},
    picked_states::{read_picked_state, write_picked_state},
    profile::PARTY_TIME,
    recording::{Recording, open_replay},
    replay_library::{list_replays, toggle_keep},
    save_folder::{Report, ReportKind},
};
