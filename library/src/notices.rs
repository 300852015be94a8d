//! What the library tells the player. These go to the log too, so they name files but not the folders above them.

use std::{io, path::Path};

use contra_player::Notice;

use crate::file_access::file_name;

pub(crate) const NOT_IN_LIBRARY: &str = "That game is not in your library.";

pub(crate) fn has_changed(title: &str) -> String {
    format!("{title} or its patch has changed, and is now a different game.")
}

pub(crate) fn cant_read(title: &str, error: &io::Error) -> String {
    format!("Can't read {title}: {error}.")
}

pub(crate) fn broke_down(title: &str) -> String {
    format!("The emulated console broke down as it loaded {title}.")
}

pub(crate) fn cant_start(error: &io::Error) -> String {
    format!("Can't search for your games: {error}.")
}

pub(crate) fn cant_search(folder: &Path, error: &io::Error) -> Notice {
    let folder = file_name(folder);
    Notice::TextFromEdge(format!("Can't search the folder {folder}: {error}. Check games in contra.toml."))
}

pub(crate) fn too_many_files(max_files: usize, max_folders: usize) -> Notice {
    Notice::TextFromEdge(format!(
        "Some games are not listed: the library stops at {max_files} games and {max_folders} folders. Name smaller folders \
        as games in contra.toml."
    ))
}

pub(crate) fn nowhere_to_save(title: &str) -> Notice {
    Notice::TextFromEdge(format!("What {title} saves is not kept, since the frontend has no save folder."))
}

pub(crate) fn kept_apart(title: &str, usual: &Path, apart: &Path) -> Notice {
    let (usual, apart) = (file_name(usual), file_name(apart));
    Notice::TextFromEdge(format!("{title} saves to {apart}, since {usual} may be another game's."))
}

pub(crate) fn left_unread(title: &str, usual: &Path, why: &str, apart: &Path) -> Notice {
    let (usual, apart) = (file_name(usual), file_name(apart));
    Notice::TextFromEdge(format!("The save {usual} {why}. It is left as it is, and {title} saves to {apart}."))
}

pub(crate) fn changed_meanwhile(title: &str, changed: &Path, branch: &Path) -> Notice {
    let (changed, branch) = (file_name(changed), file_name(branch));
    Notice::TextFromEdge(format!(
        "Something else has written to {changed}. It is left as it is, and {title} now saves to {branch}."
    ))
}

pub(crate) fn cant_write(title: &str, path: &Path, error: &io::Error, has_spare: bool) -> Notice {
    let meanwhile = if has_spare {
        "Until that works, it is kept in contra/saves in your system folder."
    } else {
        "Contra keeps trying until you close the game."
    };
    Notice::TextFromEdge(format!("Can't write {title}'s save to {}: {error}. {meanwhile}", file_name(path)))
}
