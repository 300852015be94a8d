//! The running copies of a core.
//!
//! The player's own game runs in the copy that was loaded first. A *spare* copy is opened for what that one can't do or
//! must be kept from: another player's options that need a restart, a fresh start, the determinism test, and another
//! player's game in a core that may keep a memory card. A spare has a save folder of its own, which is deleted with it.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use contra_machine::Buttons;
use libretro_rs::sys::{RETRO_DEVICE_JOYPAD, RETRO_MEMORY_SAVE_RAM};
use tempfile::TempDir;

use crate::{
    content::has_extension,
    error::OpenError,
    ffi::{CoreFile, Instance},
    frontend::{Folders, Lent},
    known_cores::{KnownCore, OptionKind},
    options::{OptionSource, Values},
    state::{Settings, Snapshot},
};

const DISC_EXTENSIONS: [&str; 6] = ["ccd", "chd", "cue", "iso", "m3u", "toc"];

/// All that it takes to start a game in a copy of its core.
pub(crate) struct Cartridge {
    pub(crate) core_path: PathBuf,
    pub(crate) folders: Folders,
    pub(crate) known: &'static KnownCore,
    pub(crate) path: PathBuf,
    /// It is empty for a core that reads the file itself.
    pub(crate) data: Vec<u8>,
    /// It holds `path` if that is a copy, which the core may read at any time.
    pub(crate) _folder_of_copy: Option<TempDir>,
}

impl Cartridge {
    /// Whether the core is known to play such a game exactly, and to write no save file of its own for it. No core's disc
    /// drive has been tested.
    pub(crate) fn is_tested(&self) -> bool {
        self.known.is_exact && !has_extension(&self.path, &DISC_EXTENSIONS)
    }
}

pub(super) struct CoreCopy {
    pub(super) instance: Instance,
    known: &'static KnownCore,
    /// The options that it was loaded with, but for the personal ones.
    pub(super) first_options: Values,
    devices: BTreeMap<u32, u32>,
    cheats: Vec<String>,
    /// As in a [`Snapshot`].
    remembered: Buttons,
    _spare_save_folder: Option<TempDir>,
}

impl CoreCopy {
    pub(super) fn first(
        core: CoreFile,
        cartridge: &Cartridge,
        options: &mut dyn OptionSource,
    ) -> Result<Self, OpenError> {
        Self::load(core, cartridge, options, None)
    }

    pub(super) fn spare(cartridge: &Cartridge, mut options: Values) -> Result<Self, OpenError> {
        let save_folder = TempDir::new()
            .or_else(|_| TempDir::new_in(cartridge.core_path.with_file_name("")))
            .map_err(|error| OpenError::UnreadableGame(format!("no temporary folder can be made ({error})")))?;
        let folders = Folders { save: Some(save_folder.path().into()), ..cartridge.folders.clone() };
        Self::load(CoreFile::open(&cartridge.core_path, folders)?, cartridge, &mut options, Some(save_folder))
    }

    fn load(
        core: CoreFile,
        cartridge: &Cartridge,
        options: &mut dyn OptionSource,
        spare_save_folder: Option<TempDir>,
    ) -> Result<Self, OpenError> {
        let (known, is_quiet) = (cartridge.known, spare_save_folder.is_some());
        let mut instance = Instance::load(core, (&cartridge.path, cartridge.data.clone()), options, is_quiet)?;
        if known.trims_battery {
            instance.fix_battery_len();
        }
        instance.frontend_mut().has_fast_states = known.needs_fast_states;
        // A frontend says what is in each port, and some cores read no pad until it has.
        let ports = instance.frontend().controllers.len() as u32;
        for port in 0..ports {
            instance.plug_in(port, RETRO_DEVICE_JOYPAD);
        }
        let mut copy = Self {
            instance,
            known,
            first_options: Values::new(),
            devices: BTreeMap::new(),
            cheats: Vec::new(),
            remembered: 0,
            _spare_save_folder: spare_save_folder,
        };
        copy.first_options = copy.instance.frontend().options.values().clone();
        let personal =
            Vec::from_iter(copy.first_options.keys().filter(|key| copy.is(key, OptionKind::Personal)).cloned());
        copy.first_options.retain(|key, _| !personal.contains(key));
        Ok(copy)
    }

    /// Whether the option with that key is of that kind.
    pub(super) fn is(&self, key: &str, kind: OptionKind) -> bool {
        self.instance.frontend().options.find(key).is_some_and(|option| self.known.kind_of(option) == kind)
    }

    /// Whether it can go by these options without a restart.
    pub(super) fn can_take(&self, options: &Values) -> bool {
        options.iter().all(|(key, value)| {
            self.first_options.get(key).is_none_or(|first| first == value) || !self.is(key, OptionKind::Restart)
        })
    }

    /// Goes by these settings from its next frame on. Returns whether an option has changed.
    pub(super) fn take(&mut self, settings: &Settings) -> bool {
        let mut has_new_option = false;
        for (key, value) in &settings.options {
            let is_same = self.instance.frontend().options.values().get(key) == Some(value);
            if !is_same && !self.is(key, OptionKind::Personal) {
                has_new_option |= self.instance.frontend_mut().options.set(key, value);
            }
        }
        if self.devices != settings.devices {
            let before = std::mem::replace(&mut self.devices, settings.devices.clone());
            for &port in before.keys().filter(|port| !settings.devices.contains_key(port)) {
                self.plug_in(port, RETRO_DEVICE_JOYPAD);
            }
            for (&port, &device) in settings.devices.iter().filter(|&(port, device)| before.get(port) != Some(device)) {
                self.plug_in(port, device);
            }
        }
        if self.cheats != settings.cheats {
            self.cheats.clone_from(&settings.cheats);
            self.instance.set_cheats(&self.cheats);
        }
        has_new_option
    }

    /// A peer may name any port and device, so the core is given only those that it has listed.
    fn plug_in(&mut self, port: u32, device: u32) {
        let is_listed = self.instance.frontend().controllers.get(port as usize).is_some_and(|listed| {
            device <= RETRO_DEVICE_JOYPAD || listed.iter().any(|controller| controller.device == device)
        });
        if is_listed {
            self.instance.plug_in(port, device);
        }
    }

    pub(super) fn battery(&self) -> &[u8] {
        self.instance.memory(RETRO_MEMORY_SAVE_RAM)
    }

    pub(super) fn set_battery(&mut self, save: &[u8]) {
        let battery = self.instance.memory_mut(RETRO_MEMORY_SAVE_RAM);
        let len = battery.len().min(save.len());
        battery[..len].copy_from_slice(&save[..len]);
    }

    pub(super) fn save_into(&self, snapshot: &mut Snapshot) {
        self.instance.save_state(&mut snapshot.bytes);
        self.battery().clone_into(&mut snapshot.battery);
        snapshot.remembered = self.remembered;
    }

    pub(super) fn save(&self) -> Arc<Snapshot> {
        let mut snapshot = Snapshot::default();
        self.save_into(&mut snapshot);
        Arc::new(snapshot)
    }

    pub(super) fn run_frame(&mut self, mut lent: Lent<'_>) {
        lent.pads = lent.pads.map(|held| held & self.known.buttons);
        lent.may_skip_output = self.known.may_skip_output;
        self.remembered = lent.pads[0] & self.known.remembered_buttons;
        self.instance.run_frame(lent);
    }

    /// Returns whether the core took the snapshot.
    pub(super) fn restore(&mut self, snapshot: &Snapshot, settings: &Settings) -> bool {
        let has_new_option = self.take(settings);
        let remembered = snapshot.remembered & self.known.remembered_buttons;
        if (has_new_option || self.remembered != remembered) && !snapshot.bytes.is_empty() {
            // A core reads options and buttons only during a frame, and may reset the console for an option. So that frame
            // comes before the load.
            self.run_frame(Lent { pads: [remembered, 0, 0, 0], ..Lent::quiet() });
        }
        let is_taken = snapshot.bytes.is_empty() || self.instance.load_state(&snapshot.bytes);
        if self.known.battery_rides_beside_state {
            self.set_battery(&snapshot.battery);
        }
        is_taken
    }
}
