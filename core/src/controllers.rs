//! The controllers and buttons that the core offers the frontend.

use contra_libretro_edge::{ButtonLabel, PAD_BUTTON_IDS};
use contra_nes::Mat;
use libretro_rs::sys::*;

pub(crate) const PORTS: usize = 4;

/// Their names in the frontend's menus, in the order of the bits of [`contra_machine::Buttons`].
const BUTTONS: [&str; 12] =
    ["A", "B", "Select", "Start", "Up", "Down", "Left", "Right", "Turbo A", "Turbo B", "Room Screen", "Push to Talk"];

/// Only the first pad has buttons that are not the game's. A mat uses them all.
pub(crate) fn button_count(port: usize, has_mat: bool) -> usize {
    if port == 0 || port == MAT_PORT && has_mat { BUTTONS.len() } else { 10 }
}

/// What the frontend's menus call the buttons of every port.
pub(crate) fn button_labels(has_mat: bool) -> Vec<ButtonLabel> {
    let mut labels = Vec::new();
    for port in 0..PORTS {
        for (bit, &id) in PAD_BUTTON_IDS[..button_count(port, has_mat)].iter().enumerate() {
            let is_mat = port == MAT_PORT && has_mat;
            let label = if is_mat { format!("Mat {}", Mat::BUTTON_NUMBERS[bit]) } else { BUTTONS[bit].into() };
            labels.push(ButtonLabel { port: port as u32, device: RETRO_DEVICE_JOYPAD, index: 0, id, label });
        }
    }
    labels
}

/// What can be plugged into each port. The Zapper and the mats go in the second.
pub(crate) fn devices_of_ports() -> [Vec<(u32, String)>; PORTS] {
    std::array::from_fn(|port| {
        let all = DEVICES.into_iter().chain(MATS.map(|(id, label, _)| (id, label)));
        all.take(if port == MAT_PORT { usize::MAX } else { 1 }).map(|(id, label)| (id, label.into())).collect()
    })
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
