//! The frontend's calls, with types.

use std::{
    ffi::{CStr, CString, c_char, c_uint},
    fmt::Display,
    ops::Range,
    path::PathBuf,
    ptr,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use contra_machine::{Buttons, Picture};
use libretro_rs::sys;

// `sys` stops at call 69.
const SET_VARIABLE: c_uint = 70;
const GET_THROTTLE_STATE: c_uint = 71 | sys::RETRO_ENVIRONMENT_EXPERIMENTAL;
const GET_SAVESTATE_CONTEXT: c_uint = 72 | sys::RETRO_ENVIRONMENT_EXPERIMENTAL;
const GET_PLAYLIST_DIRECTORY: c_uint = 79;

/// libretro's ids of a pad's buttons, in the order of the bits of [`Buttons`].
pub const PAD_BUTTON_IDS: [u32; 16] = [
    sys::RETRO_DEVICE_ID_JOYPAD_A,
    sys::RETRO_DEVICE_ID_JOYPAD_B,
    sys::RETRO_DEVICE_ID_JOYPAD_SELECT,
    sys::RETRO_DEVICE_ID_JOYPAD_START,
    sys::RETRO_DEVICE_ID_JOYPAD_UP,
    sys::RETRO_DEVICE_ID_JOYPAD_DOWN,
    sys::RETRO_DEVICE_ID_JOYPAD_LEFT,
    sys::RETRO_DEVICE_ID_JOYPAD_RIGHT,
    sys::RETRO_DEVICE_ID_JOYPAD_X,
    sys::RETRO_DEVICE_ID_JOYPAD_Y,
    sys::RETRO_DEVICE_ID_JOYPAD_L,
    sys::RETRO_DEVICE_ID_JOYPAD_R,
    sys::RETRO_DEVICE_ID_JOYPAD_L2,
    sys::RETRO_DEVICE_ID_JOYPAD_R2,
    sys::RETRO_DEVICE_ID_JOYPAD_L3,
    sys::RETRO_DEVICE_ID_JOYPAD_R3,
];

/// The callbacks that the frontend has set. One that it hasn't does nothing.
#[derive(Clone, Copy, Default)]
pub struct Frontend {
    pub(crate) environment: sys::retro_environment_t,
    pub(crate) video: sys::retro_video_refresh_t,
    pub(crate) audio: sys::retro_audio_sample_batch_t,
    pub(crate) input_poll: sys::retro_input_poll_t,
    pub(crate) input_state: sys::retro_input_state_t,
}

/// The size and shape of the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geometry {
    /// The usual width and height in pixels.
    pub size: (usize, usize),
    /// No picture is wider or higher.
    pub max_size: (usize, usize),
    /// Its width over its height on screen.
    pub aspect: f32,
}

/// What `retro_get_system_av_info` reports.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    /// Of the picture.
    pub geometry: Geometry,
    /// Frames a second.
    pub frame_rate: f64,
    /// Pairs of samples a second.
    pub sample_rate: f64,
}

/// Why the frontend is saving or loading a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StateUse {
    /// For the player, or for rewind.
    Normal,
    RunAhead,
    /// Run-ahead in a second copy of the core.
    SecondInstance,
    /// The frontend's own netplay.
    Netplay,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Speed {
    Normal,
    FastForward,
    SlowMotion,
    Rewind,
}

impl Timing {
    pub(crate) fn to_sys(self) -> sys::retro_system_av_info {
        let Geometry { size: (width, height), max_size: (max_width, max_height), aspect } = self.geometry;
        sys::retro_system_av_info {
            geometry: sys::retro_game_geometry {
                base_width: width as c_uint,
                base_height: height as c_uint,
                max_width: max_width as c_uint,
                max_height: max_height as c_uint,
                aspect_ratio: aspect,
            },
            timing: sys::retro_system_timing { fps: self.frame_rate, sample_rate: self.sample_rate },
        }
    }
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

/// # Safety
/// `text` is null, or a C string that outlives `'a`.
pub(crate) unsafe fn c_str<'a>(text: *const c_char) -> Option<&'a CStr> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }).filter(|text| !text.is_empty())
}

/// A file's name need not be UTF-8.
pub(crate) fn path(text: &CStr) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(text.to_bytes()).into();
    #[cfg(not(unix))]
    return text.to_string_lossy().into_owned().into();
}

fn time_to_read(text: &str) -> Duration {
    Duration::from_millis(2000 + 50 * text.len() as u64)
}

impl Frontend {
    /// # Safety
    /// `data` is what libretro says that `command` takes, and every pointer in it lives as long as libretro asks.
    pub(crate) unsafe fn call<T: ?Sized>(&self, command: c_uint, data: &mut T) -> bool {
        // SAFETY: the caller's promise.
        self.environment.is_some_and(|environment| unsafe { environment(command, ptr::from_mut(data).cast()) })
    }

    /// # Safety
    /// `command` writes a pointer to a C string.
    pub(super) unsafe fn text(&self, command: c_uint) -> Option<CString> {
        let mut text = ptr::null();
        // SAFETY: the caller's promise; the text is copied at once.
        unsafe { self.call(command, &mut text).then(|| c_str(text))?.map(CStr::to_owned) }
    }

    /// Where BIOS files and the like are.
    pub fn system_folder(&self) -> Option<PathBuf> {
        // SAFETY: this call gives a string.
        unsafe { self.text(sys::RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY) }.as_deref().map(path)
    }

    /// Where the frontend keeps this game's save.
    pub fn save_folder(&self) -> Option<PathBuf> {
        // SAFETY: this call gives a string.
        unsafe { self.text(sys::RETRO_ENVIRONMENT_GET_SAVE_DIRECTORY) }.as_deref().map(path)
    }

    pub(crate) fn playlist_folder(&self) -> Option<PathBuf> {
        // SAFETY: this call gives a string.
        unsafe { self.text(GET_PLAYLIST_DIRECTORY) }.as_deref().map(path)
    }

    pub(crate) fn user_name(&self) -> String {
        // SAFETY: this call gives a string.
        unsafe { self.text(sys::RETRO_ENVIRONMENT_GET_USERNAME) }.unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The value of the option with that key.
    pub fn option(&self, key: &str) -> Option<String> {
        let key = c_string(key);
        let mut variable = sys::retro_variable { key: key.as_ptr(), value: ptr::null() };
        // SAFETY: this call takes a `retro_variable`, and sets its value to null or a string.
        let value =
            unsafe { self.call(sys::RETRO_ENVIRONMENT_GET_VARIABLE, &mut variable).then(|| c_str(variable.value)) };
        Some(value??.to_string_lossy().into_owned())
    }

    pub(crate) fn options_changed(&self) -> bool {
        let mut changed = false;
        // SAFETY: this call writes a `bool`.
        unsafe { self.call(sys::RETRO_ENVIRONMENT_GET_VARIABLE_UPDATE, &mut changed) && changed }
    }

    /// Returns whether the frontend can do that.
    pub(crate) fn set_option(&self, key: &str, value: &str) -> bool {
        let (key, value) = (c_string(key), c_string(value));
        // SAFETY: this call reads a `retro_variable`.
        unsafe { self.call(SET_VARIABLE, &mut sys::retro_variable { key: key.as_ptr(), value: value.as_ptr() }) }
    }

    /// Shows a message for long enough to read it, and logs it.
    pub fn say(&self, message: &impl Display) {
        let text = message.to_string();
        log::info!("{text}");
        if !self.send_message(&text, sys::retro_message_target_RETRO_MESSAGE_TARGET_OSD) {
            let (frames, text) = ((time_to_read(&text).as_secs_f32() * 60.0) as c_uint, c_string(&text));
            let mut message = sys::retro_message { msg: text.as_ptr(), frames };
            // SAFETY: this call reads a `retro_message`, and copies the text.
            unsafe { self.call(sys::RETRO_ENVIRONMENT_SET_MESSAGE, &mut message) };
        }
    }

    /// Passes on a message that the core has drawn itself, for the log and for any screen reader.
    pub(crate) fn log_message(&self, text: &str) {
        log::info!("{text}");
        self.send_message(text, sys::retro_message_target_RETRO_MESSAGE_TARGET_LOG);
    }

    /// Returns false if the frontend has only the older call for messages.
    fn send_message(&self, text: &str, target: sys::retro_message_target) -> bool {
        let (duration, text) = (time_to_read(text), c_string(text));
        let mut message = sys::retro_message_ext {
            msg: text.as_ptr(),
            duration: duration.as_millis() as c_uint,
            priority: 2,
            level: sys::retro_log_level_RETRO_LOG_INFO,
            target,
            type_: sys::retro_message_type_RETRO_MESSAGE_TYPE_NOTIFICATION,
            progress: -1,
        };
        // SAFETY: this call reads a `retro_message_ext`, and copies the text.
        unsafe { self.call(sys::RETRO_ENVIRONMENT_SET_MESSAGE_EXT, &mut message) }
    }

    pub(crate) fn state_use(&self) -> StateUse {
        let mut context = 0i32;
        // SAFETY: this call writes an `int`.
        match unsafe { self.call(GET_SAVESTATE_CONTEXT, &mut context) }.then_some(context) {
            Some(1) => StateUse::RunAhead,
            Some(2) => StateUse::SecondInstance,
            Some(3) => StateUse::Netplay,
            Some(_) => StateUse::Normal,
            // Older frontends only ask for "fast savestates".
            None if self.wanted_output() & 4 != 0 => StateUse::RunAhead,
            None => StateUse::Normal,
        }
    }

    pub(crate) fn wants_picture(&self) -> bool {
        self.wanted_output() & 1 != 0
    }

    pub(crate) fn wants_sound(&self) -> bool {
        self.wanted_output() & 2 != 0
    }

    fn wanted_output(&self) -> i32 {
        let mut wanted = 3i32;
        // SAFETY: this call writes an `int`.
        unsafe { self.call(sys::RETRO_ENVIRONMENT_GET_AUDIO_VIDEO_ENABLE, &mut wanted) };
        wanted
    }

    pub(crate) fn speed(&self) -> Speed {
        #[repr(C)]
        struct ThrottleState {
            mode: c_uint,
            rate: f32,
        }
        let mut state = ThrottleState { mode: 0, rate: 0.0 };
        // SAFETY: this call writes a `retro_throttle_state`.
        unsafe { self.call(GET_THROTTLE_STATE, &mut state) };
        match state.mode {
            2 => Speed::FastForward,
            3 => Speed::SlowMotion,
            4 => Speed::Rewind,
            _ => Speed::Normal,
        }
    }

    pub(crate) fn block_fast_forward(&self, blocked: bool) {
        let mut wish = sys::retro_fastforwarding_override {
            ratio: -1.0,
            fastforward: false,
            notification: true,
            inhibit_toggle: blocked,
        };
        // SAFETY: this call reads a `retro_fastforwarding_override`.
        unsafe { self.call(sys::RETRO_ENVIRONMENT_SET_FASTFORWARDING_OVERRIDE, &mut wish) };
    }

    /// A new rate or a larger picture makes the frontend restart its drivers, so that is asked for only when it has to be.
    pub(crate) fn change_timing(&self, from: Timing, to: Timing) {
        remember_timing(Some(to));
        let mut info = to.to_sys();
        let fixed = |timing: Timing| (timing.frame_rate, timing.sample_rate, timing.geometry.max_size);
        // SAFETY: each call reads its own struct.
        unsafe {
            if fixed(from) == fixed(to) {
                self.call(sys::RETRO_ENVIRONMENT_SET_GEOMETRY, &mut info.geometry);
            } else {
                self.call(sys::RETRO_ENVIRONMENT_SET_SYSTEM_AV_INFO, &mut info);
            }
        }
    }

    pub(crate) fn poll_input(&self) {
        if let Some(poll) = self.input_poll {
            // SAFETY: it takes no argument.
            unsafe { poll() };
        }
    }

    /// The state of one button or axis of a device.
    pub fn input(&self, port: usize, device: c_uint, id: c_uint) -> i16 {
        self.indexed_input(port as c_uint, device, 0, id)
    }

    /// The same for a device with several parts, such as two sticks.
    pub fn indexed_input(&self, port: c_uint, device: c_uint, index: c_uint, id: c_uint) -> i16 {
        // SAFETY: it takes only numbers.
        self.input_state.map_or(0, |state| unsafe { state(port, device, index, id) })
    }

    /// Which of a pad's first `count` buttons are held, in the order of [`PAD_BUTTON_IDS`].
    pub fn held(&self, port: usize, count: usize) -> Buttons {
        let is_held = |id| self.input(port, sys::RETRO_DEVICE_JOYPAD, id) != 0;
        PAD_BUTTON_IDS.iter().take(count).enumerate().map(|(bit, &id)| Buttons::from(is_held(id)) << bit).sum()
    }

    /// The picture must be in the format that the frontend has been told of.
    pub fn show(&self, picture: &Picture) {
        self.show_rows(picture, 0..picture.height());
    }

    /// The same for some of its rows.
    pub fn show_rows(&self, picture: &Picture, rows: Range<usize>) {
        let pitch = picture.width() * picture.format().bytes_a_pixel();
        if let Some((video, bytes)) = self.video.zip(picture.bytes().get(rows.start * pitch..rows.end * pitch)) {
            // SAFETY: `bytes` has that many rows.
            unsafe { video(bytes.as_ptr().cast(), picture.width() as c_uint, rows.len() as c_uint, pitch) };
        }
    }

    /// `stereo` is left and right in turn.
    pub(crate) fn play(&self, mut stereo: &[i16]) {
        while let Some(audio) = self.audio.filter(|_| stereo.len() >= 2) {
            // SAFETY: there are that many pairs.
            let taken = unsafe { audio(stereo.as_ptr(), stereo.len() / 2) };
            stereo = stereo.get(taken.saturating_mul(2)..).filter(|_| taken > 0).unwrap_or_default();
        }
    }
}

/// A frontend may ask for it from inside one of its own callbacks, while the player is busy.
static TIMING: Mutex<Option<Timing>> = Mutex::new(None);

pub(crate) fn remember_timing(timing: Option<Timing>) {
    *TIMING.lock().unwrap_or_else(PoisonError::into_inner) = timing;
}

pub(crate) fn declared_timing() -> Option<Timing> {
    *TIMING.lock().unwrap_or_else(PoisonError::into_inner)
}
