//! The frontend's controllers, as NES pads and a Zapper.

use contra_console::{Aim, Controls, HEIGHT, WIDTH};
use libretro_rs::sys::*;

use crate::{libretro::Frontend, look::Look, options::Options};

pub(crate) const PORTS: usize = 4;

/// A bit for each of [`BUTTONS`].
pub(crate) type Buttons = u16;
pub(crate) const A: Buttons = 0x01;
pub(crate) const B: Buttons = 0x02;
pub(crate) const SELECT: Buttons = 0x04;
pub(crate) const START: Buttons = 0x08;
pub(crate) const UP: Buttons = 0x10;
pub(crate) const DOWN: Buttons = 0x20;
pub(crate) const LEFT: Buttons = 0x40;
pub(crate) const RIGHT: Buttons = 0x80;
pub(crate) const ROOM_SCREEN: Buttons = 0x400;
pub(crate) const TALK: Buttons = 0x800;

/// The first eight are in the order of a NES pad's bits, and the next two repeat the first two.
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

pub(crate) struct Pads {
    devices: [u32; PORTS],
    pointer: (i32, i32),
}

impl Pads {
    pub(crate) fn new() -> Self {
        Self { devices: [RETRO_DEVICE_JOYPAD; PORTS], pointer: (WIDTH as i32 / 2, HEIGHT as i32 / 2) }
    }

    pub(crate) fn plug_in(&mut self, port: usize, device: u32) {
        if let Some(plugged) = self.devices.get_mut(port) {
            *plugged = device & RETRO_DEVICE_MASK;
        }
    }

    fn zapper_port(&self) -> Option<usize> {
        self.devices.iter().rposition(|device| DEVICES[1..].iter().any(|(zapper, _)| zapper == device))
    }

    pub(crate) fn has_zapper(&self) -> bool {
        self.zapper_port().is_some()
    }

    /// A mouse has no position of its own, so the core draws one.
    pub(crate) fn crosshair(&self) -> Option<(i32, i32)> {
        self.zapper_port().filter(|&port| self.devices[port] == RETRO_DEVICE_MOUSE).map(|_| self.pointer)
    }

    pub(crate) fn held(&self, frontend: &Frontend, options: &Options) -> [Buttons; PORTS] {
        std::array::from_fn(|port| {
            let is_used = port < options.players.max(options.local_pads).into();
            let buttons =
                buttons_of(port).iter().enumerate().filter(|_| is_used && self.devices[port] != RETRO_DEVICE_NONE);
            buttons
                .map(|(bit, &(id, _))| Buttons::from(frontend.input(port, RETRO_DEVICE_JOYPAD, id) != 0) << bit)
                .sum()
        })
    }

    /// Turbo becomes plain presses here, before any other player sees them. It is timed by `frame`, the console's own
    /// count, so that it repeats under the frontend's run-ahead and netplay.
    pub(crate) fn controls(
        &mut self,
        frontend: &Frontend,
        held: [Buttons; PORTS],
        options: &Options,
        frame: u32,
    ) -> Controls {
        let turbo_fires = options.turbo_period.map(u32::from).is_some_and(|period| frame % period < period / 2);
        let mut controls = Controls::default();
        for (pad, held) in controls.pads.iter_mut().zip(held) {
            *pad = (held | if turbo_fires { held >> 8 & (A | B) } else { 0 }) as u8;
        }
        controls.zapper = self.zapper_port().map(|port| self.aim(frontend, port, options.look));
        controls
    }

    fn aim(&mut self, frontend: &Frontend, port: usize, look: Look) -> Aim {
        let device = self.devices[port];
        // Frontends report a machine's only mouse or touch screen on the first port.
        let read = |id| match frontend.input(port, device, id) {
            0 if device != RETRO_DEVICE_LIGHTGUN => frontend.input(0, device, id),
            value => value,
        };
        let on_screen = |x, y| Some(look.pixel_at(read(x), read(y)));
        match device {
            RETRO_DEVICE_LIGHTGUN => {
                let reloads = read(RETRO_DEVICE_ID_LIGHTGUN_RELOAD) != 0;
                let away = reloads || read(RETRO_DEVICE_ID_LIGHTGUN_IS_OFFSCREEN) != 0;
                let at =
                    on_screen(RETRO_DEVICE_ID_LIGHTGUN_SCREEN_X, RETRO_DEVICE_ID_LIGHTGUN_SCREEN_Y).filter(|_| !away);
                Aim { at, trigger: reloads || read(RETRO_DEVICE_ID_LIGHTGUN_TRIGGER) != 0 }
            }
            RETRO_DEVICE_POINTER => {
                // A game looks for light after the finger has lifted, so the aim stays where it was.
                let trigger = read(RETRO_DEVICE_ID_POINTER_PRESSED) != 0;
                if let Some((x, y)) =
                    on_screen(RETRO_DEVICE_ID_POINTER_X, RETRO_DEVICE_ID_POINTER_Y).filter(|_| trigger)
                {
                    self.pointer = (x.into(), y.into());
                }
                Aim { at: Some((self.pointer.0 as u8, self.pointer.1 as u8)), trigger }
            }
            _ => {
                self.pointer.0 = (self.pointer.0 + i32::from(read(RETRO_DEVICE_ID_MOUSE_X))).clamp(0, WIDTH as i32 - 1);
                self.pointer.1 =
                    (self.pointer.1 + i32::from(read(RETRO_DEVICE_ID_MOUSE_Y))).clamp(0, HEIGHT as i32 - 1);
                let away = read(RETRO_DEVICE_ID_MOUSE_RIGHT) != 0;
                let at = (!away).then_some((self.pointer.0 as u8, self.pointer.1 as u8));
                Aim { at, trigger: away || read(RETRO_DEVICE_ID_MOUSE_LEFT) != 0 }
            }
        }
    }
}
