//! The controllers and buttons that the core offers the frontend.

use libretro_rs::sys::*;

pub(crate) const PORTS: usize = 4;

/// Each with its name in the frontend's menus, in the order of the bits of [`contra_machine::Buttons`].
const BUTTONS: [(u32, &str); 12] = [
    (RETRO_DEVICE_ID_JOYPAD_A, "A"),
    (RETRO_DEVICE_ID_JOYPAD_B, "B"),
    (RETRO_DEVICE_ID_JOYPAD_SELECT, "Select"),
    (RETRO_DEVICE_ID_JOYPAD_START, "Start"),
    (RETRO_DEVICE_ID_JOYPAD_UP, "Up"),
    (RETRO_DEVICE_ID_JOYPAD_DOWN, "Down"),
    (RETRO_DEVICE_ID_JOYPAD_LEFT, "Left"),
    (RETRO_DEVICE_ID_JOYPAD_RIGHT, "Right"),
    (RETRO_DEVICE_ID_JOYPAD_X, "Turbo A"),
    (RETRO_DEVICE_ID_JOYPAD_Y, "Turbo B"),
    (RETRO_DEVICE_ID_JOYPAD_L, "Room Screen"),
    (RETRO_DEVICE_ID_JOYPAD_R, "Push to Talk"),
];

/// Only the first pad has buttons that are not the game's.
pub(crate) fn buttons_of(port: usize) -> &'static [(u32, &'static str)] {
    if port == 0 { &BUTTONS } else { &BUTTONS[..10] }
}

pub(crate) const DEVICES: [(u32, &str); 4] = [
    (RETRO_DEVICE_JOYPAD, "NES Pad"),
    (RETRO_DEVICE_LIGHTGUN, "Zapper (light gun)"),
    (RETRO_DEVICE_MOUSE, "Zapper (mouse)"),
    (RETRO_DEVICE_POINTER, "Zapper (touch)"),
];
