//! The player's own `.pal` file, which is read when a game is loaded.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
};

use contra_libretro_edge::file_access::read_whole;
use contra_nes::{Colours, MAX_PALETTE_FILE_LEN};
use contra_player::{Notice, notice::PaletteProblem};

/// In the system folder. These are the names that the Nestopia and FCEUmm cores look for, so a player's file carries over.
const NAMES: [&str; 2] = ["custom.pal", "nes.pal"];

/// The error is for a player who chooses the palette Custom.
pub(crate) fn read(system_folder: Option<&Path>) -> Result<Colours, Notice> {
    let path_of = |name: &str| system_folder.map_or(PathBuf::from(name), |folder| folder.join(name));
    let unusable = |name: &str, problem| Notice::CantUsePalette { file: path_of(name).display().to_string(), problem };
    for name in NAMES.into_iter().filter(|_| system_folder.is_some()) {
        let colours = match read_whole(&path_of(name), MAX_PALETTE_FILE_LEN as u64) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            Err(error) => Err(error.to_string()),
            Ok(file) => Colours::from_pal_file(&file).map_err(|error| error.to_string()),
        };
        return colours.map_err(|why| unusable(name, PaletteProblem::Unreadable(why)));
    }
    Err(unusable(NAMES[0], PaletteProblem::Missing))
}
