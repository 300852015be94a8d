//! The NES as a [`Machine`]: a console, the player's settings for it, and what turns its frames into pixels and samples.

use contra_machine::{
    Buttons, Fault, Machine, MachineInfo, PowerOn, SAMPLE_RATE, SaveOwner, Sound, StateError,
    buttons::{A, B, X, Y},
};
use contra_netplay::{Pad, session::Played, wire::GameInfo};

use crate::{
    board::Region,
    cartridge::{Cartridge, RomError},
    cheat::Cheat,
    console::{Console, Output},
    constants::{EMULATION_REVISION, HEIGHT, WIDTH},
    controls::{Adapter, Controls},
    mat::{Mat, PluggedMat},
    mixer::Mixer,
    painter::Painter,
    palette::{Colours, Palette},
    snapshot::Snapshot,
    waveform::Volumes,
};

/// What a player can choose about a NES.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// Instead of the one that the game was made for.
    pub region: Option<Region>,
    /// What carries the third and fourth pads, when there are more than two players.
    pub adapter: Adapter,
    /// Lets a pad press left with right, or up with down.
    pub opposite_directions: bool,
    /// How many frames' worth of cycles the CPU gets in each frame besides its own.
    pub overclock: u8,
    /// Frames from one turbo press to the next. With none, X and Y do nothing.
    pub turbo_period: Option<u8>,
    /// The colours.
    pub palette: Palette,
    /// Paints through a simulated television signal instead.
    pub ntsc_filter: bool,
    /// Also draws the sprites past a line's eighth.
    pub extra_sprites: bool,
    /// Of each sound channel.
    pub volumes: Volumes,
}

/// A NES with a game in it.
pub struct Nes {
    console: Console,
    settings: Settings,
    /// The settings as they were when they were last applied. A state may have brought others since.
    applied: Settings,
    /// The one that the player has plugged in, which reaches the console with the settings.
    mat: Option<Mat>,
    painter: Painter,
    /// For [`Palette::Custom`].
    custom_colours: Option<Colours>,
    mixer: Mixer,
}

impl Nes {
    /// Switches one on, with two pads.
    pub fn new(cartridge: &Cartridge, settings: Settings) -> Result<Self, RomError> {
        Ok(Self {
            console: Console::new(cartridge, settings.region.unwrap_or(cartridge.region()))?,
            settings,
            applied: settings,
            mat: None,
            painter: Painter::new(settings.palette.into(), settings.ntsc_filter),
            custom_colours: None,
            mixer: Mixer::default(),
        })
    }

    /// Those that change only the picture, the sound or turbo count at once, and the rest at [`Machine::apply_settings`].
    pub fn set_settings(&mut self, settings: Settings) {
        let before = std::mem::replace(&mut self.settings, settings);
        if (settings.palette, settings.ntsc_filter) != (before.palette, before.ntsc_filter) {
            self.renew_painter();
        }
    }

    /// Gives [`Palette::Custom`] its colours.
    pub fn set_custom_colours(&mut self, colours: Colours) {
        self.custom_colours = Some(colours);
        self.renew_painter();
    }

    fn renew_painter(&mut self) {
        let Settings { palette, ntsc_filter, .. } = self.settings;
        let custom = self.custom_colours.clone().filter(|_| palette == Palette::Custom);
        self.painter = Painter::new(custom.unwrap_or_else(|| palette.into()), ntsc_filter);
    }

    /// Plugs in that mat or none, at [`Machine::apply_settings`]. It is played with the second pad's buttons.
    pub fn set_mat(&mut self, mat: Option<Mat>) {
        self.mat = mat;
    }

    /// The console, for its region and its memory.
    pub fn console(&self) -> &Console {
        &self.console
    }

    /// The same console, to write to its memory.
    pub fn console_mut(&mut self) -> &mut Console {
        &mut self.console
    }

    fn chosen_region(&self) -> Region {
        self.applied.region.unwrap_or(self.console.cartridge().region())
    }

    fn samples_for(&self, sound: &Sound) -> f64 {
        SAMPLE_RATE / self.console.region().frame_rate() * (1.0 + sound.stretch)
    }
}

impl Machine for Nes {
    type State = Snapshot;
    type Cheat = Cheat;

    fn info(&self) -> MachineInfo {
        MachineInfo {
            game_id: self.console.cartridge().id(),
            emulation_revision: EMULATION_REVISION,
            frame_period: self.console.region().frame_period(),
            picture_size: (WIDTH, HEIGHT),
        }
    }

    fn game_info(&self) -> GameInfo {
        let cartridge = self.console.cartridge();
        let region = format!("{:?}", cartridge.region()).into();
        GameInfo { id: cartridge.id(), region, chunk_hashes: cartridge.chunk_hashes(), ..GameInfo::default() }
    }

    /// The first eight buttons are in the order of a NES pad's bits. Turbo is timed by the console's own count of frames, so
    /// that it repeats exactly under the frontend's run-ahead and netplay.
    fn pad_for(&self, held: Buttons) -> Pad {
        // A mat needs the turbo buttons for itself.
        if self.console.mat().is_some() {
            return Pad::holding(held);
        }
        let frame = self.console.frame_count();
        let turbo_fires = self.settings.turbo_period.map(u32::from).is_some_and(|period| frame % period < period / 2);
        let turbo = |turbo_button, button| if turbo_fires && held & turbo_button != 0 { button } else { 0 };
        Pad::holding(held & 0xFF | turbo(X, A) | turbo(Y, B))
    }

    fn run_frame(
        &mut self,
        controls: &contra_machine::Controls,
        output: contra_machine::Output<'_>,
    ) -> Result<Played, Fault> {
        let zapper = controls.light_gun();
        let steps = Mat::steps_for(controls.pads[1].buttons);
        let mut controls = Controls { pads: controls.pads.map(|pad| pad.buttons as u8), zapper, steps };
        if zapper.is_some() {
            // It is plugged in where the second pad would be.
            controls.pads[1] = 0;
        }
        let wanted = Output {
            picture: output.picture.is_some(),
            extra_sprites: output.picture.is_some() && self.settings.extra_sprites,
            sound: output.sound.is_some().then_some(self.settings.volumes),
        };
        let played = self.console.run_frame(controls, wanted)?;
        if let Some(picture) = output.picture {
            self.painter.paint(&self.console, picture.pixels_mut());
        }
        if let Some(sound) = output.sound {
            let samples = self.samples_for(sound);
            self.mixer.play(&self.console, samples).clone_into(&mut sound.samples);
        }
        Ok(played)
    }

    fn hold_sound(&mut self, sound: &mut Sound) {
        let samples = self.samples_for(sound);
        self.mixer.hold(samples).clone_into(&mut sound.samples);
    }

    fn reset(&mut self) {
        self.console.reset();
    }

    fn power_cycle(&mut self, power_on: PowerOn, save: &[u8]) {
        self.console.power_cycle((power_on == PowerOn::PlayersSettings).then(|| self.chosen_region()));
        if power_on == PowerOn::PlayersSettings {
            self.console.opposite_directions = self.applied.opposite_directions;
            self.console.set_overclock(self.applied.overclock);
        }
        self.console.set_battery(save);
    }

    fn apply_settings(&mut self, players: Option<u8>) -> bool {
        self.console.opposite_directions = self.settings.opposite_directions;
        self.console.set_overclock(self.settings.overclock);
        self.console.set_mat(self.mat);
        let before = std::mem::replace(&mut self.applied, self.settings);
        match players {
            Some(players) => self.plug_in_for(players),
            None if self.console.adapter != Adapter::None && before.adapter != self.settings.adapter => {
                self.console.adapter = self.settings.adapter;
            }
            None => {}
        }
        before.region != self.settings.region && self.chosen_region() != self.console.region()
    }

    fn plug_in_for(&mut self, players: u8) {
        self.console.adapter = if players > 2 { self.settings.adapter } else { Adapter::None };
    }

    fn copy_settings_to(&self, state: &mut Snapshot, cheats: Option<&[Cheat]>) {
        if let Some(cheats) = cheats.filter(|&cheats| *cheats != *state.cheats) {
            state.cheats = cheats.into();
        }
        state.opposite_directions = self.console.opposite_directions;
        state.adapter = self.console.adapter;
        state.overclock = self.console.overclock();
        PluggedMat::change(&mut state.mat, self.console.mat());
        self.console.bring_up_to_date(state);
    }

    fn set_emulation_revision(&mut self, revision: u16) {
        self.console.set_emulation_revision(revision);
    }

    fn cheats(&self) -> &[Cheat] {
        self.console.cheats()
    }

    fn set_cheats(&mut self, cheats: &[Cheat]) {
        self.console.set_cheats(cheats);
    }

    fn cheats_in(state: &Snapshot) -> &[Cheat] {
        &state.cheats
    }

    fn battery(&self) -> &[u8] {
        self.console.battery()
    }

    fn set_battery(&mut self, save: &[u8]) {
        self.console.set_battery(save);
    }

    fn battery_in(state: &Snapshot) -> &[u8] {
        state.battery()
    }

    fn save_state(&self) -> Snapshot {
        self.console.snapshot()
    }

    fn save_state_into(&self, state: &mut Snapshot) {
        self.console.capture(state);
    }

    fn load_state(&mut self, state: &Snapshot) {
        self.console.restore(state);
    }

    fn hash(state: &Snapshot) -> u64 {
        state.hash()
    }

    fn write_state(&self, state: &Snapshot, owner: SaveOwner, file: &mut [u8]) -> Result<(), StateError> {
        self.console.write_state(state, owner, file)
    }

    fn pack_state(&self, state: &Snapshot) -> Vec<u8> {
        self.console.pack_state(state)
    }

    fn read_state(&self, file: &[u8]) -> Result<(Snapshot, SaveOwner), StateError> {
        self.console.read_state(file)
    }

    fn try_out(&mut self, state: &Snapshot) -> Result<(), StateError> {
        self.console.try_out(state)
    }
}
