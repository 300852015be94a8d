//! The controllers and buttons that the core offers the frontend.

use contra_nes::Mat;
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

/// Only the first pad has buttons that are not the game's. A mat uses them all.
pub(crate) fn buttons_of(port: usize, has_mat: bool) -> &'static [(u32, &'static str)] {
    if port == 0 || port == MAT_PORT && has_mat { &BUTTONS } else { &BUTTONS[..10] }
}

/// What the frontend's menus call those buttons.
pub(crate) fn labels_of(port: usize, has_mat: bool) -> impl Iterator<Item = (u32, String)> {
    let is_mat = port == MAT_PORT && has_mat;
    let buttons = buttons_of(port, has_mat).iter().zip(Mat::BUTTON_NUMBERS);
    buttons.map(move |(&(id, label), number)| (id, if is_mat { format!("Mat {number}") } else { label.into() }))
}

pub(crate) const DEVICES: [(u32, &str); 4] = [
    (RETRO_DEVICE_JOYPAD, "NES Pad"),
    (RETRO_DEVICE_LIGHTGUN, "Zapper (light gun)"),
    (RETRO_DEVICE_MOUSE, "Zapper (mouse)"),
    (RETRO_DEVICE_POINTER, "Zapper (touch)"),
];

/// The port that can have a mat.
pub(crate) const MAT_PORT: usize = 1;

/// To the frontend they are kinds of pad, with all twelve buttons.
pub(crate) const MATS: [(u32, &str, Mat); 2] =
    [(kind_of_pad(1), "Power Pad", Mat::PowerPad), (kind_of_pad(2), "Family Trainer", Mat::FamilyTrainer)];

const fn kind_of_pad(number: u32) -> u32 {
    number << RETRO_DEVICE_TYPE_SHIFT | RETRO_DEVICE_JOYPAD
}
