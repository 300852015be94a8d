//! The cartridges that the loaded game's inner core can play, as the library of games needs them.
//!
//! A picked game runs in a copy of the core of its own. Only a tested core has a library: any other would have to pass the
//! determinism test for each game in the middle of a room, and may keep saves in files that Contra doesn't know.

use std::path::{Path, PathBuf};

use contra_info::VERSION;
use contra_inner_core::{About, Content, CoreFile, Folders, InnerCore, cartridge_id};
use contra_library::{GameFile, GameIdentifier, GameLoader, GamePath, Opened, SaveWriter, extension_of};
use contra_machine::Machine;
use contra_player::GameId;
use libretro_rs::sys::RETRO_MEMORY_RTC;

use crate::{
    loading::{is_cartridge_extension, own_file_name},
    namesake_saves::SharedSaveFile,
    saves::check_len,
    setup::SharedSetup,
};

/// Twice the largest cartridge of the tested consoles.
const MAX_CARTRIDGE_LEN: u64 = 16 << 20;

/// Whether the cartridge has a clock. The frontend keeps its time in a file of its own, and only for the game that it has loaded.
pub(crate) fn has_clock(machine: &mut InnerCore) -> bool {
    !machine.memory(RETRO_MEMORY_RTC).is_empty()
}

/// Marks [`Cartridges`] that are only searched for, and need no [`Opener`].
pub(crate) struct SearchOnly;

/// The cartridges that an inner core plays.
pub(crate) struct Cartridges<O> {
    /// With none, they are those of any core.
    pub(crate) core: Option<About>,
    pub(crate) opener: O,
}

/// What it takes to start a game in another copy of the inner core.
pub(crate) struct Opener {
    pub(crate) core_path: PathBuf,
    pub(crate) folders: Folders,
    pub(crate) setup: SharedSetup,
}

impl<O: Send + 'static> GameIdentifier for Cartridges<O> {
    fn is_game_extension(&self, extension: &str) -> bool {
        let is_cores = self.core.as_ref().is_none_or(|core| core.extensions.iter().any(|listed| listed == extension));
        is_cores && is_cartridge_extension(extension)
    }

    fn max_game_len(&self) -> u64 {
        MAX_CARTRIDGE_LEN
    }

    fn version(&self) -> String {
        format!("{VERSION} {:?}", self.core)
    }

    fn cache_name(&self) -> String {
        let core = self.core.as_ref().map_or("link", |core| &core.name);
        format!("library-{}.cache", core.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-"))
    }

    fn identify(&self, GameFile { path, bytes }: GameFile<'_>) -> Option<GameId> {
        // Only the frontend applies patches, and the game without them must not be given the patched one's save.
        let path = path.filter(|path| GamePath::new(path).patches().is_empty())?;
        // A README.md is not a Mega Drive game.
        let is_text = str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0'));
        (!is_text).then(|| cartridge_id(path, bytes))
    }
}

impl Cartridges<Opener> {
    fn shared_save_file<'a>(&self, game: &Path, save_file: &'a Path) -> Option<SharedSaveFile<'a>> {
        SharedSaveFile::new(save_file, &extension_of(game), self.core.as_ref()?)
    }
}

impl GameLoader for Cartridges<Opener> {
    type Machine = InnerCore;

    fn prepare_save_file(&self, game: &Path, save_file: &Path) -> Result<(), String> {
        self.shared_save_file(game, save_file).map_or(Ok(()), |shared| shared.make_way())
    }

    fn claim_save_file(&self, game: &Path, save_file: &Path) {
        if let Some(shared) = self.shared_save_file(game, save_file) {
            shared.claim();
        }
    }

    fn open(&self, game: GameFile<'_>, save: Option<&[u8]>) -> Result<Opened<InnerCore>, String> {
        let Opener { core_path, folders, setup } = &self.opener;
        let (path, mut setup) = (game.path.expect("no game is built in"), setup.lock().clone());
        let content = Content { path, file_name: &own_file_name(path), data: Some(game.bytes) };
        let mut machine = CoreFile::open(core_path, folders.clone())
            .and_then(|core| InnerCore::load(core, content, &mut setup.options))
            .map_err(|why| why.to_string())?;
        if has_clock(&mut machine) {
            return Err("its cartridge has a clock, so it has to be opened with Load Content".into());
        }
        setup.give_to(&mut machine);
        if machine.battery().is_empty() {
            return Ok(Opened { machine, save_writer: None, save_problem: None, notices: Vec::new() });
        }
        let save_problem = save.and_then(|save| check_len(save.len(), &machine).err()).map(|why| why.to_string());
        if let Some(save) = save.filter(|_| save_problem.is_none()) {
            machine.set_battery(save);
        }
        let save_writer: SaveWriter =
            Box::new(|save, file| drop(file.splice(..save.len().min(file.len()), save.iter().copied())));
        Ok(Opened { machine, save_writer: Some(save_writer), save_problem, notices: Vec::new() })
    }
}
