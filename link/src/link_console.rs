//! An inner core, as the libretro edge sees it.

use std::cell::Cell;

use contra_info::{CARTRIDGE_EXTENSIONS, CoreNames, LINK_CORE};
use contra_inner_core::{CoreEvent, InnerCore, Video};
use contra_library::{GameLibrary, GamePath, LoadedContent, Sources};
use contra_libretro_edge::{Console, Content, FrameControls, Frontend, Geometry, LoadedGame, Timing, library_sources};
use contra_machine::{Machine, PixelFormat, SAMPLE_RATE};
use contra_player::{GameId, LibraryGame, Notice, Player, Settings, ui::MAX_MAGNIFICATION};
use libretro_rs::sys::RETRO_DEVICE_JOYPAD;

use crate::{
    catalogue,
    exposed_memory::ExposedMemory,
    input::Input,
    library::{Cartridges, Opener},
    loading::{Loader, Started, folders_of},
    opened_replay,
    options::{MergedOptions, chosen_core, own_menu},
    saves::SavesOnDisk,
    setup::SharedSetup,
};

/// Only a side of under 240 pixels is ever magnified, to make room for Contra's text.
const MAX_MAGNIFIED_SIDE: usize = 240 * MAX_MAGNIFICATION;

pub(crate) struct LinkConsole {
    options: MergedOptions,
    memory: ExposedMemory,
    input: Input,
    /// As the option was last read.
    chosen_core: Option<String>,
    /// The player has yet to be told that their new choice waits for the next game.
    has_chosen_other_core: bool,
    /// In quarter turns, as the frontend was last told.
    rotation: u32,
    setup: SharedSetup,
    /// Until the player has been given it.
    library: Option<GameLibrary<Cartridges<Opener>>>,
    /// The game of a replay that the frontend has loaded, until the player has been told.
    stands_in_for: Option<LibraryGame>,
    /// The frontend is shown the memory of no other game.
    loaded_game: GameId,
    /// The game whose buttons' names the frontend has.
    game_on_screen: GameId,
}

impl Console for LinkConsole {
    type Machine = InnerCore;

    const NAMES: CoreNames = LINK_CORE;
    const MAX_CHEATS: usize = contra_inner_core::MAX_CHEATS;
    const LIGHT_GUN: &'static str = "light gun";

    fn declare_core(frontend: &Frontend, loaded: Option<&Self>) {
        frontend.declare_start_without_game(false);
        frontend.ask_for_games_in_memory(CARTRIDGE_EXTENSIONS);
        match loaded {
            Some(console) => console.options.declare_to(frontend),
            None => frontend.declare_options(&own_menu(&catalogue::read(frontend))),
        }
    }

    fn timing_without_game() -> Timing {
        let geometry = Geometry { size: (320, 240), max_size: (320, 240), aspect: 4.0 / 3.0 };
        Timing { geometry, frame_rate: 60.0, sample_rate: SAMPLE_RATE }
    }

    fn load(frontend: &Frontend, mut content: Content<'_>) -> Result<LoadedGame<Self>, String> {
        let catalogue = catalogue::read(frontend);
        // Some frontends say where their cores are only now, and they give no value that has not been declared.
        frontend.declare_options(&own_menu(&catalogue));
        let path = content.path.clone().unwrap_or_default();
        let replay = content.take_replay()?;
        let loaded = if replay.is_some() { LoadedContent::Other } else { LoadedContent::Game };
        let sources = library_sources(frontend, LINK_CORE.name, loaded(path.clone()));
        let replays_game = replay.as_deref().map(|replay| opened_replay::find_game(replay, &sources)).transpose()?;
        let content = match &replays_game {
            Some(game) => Content { file: Some(&game.bytes), path: Some(game.path.clone()) },
            None => content,
        };

        let loader = Loader::new(frontend, &catalogue, &content)?;
        let mut notices = Vec::new();
        let Started { mut machine, mut options, core_path } = loader.start(&mut notices)?;
        log::info!("Loaded {} in {} {}", loader.game.title(), machine.about().name, machine.about().version);
        options.update(frontend, &machine.options(), &machine.option_categories());
        notices.extend(options.notice_of_carrying_over());
        let stands_in_for =
            replay.as_ref().map(|_| LibraryGame { id: machine.info().game_id, title: loader.game.title().into() });
        let saves = match replay {
            Some(_) => opened_replay::make_stand_in(&mut machine).map(|()| SavesOnDisk::default())?,
            None => SavesOnDisk::search(frontend, &catalogue, &loader, &machine, &mut notices)?,
        };

        let setup = SharedSetup::default();
        setup.lock().options = options.values(frontend);
        let opener = Opener { core_path, folders: folders_of(frontend), setup: setup.clone() };
        let cartridges = Cartridges { core: Some(machine.about().clone()), opener };
        let sources = Sources { file_to_read_first: replays_game.as_ref().map(|game| game.file.clone()), ..sources };
        let console = Self {
            options,
            memory: ExposedMemory::new(&mut machine, saves.len_to_show),
            input: Input::new(frontend, &machine),
            chosen_core: chosen_core(frontend),
            has_chosen_other_core: false,
            rotation: 0,
            setup,
            library: machine.is_tested().then(|| GameLibrary::new(cartridges, sources)),
            stands_in_for,
            loaded_game: machine.info().game_id,
            game_on_screen: machine.info().game_id,
        };
        let title = GamePath::new(&path).title();
        Ok(LoadedGame {
            console,
            machine,
            title,
            is_built_in: false,
            invite: None,
            replay,
            notices,
            found_saves: saves.found,
        })
    }

    fn prepare_player(&mut self, player: &mut Player<InnerCore>) {
        player.set_hotkeys(self.input.hotkeys);
        if let Some(library) = self.library.take() {
            player.set_library(Some(Box::new(library)));
        }
        if let Some(game) = self.stands_in_for.take() {
            player.treat_loaded_game_as_stand_in(game);
        }
    }

    fn set_up_like_current(&self, machine: &mut InnerCore) {
        self.setup.lock().give_to(machine);
    }

    fn declare_game(&mut self, frontend: &Frontend) -> bool {
        self.input.declare(frontend);
        self.memory.declare(frontend)
    }

    fn state_len(machine: &InnerCore) -> usize {
        machine.state_len()
    }

    fn parse_cheats(code: &str) -> Result<Vec<String>, String> {
        Ok(Vec::from_iter(Some(code.trim()).filter(|code| !code.is_empty()).map(String::from)))
    }

    fn read_options(&mut self, frontend: &Frontend, machine: &mut InnerCore) -> bool {
        let before = std::mem::replace(&mut self.chosen_core, chosen_core(frontend));
        self.has_chosen_other_core |= before != self.chosen_core;
        let (values, mut setup) = (self.options.values(frontend), self.setup.lock());
        setup.options = values;
        setup.give_to(machine)
    }

    fn plug_in(&mut self, _: &Frontend, machine: &mut InnerCore, port: usize, device: u32) -> bool {
        machine.plug_in(port as u32, device);
        self.setup.lock().devices.insert(port as u32, device).unwrap_or(RETRO_DEVICE_JOYPAD) != device
    }

    fn read_controls(&mut self, frontend: &Frontend, player: &mut Player<InnerCore>, _: &Settings) -> FrameControls {
        self.input.read(frontend, player)
    }

    fn memory(&self, id: u32) -> &[Cell<u8>] {
        self.memory.with_id(id)
    }

    fn start_showing(&mut self, machine: &mut InnerCore, id: u32) {
        self.memory.start_showing(machine, id);
    }

    fn take_save_change(&mut self) -> Option<Vec<u8>> {
        self.memory.take_save_change()
    }

    fn show_save(&mut self, save: &[u8]) {
        self.memory.show_save(save);
    }

    fn take_ram_changes(&mut self, machine: &mut InnerCore) {
        self.memory.take_changes(machine);
    }

    fn show_ram(&mut self, player: &mut Player<InnerCore>) {
        let (earns_achievements, is_own_game) = (player.earns_achievements(), player.is_own_game_on_screen());
        self.memory.show(player.machine_mut(), earns_achievements, is_own_game);
    }

    fn poll_notice(&mut self, frontend: &Frontend, machine: &mut InnerCore) -> Option<Notice> {
        if std::mem::replace(&mut self.rotation, machine.video().rotation) != self.rotation {
            frontend.rotate(self.rotation);
        }
        let game = machine.info().game_id;
        if std::mem::replace(&mut self.game_on_screen, game) != game {
            self.input.follow_names(frontend, machine);
        }
        while let Some(event) = machine.poll_event() {
            match event {
                CoreEvent::Message(text) => return Some(Notice::TextFromEdge(text)),
                CoreEvent::OptionsChanged => {
                    self.options.update(frontend, &machine.options(), &machine.option_categories())
                }
                CoreEvent::ControllersChanged => self.input.follow_names(frontend, machine),
                CoreEvent::MemoryMapChanged if game != self.loaded_game => {}
                CoreEvent::MemoryMapChanged => self.memory.follow_map(frontend, machine),
                CoreEvent::Rumble { port, effect, strength } => frontend.rumble(port, effect, strength),
                CoreEvent::Shutdown => frontend.close_game(),
            }
        }
        let text = "The core that you have chosen is used from the next time that you open a game.";
        std::mem::take(&mut self.has_chosen_other_core).then(|| Notice::TextFromEdge(text.into()))
    }

    fn timing(&self, machine: &InnerCore) -> Timing {
        let Video { base_size, max_size, aspect_ratio, frame_rate, .. } = machine.video();
        let [size, max_size] = [base_size, max_size].map(|(width, height)| (width as usize, height as usize));
        let max_size = (max_size.0.max(MAX_MAGNIFIED_SIDE), max_size.1.max(MAX_MAGNIFIED_SIDE));
        let geometry = Geometry { size, max_size, aspect: aspect_ratio };
        Timing { geometry, frame_rate, sample_rate: machine.sample_rate() }
    }

    fn pixel_format(machine: &InnerCore) -> PixelFormat {
        machine.video().pixel_format
    }
}
