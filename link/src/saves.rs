//! The game's battery saves on the disk: the one that the frontend is about to load, and the inner core's own.

use contra_edge::{MAX_SAVE_LEN, SaveError};
use contra_info::LINK_CORE;
use contra_inner_core::InnerCore;
use contra_libretro_edge::{Frontend, SaveSearch};
use contra_machine::Machine;
use contra_player::{FoundSave, Notice};

use crate::{catalogue::CatalogueEntry, loading::Loader};

#[derive(Default)]
pub(crate) struct SavesOnDisk {
    pub(crate) found: Vec<FoundSave>,
    /// The frontend writes back as many bytes as it is shown, so it is shown no fewer than its file has.
    pub(crate) len_to_show: usize,
}

impl SavesOnDisk {
    pub(crate) fn search(
        frontend: &Frontend,
        catalogue: &[CatalogueEntry],
        loader: &Loader<'_>,
        machine: &InnerCore,
        notices: &mut Vec<Notice>,
    ) -> Self {
        let expected = machine.battery().len();
        if expected == 0 || expected > MAX_SAVE_LEN {
            return Self { found: Vec::new(), len_to_show: expected };
        }
        let for_this_console = catalogue.iter().filter(|core| core.lists(&loader.extension)).map(CatalogueEntry::name);
        let other_cores = Vec::from_iter([machine.about().name.as_str()].into_iter().chain(for_this_console));
        let save_folder = frontend.save_folder();
        let search = SaveSearch {
            game: &loader.game,
            save_folder: save_folder.as_deref(),
            own_core: LINK_CORE.name,
            other_cores: &other_cores,
        };
        // Memory chips have sizes that are powers of two, and a core may offer the largest until the game has shown which.
        let decode = |save: Vec<u8>| match save.len() {
            len if len >= expected || len.is_power_of_two() || machine.trims_saves() => Ok(save),
            len => Err(SaveError::TooShort { len, expected }),
        };
        notices.extend(search.check_own_saves(&decode));
        Self {
            found: search.find_saves(&decode),
            len_to_show: search.own_lens().into_iter().fold(expected, usize::max),
        }
    }
}
