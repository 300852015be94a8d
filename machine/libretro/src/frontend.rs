//! What one running copy of a core has been told by its frontend, and has told it.

use std::{collections::VecDeque, ffi::CString, path::PathBuf};

use contra_machine::{Buttons, Picture};
use contra_netplay::SEATS;
use libretro_rs::sys::*;

use crate::{
    declared::{ButtonLabel, Controller, CoreEvent, MemoryArea, Video},
    options::{OptionSource, Options},
};

const MAX_EVENTS: usize = 64;
/// Of a frame's sound. It is a second's at the highest rate.
const MAX_SAMPLES: usize = 2 * MAX_SAMPLE_RATE as usize;
const MAX_SAMPLE_RATE: f64 = 4_200_000.0;

/// libretro's number for each bit of [`Buttons`].
pub const JOYPAD_IDS: [u32; 14] = [
    RETRO_DEVICE_ID_JOYPAD_A,
    RETRO_DEVICE_ID_JOYPAD_B,
    RETRO_DEVICE_ID_JOYPAD_SELECT,
    RETRO_DEVICE_ID_JOYPAD_START,
    RETRO_DEVICE_ID_JOYPAD_UP,
    RETRO_DEVICE_ID_JOYPAD_DOWN,
    RETRO_DEVICE_ID_JOYPAD_LEFT,
    RETRO_DEVICE_ID_JOYPAD_RIGHT,
    RETRO_DEVICE_ID_JOYPAD_X,
    RETRO_DEVICE_ID_JOYPAD_Y,
    RETRO_DEVICE_ID_JOYPAD_L,
    RETRO_DEVICE_ID_JOYPAD_R,
    RETRO_DEVICE_ID_JOYPAD_L2,
    RETRO_DEVICE_ID_JOYPAD_R2,
];

/// Reads what a [`contra_netplay::Pad`] can't carry. Its arguments are those of libretro's `retro_input_state_t`.
pub type OtherInput = fn(port: u32, device: u32, index: u32, id: u32) -> i16;

/// What each pad holds on one frame.
pub(crate) type Pads = [Buttons; SEATS];

/// The frontend's folders that a core is told of.
#[derive(Clone, Debug, Default)]
pub struct Folders {
    /// It has the BIOS files.
    pub system: Option<PathBuf>,
    /// For saves that a core writes itself.
    pub save: Option<PathBuf>,
    /// For files that come with a core.
    pub assets: Option<PathBuf>,
}

/// What a core may use during one call into it.
#[derive(Default)]
pub(crate) struct Lent<'a> {
    pub(crate) options: Option<&'a mut dyn OptionSource>,
    pub(crate) pads: Pads,
    pub(crate) other_input: Option<OtherInput>,
    pub(crate) picture: Option<&'a mut Picture>,
    pub(crate) wants_sound: bool,
    /// The core may be told that it needn't make the outputs that are not wanted.
    pub(crate) may_skip_output: bool,
    /// The call is none that the player sees, so its messages, rumble and log are dropped.
    pub(crate) is_quiet: bool,
}

impl Lent<'_> {
    pub(crate) fn quiet() -> Self {
        Self { is_quiet: true, ..Self::default() }
    }

    pub(crate) fn read_input(&self, port: u32, device: u32, index: u32, id: u32) -> i16 {
        let other = |id| self.other_input.map_or(0, |read| read(port, device, index, id));
        // Most cores give each pad of a multitap a port. Some give them one port, and tell them apart by the index.
        let pad = self.pads.get(port.saturating_add(index) as usize);
        let Some(&held) = pad.filter(|_| device & RETRO_DEVICE_MASK == RETRO_DEVICE_JOYPAD) else { return other(id) };
        if id == RETRO_DEVICE_ID_JOYPAD_MASK {
            let clicks =
                [RETRO_DEVICE_ID_JOYPAD_L3, RETRO_DEVICE_ID_JOYPAD_R3].map(|id| u16::from(other(id) != 0) << id);
            let buttons = JOYPAD_IDS.iter().enumerate().map(|(bit, id)| (held >> bit & 1) << id);
            return buttons.chain(clicks).sum::<u16>() as i16;
        }
        JOYPAD_IDS.iter().position(|&known| known == id).map_or_else(|| other(id), |bit| (held >> bit & 1) as i16)
    }
}

#[derive(Default)]
pub(crate) struct Frontend {
    pub(crate) core_path: Option<CString>,
    pub(crate) system_folder: Option<CString>,
    pub(crate) save_folder: Option<CString>,
    pub(crate) assets_folder: Option<CString>,

    pub(crate) options: Options,
    pub(crate) controllers: Vec<Vec<Controller>>,
    pub(crate) button_labels: Vec<ButtonLabel>,
    /// Each area with the address of its memory, or 0.
    pub(crate) memory_map: Vec<(MemoryArea, usize)>,
    pub(crate) video: Video,
    pub(crate) sample_rate: f64,
    /// libretro's `RETRO_SERIALIZATION_QUIRK_*` bits.
    pub(crate) state_quirks: u64,
    /// The core is told that its states never leave this process.
    pub(crate) has_fast_states: bool,
    /// It has loaded a state since its last frame, without asking whether that is so.
    pub(crate) has_restarted_sound: bool,
    /// The same was true as its last frame began.
    pub(crate) samples_follow_restart: bool,
    pub(crate) frame_time: Option<retro_frame_time_callback>,
    /// The kind of hardware rendering that the core has asked for, and been refused.
    pub(crate) refused_rendering: Option<&'static str>,

    /// Of the last frame whose sound was wanted: left and right in turn, at `sample_rate`.
    pub(crate) samples: Vec<i16>,
    pub(crate) events: VecDeque<CoreEvent>,
    /// Its last message, or error in the log, which may say why a game didn't load.
    pub(crate) last_complaint: Option<String>,
}

impl Frontend {
    pub(crate) fn add_event(&mut self, event: CoreEvent) {
        let is_repeat = !matches!(event, CoreEvent::Rumble { .. }) && self.events.contains(&event);
        if !is_repeat && self.events.len() < MAX_EVENTS {
            self.events.push_back(event);
        }
    }

    pub(crate) fn add_samples(&mut self, samples: &[i16]) {
        if self.samples.len() + samples.len() <= MAX_SAMPLES {
            self.samples.extend_from_slice(samples);
        }
    }

    pub(crate) fn set_geometry(&mut self, geometry: &retro_game_geometry) {
        self.video.base_size = (geometry.base_width, geometry.base_height);
        self.video.aspect_ratio = geometry.aspect_ratio;
    }

    /// A core with no sound may give any rate.
    pub(crate) fn set_audio_and_video(&mut self, info: &retro_system_av_info) {
        let within = |rate: f64, least, most, usual| if (least..=most).contains(&rate) { rate } else { usual };
        self.set_geometry(&info.geometry);
        self.video.max_size = (info.geometry.max_width, info.geometry.max_height);
        self.video.frame_rate = within(info.timing.fps, 1.0, 1000.0, 60.0);
        self.sample_rate = within(info.timing.sample_rate, 1000.0, MAX_SAMPLE_RATE, contra_machine::SAMPLE_RATE);
    }
}
