//! A loaded game: what each of the frontend's calls means for the player.

use contra_machine::WantedOutput;
use contra_nes::{Cartridge, Nes, Palette};
use contra_player::{
    Event, FoundSave, FrameInput, GameOnScreen, Notice, Player, Request, Settings,
    notice::{Conflict, GameChange},
};

use crate::{
    cheats::Cheats,
    content::Content,
    custom_palette,
    exposed_memory::{self, ExposedMemory},
    frontend_features::FrontendFeatures,
    input::Input,
    libretro::{Frontend, Speed, StateUse, Timing},
    option_sync::OptionSync,
    retroarch_override::Override,
    save_search,
    screen::{Screen, timing_of},
    startup,
};

pub(crate) struct Game {
    player: Player<Nes>,
    options: OptionSync,
    memory: ExposedMemory,
    features: FrontendFeatures,
    input: Input,
    cheats: Cheats,
    screen: Screen,
    /// Why there is no custom palette, until the player has chosen that and been told.
    palette_problem: Option<Notice>,
    retroarch_override: Override,
    /// A frontend expects it never to change.
    state_len: usize,
    was_in_match: bool,
    /// What loading had to say. It waits for the first frame, since a frontend may load a copy that it never shows.
    notices_of_load: Vec<Notice>,
    /// They wait for the first frame too, by when the frontend has loaded the player's own save.
    found_saves: Vec<FoundSave>,
}

impl Game {
    /// An error is a message for the player.
    pub(crate) fn load(frontend: &Frontend, mut content: Content<'_>) -> Result<Self, String> {
        let options = OptionSync::new(frontend);
        let mut notices_of_load = Vec::new();
        let (cartridge, invite) = content.open(&mut notices_of_load)?;
        let save_folder = frontend.save_folder();
        // A game that any core has saved has a battery, whatever its header says.
        let all_saves = content.game_path().map(|game| save_search::all_paths(&game, save_folder.as_deref()));
        let all_lens = exposed_memory::save_lens(&all_saves.unwrap_or_default());
        let cartridge = all_lens.into_iter().fold(cartridge, Cartridge::with_save_of_len);
        let mut nes = Nes::new(&cartridge, options.options().nes).map_err(|error| error.to_string())?;
        let region = nes.console().region();
        log::info!("Loaded {} as {region:?}", content.title());
        let custom_colours = custom_palette::read(frontend.system_folder().as_deref());
        let palette_problem = custom_colours.map(|colours| nes.set_custom_colours(colours)).err();
        let mut found_saves = Vec::new();
        if let Some(game) = content.game_path().filter(|_| !nes.console().battery().is_empty()) {
            notices_of_load.extend(save_search::check_own_saves(&game, save_folder.as_deref(), nes.console()));
            found_saves = save_search::find_saves(&game, save_folder.as_deref(), nes.console());
        }
        let own_lens = exposed_memory::save_lens(&content.save_paths(save_folder.as_deref()));
        let mut game = Self {
            memory: ExposedMemory::new(nes.console_mut(), &own_lens),
            features: FrontendFeatures::default(),
            input: Input::new(),
            cheats: Cheats::default(),
            screen: Screen::new(timing_of(options.options().video, region)),
            state_len: nes.console().state_len(),
            was_in_match: false,
            notices_of_load,
            found_saves,
            player: startup::new_player(frontend, nes, &content, invite, options.options()),
            options,
            palette_problem,
            retroarch_override: Override::find(),
        };
        if game.retroarch_override.is_missing() {
            game.player.offer_to_run_in_background();
        }
        Ok(game)
    }

    pub(crate) fn unload(mut self, frontend: &Frontend) {
        self.player.unload();
        self.retroarch_override.finish();
        self.take_events(frontend);
        if self.features.is_main_copy() {
            self.options.switch_role_off(frontend);
        }
    }

    pub(crate) fn timing(&self) -> Timing {
        self.screen.timing()
    }

    pub(crate) fn memory(&self) -> &ExposedMemory {
        &self.memory
    }

    /// Gives the frontend the buttons' names and the map of memory.
    pub(crate) fn declare(&mut self, frontend: &Frontend) {
        frontend.declare_buttons(self.input.mat().is_some());
        self.memory.is_mapped = frontend.declare_game(self.memory.mapped_ram(), self.memory.work_ram());
    }

    pub(crate) fn plug_in(&mut self, frontend: &Frontend, port: usize, device: u32) {
        let mat_before = self.input.mat();
        self.input.plug_in(port, device);
        if self.input.mat() != mat_before {
            self.player.machine_mut().set_mat(self.input.mat());
            frontend.declare_buttons(self.input.mat().is_some());
            if self.was_in_match {
                frontend.say(&Notice::SettingWaitsForMatchToEnd);
            }
        }
    }

    pub(crate) fn run(&mut self, frontend: &Frontend) {
        self.features.count_frame();
        if frontend.options_changed() {
            self.read_options(frontend);
        }
        self.stay_offline_if_needed(frontend);
        for notice in self.notices_of_load.drain(..).filter(|_| !self.features.is_run_ahead_copy()) {
            frontend.say(&notice);
        }

        frontend.poll_input();
        let (options, speed) = (self.options.options(), frontend.speed());
        let wanted = WantedOutput {
            picture: !self.features.has_hidden_frames() || frontend.wants_picture(),
            sound: !self.features.has_hidden_frames() || frontend.wants_sound(),
        };
        let input = FrameInput {
            held: self.input.held(frontend, options),
            key: frontend.next_key(),
            light_gun: self.input.zapper(frontend, options.video),
            wanted,
            // Under the frontend's own netplay the first pad may be another player's, and swallowing its presses would desync.
            allows_room_screen: !self.features.has_own_netplay_on(),
            is_slow_motion: speed == Speed::SlowMotion,
            edge_runs_ahead: self.features.has_own_run_ahead_on(),
        };
        // A frontend may write to memory from any callback, as RetroArch does from the input poll. So none is called between
        // taking its writes and showing it the result.
        self.take_frontends_changes();
        if !self.found_saves.is_empty() {
            self.player.offer_saves(std::mem::take(&mut self.found_saves));
        }
        self.player.run_frame(&input);
        self.show_ram();
        self.take_events(frontend);
        self.warn_of_conflicts(frontend, speed);
        self.tell_of_own_files(frontend);

        let video = self.options.options().video;
        self.screen.set_timing(frontend, timing_of(video, self.player.machine().console().region()));
        let output = self.player.output(self.input.crosshair());
        self.screen.show(frontend, output.picture, video);
        frontend.play(output.sound);
    }

    fn read_options(&mut self, frontend: &Frontend) {
        let before = self.options.read(frontend);
        let now = self.options.options();
        let presence = now.player.presence && !self.features.is_run_ahead_copy();
        self.player.set_settings(Settings { presence, ..now.player });
        self.player.machine_mut().set_settings(now.nes);
        if self.was_in_match && before.role == now.role && now.differs_in_what_a_match_keeps(&before) {
            frontend.say(&Notice::SettingWaitsForMatchToEnd);
        }
        if let Some(request) = self.options.request_since(&before, self.player.role()) {
            self.player.request(request);
        }
    }

    fn stay_offline_if_needed(&mut self, frontend: &Frontend) {
        if self.player.role().is_none() {
            return;
        }
        if self.features.is_run_ahead_copy() {
            self.player.request(Request::StayOffline);
        } else if self.features.has_own_netplay_on() {
            frontend.say(&Notice::Conflict(Conflict::FrontendNetplay));
            self.player.request(Request::StayOffline);
        }
    }

    /// Catches up with what the frontend has done since it last called: to the save, to RAM, and to its list of cheats.
    fn take_frontends_changes(&mut self) {
        if let Some(save) = self.memory.take_save_change() {
            self.player.set_save(&save);
        }
        if self.player.game_on_screen() == GameOnScreen::Own {
            self.memory.take_ram_changes(self.player.machine_mut().console_mut());
        }
        if let Some(cheats) = self.cheats.take_change() {
            self.player.set_cheats(cheats);
        }
    }

    /// Call this after anything that the player has been asked to do.
    fn take_events(&mut self, frontend: &Frontend) {
        while let Some(event) = self.player.poll_event() {
            match event {
                Event::SaveChanged => self.memory.show_save(self.player.save()),
                // The main copy of the core gets the same events, and acts on them.
                _ if self.features.is_run_ahead_copy() => {}
                Event::Notice(notice) => match notice.stand_in_for_logs() {
                    None => frontend.say(&notice),
                    Some(stand_in) if !frontend.show_on_screen_only(&notice.to_string()) => frontend.say(&stand_in),
                    Some(_) => {}
                },
                Event::RoleChanged(role) => self.options.show_role(frontend, role),
                Event::RunInBackground => self.retroarch_override.write(),
                Event::StepSetting(setting) => {
                    self.options.step(frontend, setting);
                    self.read_options(frontend);
                }
            }
        }
        let is_in_match = matches!(self.player.game_on_screen(), GameOnScreen::Match(_));
        if self.was_in_match != is_in_match {
            self.was_in_match = is_in_match;
            self.features.set_in_match(frontend, is_in_match);
        }
    }

    fn show_ram(&mut self) {
        let earns_achievements = self.player.earns_achievements();
        let console = self.player.machine_mut().console_mut();
        if earns_achievements { self.memory.show_played_ram(console) } else { self.memory.show_watched_ram(console) }
    }

    fn warn_of_conflicts(&mut self, frontend: &Frontend, speed: Speed) {
        if self.was_in_match {
            self.features.warn_of_speed(frontend, speed);
            if self.player.current_match().is_some_and(|current| current.has_light_gun()) {
                self.features.tell_once(frontend, Conflict::LightGun("Zapper"));
            }
        }
        // Achievements read the memory map if the frontend has taken one, and otherwise the RAM on screen.
        if !self.memory.is_mapped && !self.player.earns_achievements() {
            self.features.tell_once(frontend, Conflict::Achievements);
        }
    }

    /// What came of the files that the edge reads and writes itself.
    fn tell_of_own_files(&mut self, frontend: &Frontend) {
        let wants_custom_palette = self.options.options().nes.palette == Palette::Custom;
        let palette_problem = self.palette_problem.take_if(|_| wants_custom_palette && self.features.is_main_copy());
        for notice in palette_problem.into_iter().chain(self.retroarch_override.poll()) {
            frontend.say(&notice);
        }
    }

    pub(crate) fn reset(&mut self, frontend: &Frontend) {
        self.take_frontends_changes();
        self.player.reset();
        self.show_ram();
        self.take_events(frontend);
    }

    pub(crate) fn clear_cheats(&mut self) {
        self.cheats.clear();
    }

    pub(crate) fn set_cheat(&mut self, frontend: &Frontend, index: u32, code: &str) {
        match self.cheats.set(index, code) {
            // A guest's list belongs to their own game, where a new cheat waits for the match to end.
            Ok(cheats) => {
                let is_new = cheats.iter().any(|cheat| !self.player.own_cheats().contains(cheat));
                if is_new && !self.cheats.is_known_to_wait {
                    self.cheats.is_known_to_wait = !self.player.may_change_game(GameChange::Cheats);
                }
            }
            Err(why) => frontend.say(&why),
        }
        self.take_events(frontend);
    }

    pub(crate) fn state_len(&mut self, frontend: &Frontend) -> usize {
        self.features.note_state_use(frontend.state_use());
        self.state_len
    }

    /// Whether the frontend may save or load a state for that purpose.
    fn allows_state(&mut self, frontend: &Frontend, purpose: StateUse) -> bool {
        self.features.note_state_use(purpose);
        let is_alone = self.player.role().is_none() && self.player.game_on_screen() == GameOnScreen::Own;
        is_alone || !self.features.refuses_run_ahead(frontend, purpose)
    }

    pub(crate) fn save_state(&mut self, frontend: &Frontend, file: &mut [u8]) -> bool {
        let purpose = frontend.state_use();
        if !self.allows_state(frontend, purpose) {
            // A second copy, which will now never run, has left the frontend with a map of its own memory.
            self.declare(frontend);
            return false;
        }
        self.take_frontends_changes();
        let is_saved = self.player.save_state(file, purpose != StateUse::Normal);
        self.take_events(frontend);
        is_saved
    }

    pub(crate) fn load_state(&mut self, frontend: &Frontend, file: &[u8]) -> bool {
        let (purpose, was_run_ahead_copy) = (frontend.state_use(), self.features.is_run_ahead_copy());
        self.features.note_load(purpose);
        if self.features.is_run_ahead_copy() && !was_run_ahead_copy {
            // This turns Friends' Presence off in the run-ahead copy.
            self.read_options(frontend);
        }
        let is_own_game = self.player.game_on_screen() == GameOnScreen::Own;
        if !self.allows_state(frontend, purpose) || !is_own_game && self.features.refuses_rewind(frontend) {
            return false;
        }
        self.take_frontends_changes();
        let is_frontends_own = purpose != StateUse::Normal || frontend.speed() == Speed::Rewind;
        let is_loaded = self.player.load_state(file, is_frontends_own);
        self.show_ram();
        self.take_events(frontend);
        is_loaded
    }

    pub(crate) fn recover_from_bug(&mut self, frontend: &Frontend) {
        self.player.recover_from_bug();
        self.show_ram();
        self.take_events(frontend);
    }
}
