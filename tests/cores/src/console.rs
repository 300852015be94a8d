//! The console that the test core emulates.
//!
//! | RAM | Holds |
//! |---|---|
//! | 0..4 | The count of frames |
//! | 4..12 | A sum of all input so far, and of all else that changes emulation |
//! | 12..20 | The four pads, with their bits in libretro's order |
//! | 20..24 | The options `test_step` and `test_region`, the number of cheats, and the second port's device number over 256 |
//! | 24 | The mouse's last movement to the right |
//!
//! Byte N of the battery RAM counts the presses of A on pad N. The picture has a band for each pad, from the top down,
//! which is white while the pad holds anything and otherwise black. Its last pixel is red.

use std::{
    hash::{BuildHasher, RandomState},
    time::SystemTime,
};

use crate::game::{Flaw, Game};

const RAM_LEN: usize = 256;
const BATTERY_LEN: usize = 64;
const MAGIC: &[u8] = b"TEST";
const BUTTON_A: u16 = 1 << 8;
/// The bytes after each row of the picture.
const ROW_PADDING: usize = 8;

pub(crate) struct Console {
    pub(crate) game: Game,
    pub(crate) ram: Box<[u8; RAM_LEN]>,
    pub(crate) battery: Box<[u8; BATTERY_LEN]>,
    /// As in RAM from 20 on. None is in a state.
    pub(crate) settings: [u8; 4],
    /// It is in no state.
    hidden_counter: u64,
    filler: Vec<u8>,
}

impl Console {
    pub(crate) fn new(game: Game) -> Self {
        let mut filler = vec![0; game.state_len];
        if game.is_noisy {
            let mut noise = 2_u64;
            for bytes in filler.as_chunks_mut().0 {
                noise = mix(noise, 1);
                *bytes = noise.to_le_bytes();
            }
        }
        let (ram, battery) = (Box::new([0; RAM_LEN]), Box::new([0; BATTERY_LEN]));
        Self { game, ram, battery, settings: [1, b'a', 0, 0], hidden_counter: 0, filler }
    }

    fn read<const LEN: usize>(&self, at: usize) -> [u8; LEN] {
        std::array::from_fn(|index| self.ram[at + index])
    }

    fn frames(&self) -> u32 {
        u32::from_le_bytes(self.read(0))
    }

    fn pad(&self, number: usize) -> u16 {
        u16::from_le_bytes(self.read(12 + 2 * number))
    }

    pub(crate) fn run_frame(&mut self, pads: [u16; 4], mouse: u8) {
        self.hidden_counter += 1;
        let outside = match self.game.flaw {
            None => 0,
            Some(Flaw::Forgetful | Flaw::Inexact) => self.hidden_counter,
            Some(Flaw::Random) => RandomState::new().hash_one(0),
            Some(Flaw::Clock) => SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs(),
        };
        let mut sum = mix(u64::from_le_bytes(self.read(4)), outside);
        sum = mix(sum, u32::from_le_bytes(self.settings).into());
        for (number, pad) in pads.into_iter().enumerate() {
            if self.game.has_battery && pad & !self.pad(number) & BUTTON_A != 0 {
                self.battery[number] = self.battery[number].wrapping_add(1);
            }
            sum = mix(sum, u64::from(pad) << 8 | u64::from(self.battery[number]));
            self.ram[12 + 2 * number..][..2].copy_from_slice(&pad.to_le_bytes());
        }
        let frames = self.frames().wrapping_add(1);
        self.ram[..4].copy_from_slice(&frames.to_le_bytes());
        self.ram[4..12].copy_from_slice(&sum.to_le_bytes());
        self.ram[20..24].copy_from_slice(&self.settings);
        self.ram[24] = mouse;
    }

    pub(crate) fn size(&self) -> (usize, usize) {
        let scale = if self.game.resizes { 1 + self.frames() as usize / 30 % 2 } else { 1 };
        (self.game.size.0 * scale, self.game.size.1 * scale)
    }

    /// The picture's bytes, and its pitch.
    pub(crate) fn draw(&self) -> (Vec<u8>, usize) {
        let red = match self.game.pixel_format {
            0 => 0x7C00_u16.to_ne_bytes().to_vec(),
            1 => 0xFF_0000_u32.to_ne_bytes().to_vec(),
            _ => 0xF800_u16.to_ne_bytes().to_vec(),
        };
        let (width, height) = self.size();
        let pitch = width * red.len() + ROW_PADDING;
        let mut bytes = Vec::with_capacity(pitch * height);
        for row in 0..height {
            bytes.resize(bytes.len() + pitch - ROW_PADDING, if self.pad(4 * row / height) == 0 { 0 } else { 0xFF });
            bytes.extend([0x55; ROW_PADDING]);
        }
        bytes[pitch * height - ROW_PADDING - red.len()..][..red.len()].copy_from_slice(&red);
        (bytes, pitch)
    }

    /// A frame of a square wave, as left and right in turn.
    pub(crate) fn sound(&self) -> Vec<i16> {
        let samples_after = |frames: u32| (f64::from(frames) * self.game.sample_rate / self.game.frame_rate) as u64;
        let samples = samples_after(self.frames().saturating_sub(1))..samples_after(self.frames());
        samples.flat_map(|sample| [if sample / 50 % 2 == 0 { 1 } else { -1 } * self.game.loudness; 2]).collect()
    }

    pub(crate) fn save(&self, state: &mut [u8]) -> bool {
        let Some(state) = state.get_mut(..self.game.state_len).filter(|state| !state.is_empty()) else { return false };
        let battery = if self.game.is_battery_in_state { &self.battery[..] } else { &[] };
        let used = [MAGIC, &self.ram[..], battery].concat();
        state.copy_from_slice(&self.filler);
        state[..used.len()].copy_from_slice(&used);
        true
    }

    /// Like many a real core's, it trusts the state's length. Where that is wrong, it ends the process.
    pub(crate) fn load(&mut self, state: &[u8]) -> bool {
        assert_eq!(state.len(), self.game.state_len, "the core was given a state of the wrong length");
        let Some(state) = state.strip_prefix(MAGIC) else { return false };
        self.ram.copy_from_slice(&state[..RAM_LEN]);
        if self.game.is_battery_in_state {
            self.battery.copy_from_slice(&state[RAM_LEN..][..BATTERY_LEN]);
        }
        if self.game.flaw == Some(Flaw::Forgetful) {
            self.hidden_counter = 0;
        }
        true
    }
}

fn mix(sum: u64, value: u64) -> u64 {
    (sum ^ value).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29).wrapping_add(1)
}
