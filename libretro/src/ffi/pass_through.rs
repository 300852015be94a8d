//! The frontend's calls that only a core around another core needs.

use std::{ffi::c_uint, path::PathBuf, ptr};

use contra_machine::Buttons;
use libretro_rs::sys;

use super::{
    declarations::lasting_text,
    frontend::{Frontend, PAD_BUTTON_IDS, c_string, path},
};

/// The file that this core was loaded from, as the system knows it.
#[cfg(unix)]
pub fn own_library_path() -> Option<PathBuf> {
    // SAFETY: all zeros is a valid `Dl_info`, and `dladdr` leaves it so or gives it a string.
    unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(own_library_path as *const _, &mut found);
        super::frontend::c_str(found.dli_fname).map(path)
    }
}

/// On Windows, only the frontend is asked.
#[cfg(not(unix))]
pub fn own_library_path() -> Option<PathBuf> {
    None
}

impl Frontend {
    /// The file that this core was loaded from. Small frontends don't say.
    pub fn core_path(&self) -> Option<PathBuf> {
        // SAFETY: this call gives a string.
        unsafe { self.text(sys::RETRO_ENVIRONMENT_GET_LIBRETRO_PATH) }.as_deref().map(path)
    }

    /// Where a core may have files that it came with.
    pub fn assets_folder(&self) -> Option<PathBuf> {
        // SAFETY: this call gives a string.
        unsafe { self.text(sys::RETRO_ENVIRONMENT_GET_CORE_ASSETS_DIRECTORY) }.as_deref().map(path)
    }

    /// For a core that needs a path otherwise. A frontend applies soft patches only to a game in memory. `extensions`
    /// have `|` between them.
    pub fn ask_for_games_in_memory(&self, extensions: &str) {
        let mut list = [lasting_text(extensions), ptr::null()].map(|extensions| {
            sys::retro_system_content_info_override { extensions, need_fullpath: false, persistent_data: false }
        });
        // SAFETY: this call copies a list that ends with a null.
        unsafe { self.call(sys::RETRO_ENVIRONMENT_SET_CONTENT_INFO_OVERRIDE, &mut list) };
    }

    /// Shows an option in the menu, or hides it.
    pub fn show_option(&self, key: &str, visible: bool) {
        let key = c_string(key);
        let mut display = sys::retro_core_option_display { key: key.as_ptr(), visible };
        // SAFETY: this call reads a `retro_core_option_display`.
        unsafe { self.call(sys::RETRO_ENVIRONMENT_SET_CORE_OPTIONS_DISPLAY, &mut display) };
    }

    /// Whether [`Self::held_by_bitmask`] works.
    pub fn has_input_bitmasks(&self) -> bool {
        // SAFETY: this call takes nothing, or writes a `bool`.
        unsafe { self.call(sys::RETRO_ENVIRONMENT_GET_INPUT_BITMASKS, &mut false) }
    }

    /// Which of a pad's buttons are held, asked in one call.
    pub fn held_by_bitmask(&self, port: usize) -> Buttons {
        let by_id = self.input(port, sys::RETRO_DEVICE_JOYPAD, sys::RETRO_DEVICE_ID_JOYPAD_MASK).cast_unsigned();
        PAD_BUTTON_IDS.iter().enumerate().map(|(bit, id)| (by_id >> id & 1) << bit).sum()
    }

    /// Turns the picture anticlockwise.
    pub fn rotate(&self, mut quarter_turns: c_uint) {
        // SAFETY: this call reads a number.
        unsafe { self.call(sys::RETRO_ENVIRONMENT_SET_ROTATION, &mut quarter_turns) };
    }

    /// Sets one of a pad's motors. The numbers are libretro's.
    pub fn rumble(&self, port: c_uint, effect: c_uint, strength: u16) {
        let mut interface = sys::retro_rumble_interface { set_rumble_state: None };
        // SAFETY: this call writes a `retro_rumble_interface`, whose function takes only numbers.
        unsafe {
            self.call(sys::RETRO_ENVIRONMENT_GET_RUMBLE_INTERFACE, &mut interface);
            if let Some(set_state) = interface.set_rumble_state {
                set_state(port, effect as _, strength);
            }
        }
    }

    /// Asks the frontend to close the game, as one with a Quit in its own menu does.
    pub fn close_game(&self) {
        // SAFETY: this call reads nothing.
        unsafe { self.call(sys::RETRO_ENVIRONMENT_SHUTDOWN, &mut false) };
    }
}
