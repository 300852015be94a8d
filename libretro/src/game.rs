//! A loaded game: what each of the frontend's calls means for the player.

use contra_machine::{Picture, PixelFormat, WantedOutput};
use contra_player::{
    Event, FoundSave, FrameInput, FrameOutput, GameOnScreen, Notice, Player, Request, Settings,
    notice::{Conflict, GameChange},
};

use crate::{
    cheats::Cheats,
    console::{Console, Content, LoadedGame},
    ffi::{Frontend, Speed, StateUse, Timing},
    frontend_features::FrontendFeatures,
    option_sync::OptionSync,
    retroarch_override::Override,
    startup,
};

pub(crate) struct Game<C: Console> {
    player: Player<C::Machine>,
    console: C,
    options: OptionSync,
    features: FrontendFeatures,
    cheats: Cheats<C>,
    /// As the frontend was last told.
    timing: Timing,
    /// As the frontend was told when the game was loaded. It can't be told again.
    pixel_format: PixelFormat,
    /// The last picture that came in another format.
    converted_picture: Picture,
    /// The frontend has taken a map of the memory.
    is_memory_mapped: bool,
    retroarch_override: Override,
    /// A frontend expects it never to change.
    state_len: usize,
    was_in_match: bool,
    /// There will be no next frame to draw a notice on.
    is_closing: bool,
    /// What loading had to say. It waits for the first frame, since a frontend may load a copy that it never shows.
    notices_of_load: Vec<Notice>,
    /// They wait for the first frame too, by when the frontend has loaded the player's own save.
    found_saves: Vec<FoundSave>,
}

impl<C: Console> Game<C> {
    /// An error is a message for the player.
    pub(crate) fn load(frontend: &Frontend, content: Content<'_>) -> Result<Self, String> {
        let LoadedGame { console, machine, title, is_built_in, invite, replay, notices, found_saves } =
            C::load(frontend, content)?;
        let pixel_format = [C::pixel_format(&machine), PixelFormat::Xrgb8888]
            .into_iter()
            .find(|&format| frontend.declare_pixels(format))
            .ok_or("This frontend can't show 32-bit pictures. Update it.")?;
        let options = OptionSync::new(frontend);
        let mut game = Self {
            features: FrontendFeatures::default(),
            cheats: Cheats::new(),
            timing: console.timing(&machine),
            pixel_format,
            converted_picture: Picture::default(),
            is_memory_mapped: false,
            state_len: C::state_len(&machine),
            was_in_match: false,
            is_closing: false,
            notices_of_load: notices,
            found_saves,
            player: startup::new_player(frontend, machine, title, is_built_in, invite, options.options()),
            console,
            options,
            retroarch_override: Override::find(C::NAMES.name),
        };
        game.console.prepare_player(&mut game.player);
        game.player.draw_notices();
        if let Some(file) = replay {
            game.player.open_replay(file).map_err(|why| Notice::CantPlayReplay(why).to_string())?;
        }
        if game.retroarch_override.is_missing() {
            game.player.offer_to_run_in_background();
        }
        Ok(game)
    }

    pub(crate) fn unload(mut self, frontend: &Frontend) {
        self.is_closing = true;
        self.player.unload();
        self.retroarch_override.finish();
        self.take_events(frontend);
        if self.features.is_main_copy() {
            self.options.switch_role_off(frontend);
        }
    }

    pub(crate) fn timing(&self) -> Timing {
        self.timing
    }

    pub(crate) fn console(&self) -> &C {
        &self.console
    }

    /// Gives the frontend the buttons' names and the map of memory.
    pub(crate) fn declare(&mut self, frontend: &Frontend) {
        self.is_memory_mapped = self.console.declare_game(frontend);
    }

    pub(crate) fn start_showing(&mut self, memory_id: u32) {
        match self.player.waiting_machine_mut() {
            Some(loaded_game) => self.console.start_showing(loaded_game, memory_id),
            None => self.console.start_showing(self.player.machine_mut(), memory_id),
        }
    }

    pub(crate) fn plug_in(&mut self, frontend: &Frontend, port: usize, device: u32) {
        if self.console.plug_in(frontend, self.player.machine_mut(), port, device) && self.was_in_match {
            self.player.notify(Notice::SettingWaitsForMatchToEnd);
        }
        self.set_up_waiting_machine();
    }

    fn set_up_waiting_machine(&mut self) {
        if let Some(machine) = self.player.waiting_machine_mut() {
            self.console.set_up_like_current(machine);
        }
    }

    pub(crate) fn run(&mut self, frontend: &Frontend) {
        self.features.count_frame();
        if frontend.options_changed() {
            self.read_options(frontend);
        }
        self.stay_offline_if_needed();
        for notice in self.notices_of_load.drain(..).filter(|_| !self.features.is_run_ahead_copy()) {
            self.player.notify(notice);
        }

        frontend.poll_input();
        let speed = frontend.speed();
        let wanted = WantedOutput {
            picture: !self.features.has_hidden_frames() || frontend.wants_picture(),
            sound: !self.features.has_hidden_frames() || frontend.wants_sound(),
        };
        let controls = self.console.read_controls(frontend, &mut self.player, &self.options.options().player);
        let input = FrameInput {
            held: controls.held,
            key: frontend.next_key(),
            light_gun: controls.light_gun,
            wanted,
            // Under the frontend's own netplay the first pad may be another player's, and swallowing its presses would desync.
            allows_room_screen: !self.features.has_own_netplay_on(),
            is_slow_motion: speed == Speed::SlowMotion,
            edge_runs_ahead: self.features.has_own_run_ahead_on(),
            // The frontend has a rewind of its own.
            rewinds: None,
        };
        // A frontend may write to memory from any callback, as RetroArch does from the input poll. So none is called between
        // taking its writes and showing it the result.
        self.take_frontends_changes();
        if !self.found_saves.is_empty() {
            self.player.offer_saves(std::mem::take(&mut self.found_saves));
        }
        self.player.run_frame(&input);
        self.show_ram();
        self.warn_of_conflicts(speed);
        self.tell_of_own_files(frontend);
        self.take_events(frontend);

        let timing = self.console.timing(self.player.machine());
        if self.timing != timing {
            frontend.change_timing(self.timing, timing);
            self.timing = timing;
        }
        let FrameOutput { picture, sound } = self.player.output(controls.crosshair);
        self.console.show(frontend, picture.in_format(self.pixel_format, &mut self.converted_picture));
        frontend.play(sound);
    }

    fn read_options(&mut self, frontend: &Frontend) {
        let before = self.options.read(frontend);
        let now = self.options.options();
        let presence = now.player.presence && !self.features.is_run_ahead_copy();
        self.player.set_settings(Settings { presence, ..now.player });
        let has_console_changed = self.console.read_options(frontend, self.player.machine_mut());
        let has_to_wait = has_console_changed || now.differs_in_what_a_match_keeps(&before);
        if self.was_in_match && before.role == now.role && has_to_wait {
            self.player.notify(Notice::SettingWaitsForMatchToEnd);
        }
        if let Some(request) = self.options.request_since(&before, self.player.role()) {
            self.player.request(request);
        }
        self.set_up_waiting_machine();
    }

    fn stay_offline_if_needed(&mut self) {
        if self.player.role().is_none() {
            return;
        }
        if self.features.is_run_ahead_copy() {
            self.player.request(Request::StayOffline);
        } else if self.features.has_own_netplay_on() {
            self.player.notify(Notice::Conflict(Conflict::FrontendNetplay));
            self.player.request(Request::StayOffline);
        }
    }

    fn is_loaded_game_played_alone(&self) -> bool {
        self.player.game_on_screen() == GameOnScreen::Own && self.player.picked_game().is_none()
    }

    /// Catches up with what the frontend has done since it last called: to the save, to RAM, and to its list of cheats.
    fn take_frontends_changes(&mut self) {
        if let Some(save) = self.console.take_save_change() {
            self.player.set_save(&save);
        }
        if self.is_loaded_game_played_alone() {
            self.console.take_ram_changes(self.player.machine_mut());
        }
        if let Some(cheats) = self.cheats.take_change() {
            self.player.set_cheats(cheats);
        }
    }

    /// Call this after anything that the player has been asked to do.
    fn take_events(&mut self, frontend: &Frontend) {
        for conflict in self.features.take_untold() {
            self.player.notify(Notice::Conflict(conflict));
        }
        while let Some(event) = self.player.poll_event() {
            match event {
                Event::SaveChanged => self.console.show_save(self.player.save()),
                // The main copy of the core gets the same events, and acts on them.
                _ if self.features.is_run_ahead_copy() => {}
                Event::Notice(notice) if notice.is_chat() => {}
                Event::Notice(notice) if self.is_closing || !frontend.wants_picture() => {
                    frontend.say(&self.player.words_for(&notice))
                }
                Event::Notice(notice) => frontend.log_message(&self.player.words_for(&notice)),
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

    /// The frontend takes any RAM for that of the game that it has loaded, so it is shown none of a picked game's.
    fn show_ram(&mut self) {
        if self.player.picked_game().is_none() {
            self.console.show_ram(&mut self.player);
        }
    }

    fn warn_of_conflicts(&mut self, speed: Speed) {
        if self.was_in_match {
            self.features.warn_of_speed(speed);
            if self.player.current_match().is_some_and(|current| current.has_light_gun()) {
                self.features.tell_once(Conflict::LightGun(C::LIGHT_GUN));
            }
        }
        // Achievements read the memory map if the frontend has taken one, and otherwise the RAM on screen.
        if !self.is_memory_mapped && self.player.picked_game().is_none() && !self.player.earns_achievements() {
            self.features.tell_once(Conflict::Achievements);
        }
    }

    /// What came of the files that the edge reads and writes itself.
    fn tell_of_own_files(&mut self, frontend: &Frontend) {
        let is_main_copy = self.features.is_main_copy();
        let consoles = is_main_copy.then(|| self.console.poll_notice(frontend, self.player.machine_mut())).flatten();
        for notice in consoles.into_iter().chain(self.retroarch_override.poll()) {
            self.player.notify(notice);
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
            Err(why) => self.player.notify(Notice::TextFromEdge(why)),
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
        let is_alone = self.player.role().is_none() && self.is_loaded_game_played_alone();
        let is_allowed = is_alone || !self.features.refuses_run_ahead(purpose);
        self.take_events(frontend);
        is_allowed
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
            // Only the main copy may write a picked game's save.
            self.player.keep_nothing_of_picked_games();
        }
        let is_own_game = self.is_loaded_game_played_alone();
        if !self.allows_state(frontend, purpose) || !is_own_game && self.features.refuses_rewind(frontend) {
            self.take_events(frontend);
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
