//! The keys that the frontend passes on. It may do so at any time, and from any thread.

use std::ffi::c_uint;

use contra_player::ui::Press;
use crossbeam_channel::{Receiver, Sender};
use libretro_rs::sys;
use once_cell::sync::Lazy;

use super::frontend::Frontend;

static KEYS: Lazy<(Sender<Press>, Receiver<Press>)> = Lazy::new(|| crossbeam_channel::bounded(128));

extern "C" fn on_key(is_down: bool, key: c_uint, character: u32, _modifiers: u16) {
    let press = match key {
        _ if !is_down => return,
        sys::retro_key_RETROK_UP => Press::Move(0, -1),
        sys::retro_key_RETROK_DOWN => Press::Move(0, 1),
        sys::retro_key_RETROK_LEFT => Press::Move(-1, 0),
        sys::retro_key_RETROK_RIGHT => Press::Move(1, 0),
        sys::retro_key_RETROK_RETURN | sys::retro_key_RETROK_KP_ENTER => Press::Done,
        sys::retro_key_RETROK_BACKSPACE => Press::Erase,
        sys::retro_key_RETROK_ESCAPE => Press::Escape,
        // Some drivers give no character, and the codes of plain keys are ASCII.
        _ => match char::from_u32(if character == 0 && key < 0x7F { key } else { character }) {
            Some(character) if !character.is_control() => Press::Character(character),
            _ => return,
        },
    };
    let _ = KEYS.0.try_send(press);
}

impl Frontend {
    pub(crate) fn listen_to_keyboard(&self) {
        KEYS.1.try_iter().for_each(drop);
        // SAFETY: this call reads a `retro_keyboard_callback`.
        unsafe {
            self.call(
                sys::RETRO_ENVIRONMENT_SET_KEYBOARD_CALLBACK,
                &mut sys::retro_keyboard_callback { callback: Some(on_key) },
            )
        };
    }

    pub(crate) fn next_key(&self) -> Option<Press> {
        KEYS.1.try_recv().ok()
    }
}
