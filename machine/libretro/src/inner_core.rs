//! A core with a game in it, and what an edge passes between it and the real frontend.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use contra_machine::{Buttons, SAMPLE_RATE, Unfit};
use libretro_rs::sys::{RETRO_DEVICE_JOYPAD, RETRO_SERIALIZATION_QUIRK_PLATFORM_DEPENDENT};

use crate::{
    console::{Cartridge, Console},
    content::{Content, Fingerprint},
    declared::{About, ButtonLabel, Controller, CoreEvent, MemoryArea, Video},
    determinism_test::DeterminismTest,
    error::OpenError,
    ffi::CoreFile,
    frontend::OtherInput,
    known_cores::{KnownCore, OptionKind},
    options::{CoreOption, OptionCategory, OptionSource, Values},
    resampler::Resampler,
    sound_seams::SoundSeams,
    state::{Plan, Settings},
    state_file::{self, Origin},
};

/// A frontend that rewinds copies the whole of a state file on every frame. So the room in it for a match's packed state,
/// and for a core whose snapshots grow, is half a snapshot, within these bounds.
const SPARE_ROOM: (usize, usize) = (256 << 10, 4 << 20);

/// Voices would be muffled at a lower rate, and slow to mix in at a higher one.
const RATES_FOR_VOICE: RangeInclusive<f64> = 16_000.0..=96_000.0;

pub(crate) enum Testing {
    NotStarted,
    UnderWay(DeterminismTest),
    Done(Result<Plan, Unfit>),
}

/// Another libretro core with a game in it, as a [`contra_machine::Machine`].
pub struct InnerCore {
    pub(crate) testing: Testing,
    pub(crate) console: Console,
    about: About,
    pub(crate) origin: Origin,
    pub(crate) chunk_hashes: Vec<u16>,
    /// The player's choices of the options that change emulation at once.
    pub(crate) chosen_options: Values,
    /// The same for those that wait for the game to be loaded again, where they have changed.
    waiting_options: Values,
    /// By port, where the player has chosen anything but a plain pad.
    pub(crate) chosen_devices: BTreeMap<u32, u32>,
    pub(crate) multitap: &'static [(u32, u32)],
    /// The settings that the player's choices were last applied to, and for how many players, until the choices change.
    pub(crate) applied_to: Option<(Arc<Settings>, Option<u8>)>,
    /// For how many players they were last applied, so that a core's lack of pads is told once.
    pub(crate) told_players: Option<u8>,
    pub(crate) other_input: Option<OtherInput>,
    /// From the first time that the core's sound has needed it.
    pub(crate) sound_seams: Option<SoundSeams>,
    pub(crate) resampler: Resampler,
    state_len: usize,
}

impl InnerCore {
    /// Loads a game into `core`, with the options that `options` gives.
    pub fn load(core: CoreFile, content: Content<'_>, options: &mut dyn OptionSource) -> Result<Self, OpenError> {
        let unreadable = |error: std::io::Error| OpenError::UnreadableGame(error.to_string());
        let (about, known) = (core.about().clone(), KnownCore::named(&core.about().name));
        let (core_path, folders) = (core.path.clone(), core.folders.clone());
        let no_copy = |why: std::io::Error| OpenError::NoCopyOfGame { core: about.name.clone(), why: why.to_string() };
        let (data, copy) = match about.needs_path {
            true => (Vec::new(), content.copy_if_not_on_disk(folders.save.as_deref()).map_err(no_copy)?),
            false => (content.read().map_err(unreadable)?, None),
        };
        let (_folder_of_copy, path) = copy.unzip();
        let path = path.unwrap_or_else(|| content.path.into());
        let Fingerprint { id, chunk_hashes } =
            Content { path: &path, ..content }.fingerprint(&data).map_err(unreadable)?;
        let console =
            Console::new(core, Cartridge { core_path, folders, known, path, data, _folder_of_copy }, options)?;

        let mut chosen_options = console.settings().options.clone();
        chosen_options.retain(|key, _| console.option_is(key, OptionKind::Emulation));
        let snapshot_len = console.instance().state_len();
        let room = snapshot_len + (snapshot_len / 2).clamp(SPARE_ROOM.0, SPARE_ROOM.1);
        Ok(Self {
            testing: Testing::NotStarted,
            origin: Origin { core: about.name.clone(), game: id },
            about,
            chunk_hashes,
            chosen_options,
            waiting_options: Values::new(),
            chosen_devices: BTreeMap::new(),
            multitap: known.multitap(&content.path.extension().unwrap_or_default().to_string_lossy().to_lowercase()),
            applied_to: None,
            told_players: None,
            other_input: None,
            sound_seams: None,
            resampler: Resampler::default(),
            state_len: if snapshot_len == 0 { 0 } else { state_file::max_len(room, console.battery().len()) },
            console,
        })
    }

    /// What the core says of itself.
    pub fn about(&self) -> &About {
        &self.about
    }

    /// Whether the core is known to play this game exactly, and to write no save file of its own for it.
    pub fn is_tested(&self) -> bool {
        self.console.cartridge.is_tested()
    }

    /// Makes this a game that no one has, so that it can stand in for a replay that the frontend has loaded.
    pub fn forget_game_id(&mut self) {
        self.origin.game = [0; 16];
    }

    /// What other players are told of the core. Only those with the same play together.
    pub(crate) fn full_name(&self) -> String {
        let About { name, version, .. } = &self.about;
        let quirks = self.console.instance().frontend().state_quirks;
        let says_so = quirks & u64::from(RETRO_SERIALIZATION_QUIRK_PLATFORM_DEPENDENT) != 0;
        if self.console.cartridge.known.states_depend_on_platform || says_so {
            format!("{name} {version} for {}-bit {}", usize::BITS, if cfg!(windows) { "Windows" } else { "Unix" })
        } else {
            format!("{name} {version}")
        }
    }

    /// The core's options.
    pub fn options(&self) -> Vec<CoreOption> {
        self.console.instance().frontend().options.declared.clone()
    }

    /// The groups that they are in.
    pub fn option_categories(&self) -> Vec<OptionCategory> {
        self.console.instance().frontend().options.categories.clone()
    }

    /// Takes the player's choice. One that changes only the picture or the sound counts at once, one that the core reads
    /// only as a game loads is left for then, and any other waits for [`contra_machine::Machine::apply_settings`]. Returns
    /// whether it is a new choice that changes emulation.
    pub fn set_option(&mut self, key: &str, value: &str) -> bool {
        if !self.console.instance().frontend().options.allows(key, value) {
            return false;
        }
        if self.console.option_is(key, OptionKind::Personal) {
            self.console.set_personal_option(key, value);
            return false;
        }
        let is_for_restart = self.console.option_is(key, OptionKind::Restart);
        let choices = if is_for_restart { &mut self.waiting_options } else { &mut self.chosen_options };
        let before = choices.insert(key.into(), value.into());
        self.applied_to = None;
        before.as_ref().or(self.console.first_options().get(key)).is_none_or(|before| before != value)
    }

    /// What can be plugged into each port.
    pub fn controllers(&self) -> Vec<Vec<Controller>> {
        self.console.instance().frontend().controllers.clone()
    }

    /// What the core calls each button.
    pub fn button_labels(&self) -> Vec<ButtonLabel> {
        self.console.instance().frontend().button_labels.clone()
    }

    /// Takes the player's choice of controller, which waits for [`contra_machine::Machine::apply_settings`].
    pub fn plug_in(&mut self, port: u32, device: u32) {
        if device == RETRO_DEVICE_JOYPAD {
            self.chosen_devices.remove(&port);
        } else {
            self.chosen_devices.insert(port, device);
        }
        self.applied_to = None;
    }

    /// The buttons that the game may see. The others are free for Contra's own use.
    pub fn game_buttons(&self) -> Buttons {
        self.console.cartridge.known.buttons
    }

    /// Whether the core's own save files end at the last byte in use, so that a short one is not a damaged one.
    pub fn trims_saves(&self) -> bool {
        self.console.cartridge.known.trims_battery
    }

    /// Sets where a mouse, a gun, a stick and the like are read. A match or a replay never reads them.
    pub fn set_other_input(&mut self, input: Option<OtherInput>) {
        self.other_input = input;
    }

    /// It may change on any frame.
    pub fn video(&self) -> Video {
        self.console.instance().frontend().video
    }

    /// Of the machine's sound. It is the core's own rate if voices can be mixed in at that. It may change on any frame.
    pub fn sample_rate(&self) -> f64 {
        let cores_own = self.console.instance().frontend().sample_rate;
        if RATES_FOR_VOICE.contains(&cores_own) { cores_own } else { SAMPLE_RATE }
    }

    /// Whether the console is one for PAL television.
    pub fn is_pal(&self) -> bool {
        self.console.instance().is_pal()
    }

    /// The running game's memory with that libretro id. Only the player's own game may be changed through it.
    pub fn memory(&mut self, id: u32) -> &mut [u8] {
        self.console.lend_memory().memory_mut(id)
    }

    /// Where the console sees each of its memories.
    pub fn memory_map(&self) -> Vec<MemoryArea> {
        self.console.instance().frontend().memory_map.iter().map(|(area, _)| area.clone()).collect()
    }

    /// The memory of one entry in that map. Only the player's own game may be changed through it.
    pub fn mapped_memory(&mut self, area: usize) -> &mut [u8] {
        self.console.lend_memory().mapped_memory(area)
    }

    /// The next thing that the core has for the frontend.
    pub fn poll_event(&mut self) -> Option<CoreEvent> {
        self.console.instance_to_read().frontend_mut().events.pop_front()
    }

    /// The length of a state file, which never changes. It is 0 if the core has no states.
    pub fn state_len(&self) -> usize {
        self.state_len
    }
}
