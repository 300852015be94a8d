//! An [`InnerCore`] as a [`Machine`].

use std::{sync::Arc, time::Duration};

use contra_machine::{
    Buttons, Controls, Fault, Machine, MachineInfo, Output, PowerOn, SaveOwner, Sound, StateError, Unfit,
};
use contra_netplay::{
    Pad, SEATS,
    session::Played,
    wire::{GameInfo, Sync, Version},
};
use libretro_rs::sys::RETRO_MEMORY_RTC;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{
    declared::{CoreEvent, MAX_SIDE},
    determinism_test::DeterminismTest,
    frontend::Lent,
    inner_core::{InnerCore, Testing},
    state::{Fidelity, Plan, Settings, Snapshot, State},
    state_file,
};

/// It goes up whenever Contra Link would run the same core differently.
pub const EMULATION_REVISION: u16 = Version::OF_CONTRA_LINK | 1;

impl InnerCore {
    fn play(&mut self, controls: &Controls, output: Output<'_>, is_shared: bool) -> Result<Played, Fault> {
        let lent = Lent {
            pads: controls.pads.map(|pad| pad.buttons),
            other_input: self.other_input.filter(|_| !is_shared),
            // With run-ahead, the frame that counts is the one that is heard.
            is_quiet: output.sound.is_none(),
            wants_sound: output.sound.is_some(),
            picture: output.picture,
            ..Lent::default()
        };
        if is_shared { self.console.run_shared_frame(lent) } else { self.console.run_frame(lent) }?;
        if let Some(sound) = output.sound {
            sound.rate = self.sample_rate();
            let frontend = self.console.instance_to_read().frontend_mut();
            if frontend.samples_follow_restart || self.sound_seams.is_some() {
                self.sound_seams.get_or_insert_default().mend(&mut frontend.samples, frontend.samples_follow_restart);
            }
            // A match's sound is stretched on and off, which would click if it went in and out of the filter.
            if is_shared || sound.rate != frontend.sample_rate {
                self.resampler.play(&frontend.samples, frontend.sample_rate, sound);
            } else {
                self.resampler.pass_through(&mut frontend.samples, sound);
            }
        }
        // A core reads every pad on every frame, whatever the game does.
        Ok(Played { pads_read: (1 << SEATS) - 1, blank: false })
    }

    /// Starts the determinism test unless it has been, and gives its result once there is one.
    fn tested_plan(&mut self) -> Option<Result<Plan, Unfit>> {
        match &mut self.testing {
            Testing::Done(plan) => return Some(*plan),
            Testing::NotStarted => self.testing = Testing::UnderWay(DeterminismTest::start(&self.console)),
            Testing::UnderWay(test) => {
                let finding = test.poll()?;
                log::info!("The determinism test of {} gave {:?}", self.full_name(), finding.plan);
                self.console.note_snapshot_lens(finding.snapshot_lens);
                self.testing = Testing::Done(finding.plan);
                // The plan reaches the player's own game with their settings.
                self.applied_to = None;
            }
        }
        None
    }

    /// A player who has chosen what is in the console's two ports may have chosen another multitap, so that stays.
    fn add_multitap(&self, settings: &mut Settings, is_needed: bool) {
        if is_needed && settings.devices.range(..2).next().is_none() {
            settings.devices.extend(self.multitap.iter().copied());
        }
    }

    fn tell_of_missing_pads(&mut self, players: Option<u8>) {
        let is_news = std::mem::replace(&mut self.told_players, players) != players;
        if is_news && players > Some(2) && self.console.cartridge.known.reads_only_two_pads {
            let text = format!("{} reads only two pads. For more players, choose another core.", self.about().name);
            self.console.instance_to_read().frontend_mut().add_event(CoreEvent::Message(text));
        }
    }

    fn chosen_settings(&self, players: Option<u8>) -> Settings {
        let mut settings = Settings::clone(self.console.settings());
        settings.options.extend(self.chosen_options.clone());
        let has_multitap = match players {
            Some(players) => players > 2,
            None => self.multitap.iter().all(|(port, device)| settings.devices.get(port) == Some(device)),
        };
        settings.devices.clone_from(&self.chosen_devices);
        self.add_multitap(&mut settings, has_multitap);
        if let Testing::Done(Ok(plan)) = self.testing
            && !self.is_tested()
        {
            settings.plan = plan;
        }
        settings
    }

    /// A state that the core saved when it was used directly. It says nothing of the battery RAM, so that stays as it is.
    fn read_cores_own_state(&self, file: &[u8]) -> Result<State, StateError> {
        if !self.console.is_snapshot_len(file.len()) {
            return Err(StateError::Foreign);
        }
        let snapshot = Snapshot { bytes: file.to_vec(), battery: self.battery().to_vec(), remembered: 0 };
        Ok(self.console.state_at(Arc::new(snapshot)))
    }
}

impl Machine for InnerCore {
    type State = State;
    type Cheat = String;

    const STATES_SHARE_MEMORY: bool = true;

    fn info(&self) -> MachineInfo {
        let video = self.video();
        let side = |pixels: u32| (pixels as usize).clamp(1, MAX_SIDE);
        MachineInfo {
            game_id: self.origin.game,
            emulation_revision: EMULATION_REVISION,
            frame_period: Duration::from_secs_f64(video.frame_rate.recip()),
            picture_size: (side(video.base_size.0), side(video.base_size.1)),
        }
    }

    fn game_info(&self) -> GameInfo {
        GameInfo {
            id: self.origin.game,
            region: String::from(if self.is_pal() { "Pal" } else { "Ntsc" }).into(),
            chunk_hashes: self.chunk_hashes.clone(),
            core: self.full_name().into(),
            ..GameInfo::default()
        }
    }

    fn pad_for(&self, held: Buttons) -> Pad {
        Pad::holding(held & self.game_buttons())
    }

    fn run_frame(&mut self, controls: &Controls, output: Output<'_>) -> Result<Played, Fault> {
        self.play(controls, output, false)
    }

    fn run_shared_frame(&mut self, controls: &Controls, output: Output<'_>) -> Result<Played, Fault> {
        self.play(controls, output, true)
    }

    fn hold_sound(&mut self, sound: &mut Sound) {
        sound.rate = self.sample_rate();
        self.resampler.hold(self.video().frame_rate.recip(), sound);
    }

    fn reset(&mut self) {
        self.console.instance_to_change().reset();
    }

    fn power_cycle(&mut self, power_on: PowerOn, save: &[u8]) {
        // A cartridge's clock has a battery too, and the state at power-on is from before the frontend has set it.
        let clock = self.console.instance().memory(RETRO_MEMORY_RTC).to_vec();
        self.console.power_cycle(power_on == PowerOn::PlayersSettings);
        let new_clock = self.console.instance_to_change().memory_mut(RETRO_MEMORY_RTC);
        if new_clock.len() == clock.len() {
            new_clock.copy_from_slice(&clock);
        }
        self.console.set_battery(save);
    }

    fn apply_settings(&mut self, players: Option<u8>) -> bool {
        self.console.leave_spare_copy();
        let is_applied = self.applied_to.as_ref().is_some_and(|(settings, for_players)| {
            Arc::ptr_eq(settings, self.console.settings()) && *for_players == players
        });
        if !is_applied {
            self.tell_of_missing_pads(players);
            self.console.change_settings(self.chosen_settings(players));
            self.applied_to = Some((self.console.settings().clone(), players));
        }
        false
    }

    fn plug_in_for(&mut self, players: u8) {
        let mut settings = Settings::clone(self.console.settings());
        settings.devices.retain(|&port, &mut device| !self.multitap.contains(&(port, device)));
        self.add_multitap(&mut settings, players > 2);
        self.console.change_settings(settings);
        self.tell_of_missing_pads(Some(players));
    }

    fn copy_settings_to(&self, state: &mut State, cheats: Option<&[String]>) {
        let running = self.console.settings();
        let cheats = cheats.unwrap_or(&state.settings.cheats);
        // A journal leads to the same game only by the plan that it was written under.
        let plan = if state.position.journal.is_empty() { running.plan } else { state.settings.plan };
        state.settings = if cheats == running.cheats && plan == running.plan {
            running.clone()
        } else {
            Arc::new(Settings { cheats: cheats.to_vec(), plan, ..Settings::clone(running) })
        };
    }

    fn set_emulation_revision(&mut self, _: u16) {}

    fn cheats(&self) -> &[String] {
        &self.console.settings().cheats
    }

    fn set_cheats(&mut self, cheats: &[String]) {
        self.console.change_settings(Settings { cheats: cheats.to_vec(), ..Settings::clone(self.console.settings()) });
    }

    fn cheats_in(state: &State) -> &[String] {
        &state.settings.cheats
    }

    fn battery(&self) -> &[u8] {
        self.console.battery()
    }

    fn set_battery(&mut self, save: &[u8]) {
        self.console.set_battery(save);
    }

    fn battery_in(state: &State) -> &[u8] {
        state.battery()
    }

    fn save_state(&self) -> State {
        self.console.save_state()
    }

    fn save_state_into(&self, state: &mut State) {
        self.console.save_state_into(state);
    }

    fn load_state(&mut self, state: &State) {
        self.console.load_state(state);
    }

    fn hash(state: &State) -> u64 {
        xxh3_64_with_seed(state.battery(), state.memory_hash)
    }

    fn write_state(&self, state: &State, owner: SaveOwner, file: &mut [u8]) -> Result<(), StateError> {
        if state.position.snapshot.bytes.is_empty() {
            return Err(StateError::RefusedByCore);
        }
        state_file::write(state, &self.origin, owner, file)
    }

    fn pack_state(&self, state: &State) -> Vec<u8> {
        state_file::pack(state, &self.origin)
    }

    fn read_state(&self, file: &[u8]) -> Result<(State, SaveOwner), StateError> {
        if state_file::is_contras(file) {
            state_file::read(file, &self.origin, |len| self.console.is_snapshot_len(len))
        } else {
            Ok((self.read_cores_own_state(file)?, SaveOwner::ThisPlayer))
        }
    }

    fn try_out(&mut self, state: &State) -> Result<(), StateError> {
        if self.console.takes(state) { Ok(()) } else { Err(StateError::RefusedByCore) }
    }

    fn test_determinism(&mut self) -> Option<Result<Sync, Unfit>> {
        let plan = if self.is_tested() { Ok(self.console.settings().plan) } else { self.tested_plan()? };
        Some(plan.map(|plan| if plan.allows_rollback() { Sync::Rollback } else { Sync::Lockstep }))
    }

    fn has_proved_exact(&mut self) -> bool {
        // A known core's states are small, and run-ahead sees for itself what its frames cost.
        let is_known = self.is_tested();
        let passes = |plan: Plan| plan.allows_rollback() || is_known && plan.fidelity == Fidelity::Exact;
        self.tested_plan().is_some_and(|plan| plan.is_ok_and(passes))
    }

    fn can_undo_frames(&self) -> bool {
        self.console.settings().plan.allows_rollback()
    }

    fn vets_states(&self) -> bool {
        false
    }

    fn resets_alike(&self) -> bool {
        // Genesis Plus GX, for one, picks the moment of a reset at random.
        false
    }

    fn state_memory(&self) -> usize {
        self.console.snapshot_lens().1 + self.battery().len()
    }

    fn expect_game_of(&mut self, owner: SaveOwner) {
        self.console.expect_game_of(owner);
    }
}
