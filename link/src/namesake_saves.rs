//! Keeps apart the saves of two consoles' games that have one name, such as the SNES's and the Mega Drive's Shadowrun.
//!
//! A frontend that sorts saves by core would keep them apart if each game's core were used directly. To it, Contra Link is
//! one core, so both get the same file. They take turns at that file, and the other's save waits in [`WAITING_FOLDER`].

use std::{fs, io, path::Path};

use contra_info::LINK_CORE;
use contra_inner_core::About;
use contra_library::file_access::{create_private_folders, file_name, read_start, write_beside};

/// In the folder of the saves. It has `Game.txt` with the extension of the game whose turn it is, and `Game.sfc.srm` for
/// one that waits.
const WAITING_FOLDER: &str = "contra/other-consoles";
const MAX_EXTENSION_LEN: u64 = 16;

/// Makes `save_file` that of a game with that extension, before it is read. Any game that the `core` opens counts as being
/// for the same console. An error is a message for the player.
pub(crate) fn take_turn(save_file: &Path, extension: &str, core: &About) -> Result<(), String> {
    // Other cores write to any other folder, so there is no knowing whose save a file is.
    let Some(folder) = save_file.parent().filter(|folder| folder.ends_with(LINK_CORE.name)) else { return Ok(()) };
    let in_waiting_folder = folder.join(WAITING_FOLDER).join(save_file.file_name().unwrap_or_default());
    let waiting_save = |extension: &str| in_waiting_folder.with_extension(format!("{extension}.srm"));
    let note = in_waiting_folder.with_extension("txt");
    let own_extensions = || [extension].into_iter().chain(core.extensions.iter().map(String::as_str));
    let cant_move = |error| format!("Can't keep {} apart from another console's save: {error}.", file_name(save_file));

    let last_turn = read_start(&note, MAX_EXTENSION_LEN).unwrap_or_default();
    let last_turn = String::from_utf8_lossy(&last_turn).replace(|c: char| !c.is_alphanumeric(), "");
    if !own_extensions().any(|own| own == last_turn) {
        if !last_turn.is_empty() && save_file.exists() {
            move_save(save_file, &waiting_save(&last_turn)).map_err(cant_move)?;
        }
        // The frontend can't write the save either, then.
        if let Err(error) = write_note(&note, extension) {
            log::warn!("Can't note which console {} is for: {error}", file_name(save_file));
        }
    }
    match own_extensions().map(waiting_save).find(|save| save.exists()) {
        Some(own_save) if !save_file.exists() => move_save(&own_save, save_file).map_err(cant_move),
        _ => Ok(()),
    }
}

fn move_save(from: &Path, to: &Path) -> io::Result<()> {
    if to.exists() {
        return Err(io::Error::other(format!(
            "{WAITING_FOLDER} has {} already. Move one of the two away",
            file_name(to)
        )));
    }
    fs::rename(from, to)
}

fn write_note(note: &Path, extension: &str) -> io::Result<()> {
    create_private_folders(note.parent().unwrap_or(note))?;
    write_beside(note, extension.as_bytes())?.persist(note)?;
    Ok(())
}
