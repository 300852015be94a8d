//! The NES, as the library of games needs it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use contra_edge::fit_save;
use contra_library::{GameFile, GameIdentifier, GameLoader, Opened, SaveWriter};
use contra_libretro_edge::Content;
use contra_machine::{Machine, PowerOn};
use contra_nes::{Cartridge, Colours, EMULATION_REVISION, Mat, Nes, Settings};
use contra_player::{GameId, Notice};

use crate::content;

/// What the player has chosen for every NES, whatever its game.
#[derive(Clone)]
pub(crate) struct NesSetup {
    pub(crate) settings: Settings,
    pub(crate) custom_colours: Option<Colours>,
    pub(crate) mat: Option<Mat>,
}

impl NesSetup {
    pub(crate) fn start(&self, cartridge: &Cartridge) -> Result<Nes, String> {
        let mut nes = Nes::new(cartridge, self.settings).map_err(|error| error.to_string())?;
        nes.set_mat(self.mat);
        if let Some(colours) = self.custom_colours.clone() {
            nes.set_custom_colours(colours);
        }
        Ok(nes)
    }
}

#[derive(Clone)]
pub(crate) struct NesLoader {
    /// The frame thread keeps it up to date.
    setup: Arc<Mutex<NesSetup>>,
}

impl NesLoader {
    pub(crate) fn new(setup: NesSetup) -> Self {
        Self { setup: Arc::new(Mutex::new(setup)) }
    }

    pub(crate) fn setup(&self) -> MutexGuard<'_, NesSetup> {
        self.setup.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn content_of(game: GameFile<'_>) -> Content<'_> {
    Content { file: Some(game.bytes), path: game.path.map(Into::into) }
}

fn cartridge(game: GameFile<'_>, notices: &mut Vec<Notice>) -> Result<Cartridge, String> {
    match content::open(&mut content_of(game), notices)? {
        (cartridge, None) => Ok(cartridge),
        (_, Some(_)) => Err("This is an invite, not a game.".into()),
    }
}

impl GameIdentifier for NesLoader {
    fn is_game_extension(&self, extension: &str) -> bool {
        extension == "nes"
    }

    fn max_game_len(&self) -> u64 {
        Cartridge::MAX_FILE_LEN as u64
    }

    fn version(&self) -> String {
        format!("{} {EMULATION_REVISION}", env!("CARGO_PKG_VERSION"))
    }

    fn identify(&self, game: GameFile<'_>) -> Option<GameId> {
        Cartridge::id_of(&content::patched_file(&content_of(game), &mut Vec::new()).ok()?).ok()
    }
}

impl GameLoader for NesLoader {
    type Machine = Nes;

    fn open(&self, game: GameFile<'_>, save: Option<&[u8]>) -> Result<Opened<Nes>, String> {
        let mut notices = Vec::new();
        // A game that has a save has a battery, whatever its header says.
        let cartridge = cartridge(game, &mut notices)?.with_save_of_len(save.map_or(0, <[u8]>::len));
        let setup = self.setup().clone();
        let mut machine = setup.start(&cartridge)?;
        let (own_len, format) = (machine.battery().len(), machine.console().save_format());
        if own_len == 0 {
            return Ok(Opened { machine, save_writer: None, save_problem: None, notices });
        }
        let decoded = save.map(|file| fit_save(file, machine.console()));
        if let Some(Ok(save)) = &decoded {
            machine.power_cycle(PowerOn::PlayersSettings, save);
        }
        let save_writer: SaveWriter = Box::new(move |save, file| {
            file.resize(file.len().max(own_len), 0);
            if save.len() == own_len {
                format.write(save, file);
            }
        });
        let save_problem = decoded.and_then(Result::err).map(|why| why.to_string());
        Ok(Opened { machine, save_writer: Some(save_writer), save_problem, notices })
    }
}
