//! The NES, as the libretro edge sees it.

use std::cell::Cell;

use contra_edge::{Options, fit_save};
use contra_info::{CoreNames, NES_CORE, OPTIONS};
use contra_library::{BuiltInGame, GameLibrary, LoadedContent, Sources};
use contra_libretro_edge::{
    Console, Content, FrameControls, Frontend, LoadedGame, OptionMenu, SaveSearch, Timing, library_sources,
};
use contra_machine::Picture;
use contra_nes::{BUILT_IN_GAME, Cartridge, Cheat, MAX_CHEATS, Nes, Palette, Region};
use contra_player::{Notice, Player, Settings};
use libretro_rs::sys;

use crate::{
    content, controllers, custom_palette,
    exposed_memory::ExposedMemory,
    input::Input,
    nes_loader::{NesLoader, NesSetup},
    screen::{Screen, timing_of},
};

/// Their saves are offered to a player who has none.
const OTHER_NES_CORES: [&str; 7] = ["Nestopia", "FCEUmm", "Mesen", "QuickNES", "bnes", "fixNES", "emux (nes)"];

pub(crate) struct NesConsole {
    /// As they were last read.
    options: Options,
    memory: ExposedMemory,
    input: Input,
    screen: Screen,
    loader: NesLoader,
    /// Until the player has been given a library of them.
    sources: Option<Sources>,
    /// Why there is no custom palette, until the player has chosen that and been told.
    palette_problem: Option<Notice>,
}

fn options_of(frontend: &Frontend) -> Options {
    Options::from_values(|key| frontend.option(key))
}

impl Console for NesConsole {
    type Machine = Nes;

    const NAMES: CoreNames = NES_CORE;
    const MAX_CHEATS: usize = MAX_CHEATS;
    const LIGHT_GUN: &'static str = "Zapper";

    fn declare_core(frontend: &Frontend, _: Option<&Self>) {
        frontend.declare_start_without_game(true);
        frontend.declare_options(&OptionMenu::of(OPTIONS));
        frontend.declare_controllers(&controllers::devices_of_ports());
    }

    fn timing_without_game() -> Timing {
        timing_of(Options::default().video, Region::Ntsc)
    }

    fn load(frontend: &Frontend, mut content: Content<'_>) -> Result<LoadedGame<Self>, String> {
        let options = options_of(frontend);
        let mut notices = Vec::new();
        let path = content.path.clone();
        let replay = content.take_replay()?;
        let (cartridge, invite) = content::open(&mut content, &mut notices)?;
        let loaded = path.map_or(
            LoadedContent::None,
            if content.path.is_some() { LoadedContent::Game } else { LoadedContent::Other },
        );
        let built_in = vec![BuiltInGame { title: content::BUILT_IN_TITLE, bytes: BUILT_IN_GAME }];
        let sources = Some(Sources { built_in, ..library_sources(frontend, NES_CORE.name, loaded) });
        let (title, game_path, save_folder) = (content::title(&content), content.game_path(), frontend.save_folder());
        let saves = game_path.as_ref().map(|game| SaveSearch {
            game,
            save_folder: save_folder.as_deref(),
            own_core: NES_CORE.name,
            other_cores: &OTHER_NES_CORES,
        });
        // A game that any core has saved has a battery, whatever its header says.
        let cartridge = saves.iter().flat_map(SaveSearch::all_lens).fold(cartridge, Cartridge::with_save_of_len);
        let custom_colours = custom_palette::read(frontend.system_folder().as_deref());
        let palette_problem = custom_colours.as_ref().err().cloned();
        let setup = NesSetup { settings: options.nes, custom_colours: custom_colours.ok(), mat: None };
        let mut nes = setup.start(&cartridge)?;
        log::info!("Loaded {title} as {:?}", nes.console().region());
        let mut found_saves = Vec::new();
        if let Some(saves) = saves.as_ref().filter(|_| !nes.console().battery().is_empty()) {
            let decode = |save: Vec<u8>| fit_save(&save, nes.console());
            notices.extend(saves.check_own_saves(&decode));
            found_saves = saves.find_saves(&decode);
        }
        let own_lens = saves.as_ref().map(SaveSearch::own_lens).unwrap_or_default();
        let memory = ExposedMemory::new(nes.console_mut(), &own_lens);
        Ok(LoadedGame {
            console: Self {
                options,
                memory,
                input: Input::new(),
                screen: Screen::default(),
                loader: NesLoader::new(setup),
                sources,
                palette_problem,
            },
            machine: nes,
            title,
            is_built_in: content.file.is_none() && content.path.is_none(),
            invite,
            replay,
            notices,
            found_saves,
        })
    }

    fn prepare_player(&mut self, player: &mut Player<Nes>) {
        if let Some(sources) = self.sources.take() {
            player.set_library(Some(Box::new(GameLibrary::new(self.loader.clone(), sources))));
        }
    }

    fn set_up_like_current(&self, nes: &mut Nes) {
        nes.set_settings(self.options.nes);
        nes.set_mat(self.input.mat());
    }

    fn declare_game(&mut self, frontend: &Frontend) -> bool {
        frontend.declare_buttons(&controllers::button_labels(self.input.mat().is_some()));
        frontend.declare_memory(&self.memory.map())
    }

    fn state_len(nes: &Nes) -> usize {
        nes.console().state_len()
    }

    fn parse_cheats(code: &str) -> Result<Vec<Cheat>, String> {
        Cheat::parse_all(code).map_err(|error| error.to_string())
    }

    fn read_options(&mut self, frontend: &Frontend, nes: &mut Nes) -> bool {
        let before = std::mem::replace(&mut self.options, options_of(frontend));
        nes.set_settings(self.options.nes);
        self.loader.setup().settings = self.options.nes;
        self.options.differs_in_console(&before)
    }

    fn plug_in(&mut self, frontend: &Frontend, nes: &mut Nes, port: usize, device: u32) -> bool {
        let mat_before = self.input.mat();
        self.input.plug_in(port, device);
        let has_mat_changed = self.input.mat() != mat_before;
        if has_mat_changed {
            nes.set_mat(self.input.mat());
            self.loader.setup().mat = self.input.mat();
            frontend.declare_buttons(&controllers::button_labels(self.input.mat().is_some()));
        }
        has_mat_changed
    }

    fn read_controls(&mut self, frontend: &Frontend, _: &mut Player<Nes>, settings: &Settings) -> FrameControls {
        FrameControls {
            held: self.input.held(frontend, settings),
            light_gun: self.input.zapper(frontend, self.options.video),
            crosshair: self.input.crosshair(),
        }
    }

    fn memory(&self, id: u32) -> &[Cell<u8>] {
        match id {
            sys::RETRO_MEMORY_SYSTEM_RAM => self.memory.ram(),
            sys::RETRO_MEMORY_SAVE_RAM => self.memory.save(),
            _ => &[],
        }
    }

    fn take_save_change(&mut self) -> Option<Vec<u8>> {
        self.memory.take_save_change()
    }

    fn show_save(&mut self, save: &[u8]) {
        self.memory.show_save(save);
    }

    fn take_ram_changes(&mut self, nes: &mut Nes) {
        self.memory.take_ram_changes(nes.console_mut());
    }

    fn show_ram(&mut self, player: &mut Player<Nes>) {
        if player.earns_achievements() {
            self.memory.show_played_ram(player.machine_mut().console_mut());
        } else {
            self.memory.show_watched_ram(player.machine_mut().console_mut());
        }
    }

    fn poll_notice(&mut self, _: &Frontend, _: &mut Nes) -> Option<Notice> {
        self.palette_problem.take_if(|_| self.options.nes.palette == Palette::Custom)
    }

    fn timing(&self, nes: &Nes) -> Timing {
        timing_of(self.options.video, nes.console().region())
    }

    fn show(&mut self, frontend: &Frontend, picture: &Picture) {
        self.screen.show(frontend, picture, self.options.video);
    }
}
