//! The game's battery saves on the disk: the one that the frontend is about to load, and the inner core's own.

use contra_edge::{MAX_SAVE_LEN, SaveError};
use contra_info::LINK_CORE;
use contra_inner_core::InnerCore;
use contra_libretro_edge::{Frontend, SaveSearch};
use contra_machine::Machine;
use contra_player::{FoundSave, Notice};

use crate::{catalogue::CatalogueEntry, loading::Loader, namesake_saves::SharedSaveFile};

/// Memory chips have sizes that are powers of two, and a core may offer the largest until the game has shown which.
pub(crate) fn check_len(len: usize, machine: &InnerCore) -> Result<(), SaveError> {
    let expected = machine.battery().len();
    let is_whole = len >= expected || len.is_power_of_two() || machine.trims_saves();
    if is_whole { Ok(()) } else { Err(SaveError::TooShort { len, expected }) }
}

#[derive(Default)]
pub(crate) struct SavesOnDisk {
    pub(crate) found: Vec<FoundSave>,
    /// The frontend writes back as many bytes as it is shown, so it is shown no fewer than its file has.
    pub(crate) len_to_show: usize,
}

impl SavesOnDisk {
    /// An error is a message for the player.
    pub(crate) fn search(
        frontend: &Frontend,
        catalogue: &[CatalogueEntry],
        loader: &Loader<'_>,
        machine: &InnerCore,
        notices: &mut Vec<Notice>,
    ) -> Result<Self, String> {
        let expected = machine.battery().len();
        if expected == 0 || expected > MAX_SAVE_LEN {
            return Ok(Self { found: Vec::new(), len_to_show: expected });
        }
        let for_this_console = catalogue.iter().filter(|core| core.lists(&loader.extension)).map(CatalogueEntry::name);
        let other_cores = Vec::from_iter([machine.about().name.as_str()].into_iter().chain(for_this_console));
        let save_folder = frontend.save_folder();
        for save_file in save_folder.iter().flat_map(|folder| loader.game.namesakes(folder, "srm")) {
            if let Some(shared) = SharedSaveFile::new(&save_file, &loader.extension, machine.about()) {
                shared.make_way()?;
                shared.claim();
            }
        }
        let search = SaveSearch {
            game: &loader.game,
            save_folder: save_folder.as_deref(),
            own_core: LINK_CORE.name,
            other_cores: &other_cores,
        };
        let decode = |save: Vec<u8>| check_len(save.len(), machine).map(|()| save);
        notices.extend(search.check_own_saves(&decode));
        let len_to_show = search.own_lens().into_iter().fold(expected, usize::max);
        Ok(Self { found: search.find_saves(&decode), len_to_show })
    }
}
