//! What the player has chosen for the inner core, whatever its game.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use contra_inner_core::InnerCore;

#[derive(Clone, Default)]
pub(crate) struct Setup {
    /// By their keys.
    pub(crate) options: BTreeMap<String, String>,
    /// What the frontend has plugged into each port. The others have a pad.
    pub(crate) devices: BTreeMap<u32, u32>,
}

impl Setup {
    /// Returns whether an option that changes emulation is new to the machine.
    pub(crate) fn give_to(&self, machine: &mut InnerCore) -> bool {
        for (&port, &device) in &self.devices {
            machine.plug_in(port, device);
        }
        self.options.iter().fold(false, |is_new, (key, value)| machine.set_option(key, value) | is_new)
    }
}

/// The frame thread keeps it up to date, and the library's thread reads it.
#[derive(Clone, Default)]
pub(crate) struct SharedSetup(Arc<Mutex<Setup>>);

impl SharedSetup {
    pub(crate) fn lock(&self) -> MutexGuard<'_, Setup> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
