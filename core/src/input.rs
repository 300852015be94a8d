//! The frontend's controllers, as held buttons and a Zapper.

use contra_edge::VideoOptions;
use contra_libretro_edge::Frontend;
use contra_machine::Buttons;
use contra_nes::{Aim, HEIGHT, Mat, WIDTH};
use contra_player::Settings;
use libretro_rs::sys::*;

use crate::controllers::{DEVICES, MAT_PORT, MATS, PORTS, button_count};

pub(crate) struct Input {
    devices: [u32; PORTS],
    mat: Option<Mat>,
    /// The pixel at which a mouse or a finger aims.
    pointer: (i32, i32),
}

impl Input {
    pub(crate) fn new() -> Self {
        Self { devices: [RETRO_DEVICE_JOYPAD; PORTS], mat: None, pointer: (WIDTH as i32 / 2, HEIGHT as i32 / 2) }
    }

    pub(crate) fn plug_in(&mut self, port: usize, device: u32) {
        if let Some(plugged) = self.devices.get_mut(port) {
            *plugged = device & RETRO_DEVICE_MASK;
        }
        if port == MAT_PORT {
            self.mat = MATS.iter().find(|(id, ..)| *id == device).map(|&(.., mat)| mat);
        }
    }

    pub(crate) fn mat(&self) -> Option<Mat> {
        self.mat
    }

    fn zapper_port(&self) -> Option<usize> {
        self.devices.iter().rposition(|device| DEVICES[1..].iter().any(|(zapper, _)| zapper == device))
    }

    /// A mouse has no position of its own, so the core draws one.
    pub(crate) fn crosshair(&self) -> Option<(i32, i32)> {
        self.zapper_port().filter(|&port| self.devices[port] == RETRO_DEVICE_MOUSE).map(|_| self.pointer)
    }

    pub(crate) fn held(&self, frontend: &Frontend, settings: &Settings) -> [Buttons; PORTS] {
        std::array::from_fn(|port| {
            let is_used = port < settings.players.max(settings.local_pads).into();
            let is_read = is_used && self.devices[port] != RETRO_DEVICE_NONE;
            if is_read { frontend.held(port, button_count(port, self.mat.is_some())) } else { 0 }
        })
    }

    /// Where the Zapper points, if one is plugged in.
    pub(crate) fn zapper(&mut self, frontend: &Frontend, video: VideoOptions) -> Option<Aim> {
        self.zapper_port().map(|port| self.aim(frontend, port, video))
    }

    fn aim(&mut self, frontend: &Frontend, port: usize, video: VideoOptions) -> Aim {
        let device = self.devices[port];
        // Frontends report a machine's only mouse or touch screen on the first port.
        let read = |id| match frontend.input(port, device, id) {
            0 if device != RETRO_DEVICE_LIGHTGUN => frontend.input(0, device, id),
            value => value,
        };
        let on_screen = |x, y| Some(video.pixel_at(read(x), read(y)));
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
