//! The mock frontend's side of the C interface.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    ffi::{CStr, CString, c_char, c_uint, c_void},
};

use libretro_rs::sys::{self, *};

use super::microphone::{self, Device, Microphone};

const SET_VARIABLE: c_uint = 70;
const GET_THROTTLE_STATE: c_uint = 71 | RETRO_ENVIRONMENT_EXPERIMENTAL;
const GET_SAVESTATE_CONTEXT: c_uint = 72 | RETRO_ENVIRONMENT_EXPERIMENTAL;
const GET_MICROPHONE_INTERFACE: c_uint = 75 | RETRO_ENVIRONMENT_EXPERIMENTAL;
/// A NES pad's bits from the lowest, then the two turbo buttons, L, R, L2, R2, L3 and R3.
pub const BUTTONS: [c_uint; 16] = [8, 0, 2, 3, 4, 5, 6, 7, 9, 1, 10, 11, 12, 13, 14, 15];

/// What the core has been told, and what it has said.
#[derive(Default)]
pub struct Desk {
    pub folder: CString,
    pub core_path: CString,
    pub user_name: CString,
    pub options: BTreeMap<String, CString>,
    pub options_changed: bool,
    pub options_version: c_uint,
    pub declared: BTreeMap<String, Vec<String>>,
    pub defaults: BTreeMap<String, String>,
    pub state_context: i32,
    pub throttle_mode: c_uint,
    pub hides_output: bool,
    /// The picture is wanted, but not looked at, so that a benchmark times the core alone.
    pub drops_picture: bool,
    /// The core is not Contra's. Snes9x, for one, gives two pictures in a frame on which the resolution changes.
    pub allows_extra_pictures: bool,
    pub pixel_format: retro_pixel_format,
    pub refuses_16_bit_pixels: bool,
    pub pads: [u16; 4],
    /// By device and id, for the second port.
    pub pointer: BTreeMap<(c_uint, c_uint), i16>,
    /// It is in the first port instead.
    pub is_pointer_in_first_port: bool,
    pub keyboard: retro_keyboard_event_t,
    pub messages: Vec<String>,
    /// How many of those the frontend was asked to show.
    pub notifications: usize,
    pub log: Vec<String>,
    pub buttons: Vec<(c_uint, String)>,
    pub controllers: Vec<(c_uint, String)>,
    /// Each area's first address, and where it is.
    pub memory_map: Vec<(usize, *mut u8)>,
    /// How many bytes of it RetroArch's cheat search would look at.
    pub searchable_len: usize,
    /// A byte to write through it during the next input poll, and its address.
    pub write_in_poll: Option<(usize, u8)>,
    pub refuses_memory_map: bool,
    pub blocks_fast_forward: bool,
    pub announced_frame_rate: Option<f64>,
    pub picture: Vec<u32>,
    pub size: (usize, usize),
    pub pictures: u32,
    pub sound: Vec<i16>,
    pub microphone: Microphone,
}

impl Desk {
    pub(super) fn mapped(&self, address: usize) -> *mut u8 {
        let (start, memory) = self.memory_map.iter().rfind(|(start, _)| *start <= address).unwrap();
        memory.wrapping_add(address - start)
    }
}

thread_local! {
    /// Only the thread that calls the core has one, so a callback from any other thread is lost and noticed.
    pub(super) static DESK: RefCell<Desk> = RefCell::default();
}

/// # Safety
/// `text` is a C string.
unsafe fn string(text: *const c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// # Safety
/// `first` starts a list that ends with an item for which `is_end` holds.
unsafe fn list<'a, T: 'a>(first: *const T, is_end: impl Fn(&T) -> bool) -> impl Iterator<Item = &'a T> {
    // SAFETY: the caller's promise.
    (0..).map(move |index| unsafe { &*first.add(index) }).take_while(move |item| !is_end(item))
}

/// The core passes no variadic argument.
unsafe extern "C" fn log(_: retro_log_level, format: *const c_char) {
    // SAFETY: the format is a C string.
    DESK.with_borrow_mut(|desk| desk.log.push(unsafe { string(format) }));
}

pub(super) unsafe extern "C" fn environment(command: c_uint, data: *mut c_void) -> bool {
    // SAFETY: each command's data has the type that libretro gives for it.
    DESK.with_borrow_mut(|desk| unsafe {
        match command {
            RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY | RETRO_ENVIRONMENT_GET_SAVE_DIRECTORY => {
                *data.cast() = desk.folder.as_ptr()
            }
            RETRO_ENVIRONMENT_GET_LIBRETRO_PATH => *data.cast() = desk.core_path.as_ptr(),
            RETRO_ENVIRONMENT_GET_USERNAME => *data.cast() = desk.user_name.as_ptr(),
            RETRO_ENVIRONMENT_GET_LOG_INTERFACE => *data.cast() = log as *const (),
            RETRO_ENVIRONMENT_GET_CORE_OPTIONS_VERSION => *data.cast() = desk.options_version,
            RETRO_ENVIRONMENT_GET_VARIABLE_UPDATE => *data.cast() = std::mem::take(&mut desk.options_changed),
            RETRO_ENVIRONMENT_GET_AUDIO_VIDEO_ENABLE => *data.cast::<i32>() = if desk.hides_output { 0 } else { 3 },
            GET_SAVESTATE_CONTEXT => *data.cast() = desk.state_context,
            GET_MICROPHONE_INTERFACE if !matches!(desk.microphone.device, Device::Unsupported) => {
                *data.cast() = microphone::interface()
            }
            GET_THROTTLE_STATE => *data.cast() = desk.throttle_mode,
            RETRO_ENVIRONMENT_GET_VARIABLE => {
                let variable = &mut *data.cast::<retro_variable>();
                let Some(value) = desk.options.get(&string(variable.key)) else { return false };
                variable.value = value.as_ptr();
            }
            // A core asks with no variable whether the call is there.
            SET_VARIABLE if data.is_null() => {}
            SET_VARIABLE => {
                let variable = &*data.cast::<retro_variable>();
                desk.options.insert(string(variable.key), CStr::from_ptr(variable.value).into());
                desk.options_changed = true;
            }
            RETRO_ENVIRONMENT_SET_VARIABLES => {
                desk.declared.clear();
                for variable in list(data.cast::<retro_variable>(), |variable| variable.key.is_null()) {
                    let values =
                        string(variable.value).split_once("; ").unwrap().1.split('|').map(String::from).collect();
                    desk.declared.insert(string(variable.key), values);
                }
            }
            RETRO_ENVIRONMENT_SET_CORE_OPTIONS_V2 => {
                desk.declared.clear();
                for option in list((*data.cast::<retro_core_options_v2>()).definitions, |option| option.key.is_null()) {
                    let values =
                        list(option.values.as_ptr(), |value| value.value.is_null()).map(|value| string(value.value));
                    desk.declared.insert(string(option.key), values.collect());
                    desk.defaults.insert(string(option.key), string(option.default_value));
                }
            }
            RETRO_ENVIRONMENT_SET_INPUT_DESCRIPTORS => {
                let buttons = list(data.cast::<retro_input_descriptor>(), |button| button.description.is_null());
                desk.buttons = buttons.map(|button| (button.port, string(button.description))).collect();
            }
            RETRO_ENVIRONMENT_SET_CONTROLLER_INFO => {
                let second = &*data.cast::<retro_controller_info>().add(1);
                let types = (0..second.num_types as usize).map(|at| &*second.types.add(at));
                desk.controllers = types.map(|controller| (controller.id, string(controller.desc))).collect();
            }
            RETRO_ENVIRONMENT_SET_MEMORY_MAPS if !desk.refuses_memory_map => {
                let map = &*data.cast::<retro_memory_map>();
                let areas = std::slice::from_raw_parts(map.descriptors, map.num_descriptors as usize);
                desk.memory_map = areas.iter().map(|area| (area.start, area.ptr.cast())).collect();
                let searchable = areas.iter().filter(|area| area.flags & u64::from(RETRO_MEMDESC_SYSTEM_RAM) != 0);
                desk.searchable_len = searchable.map(|area| area.len).sum();
            }
            RETRO_ENVIRONMENT_SET_MESSAGE_EXT => {
                let message = &*data.cast::<retro_message_ext>();
                desk.notifications += usize::from(message.target != sys::retro_message_target_RETRO_MESSAGE_TARGET_LOG);
                desk.messages.push(string(message.msg));
            }
            RETRO_ENVIRONMENT_SET_SYSTEM_AV_INFO => {
                desk.announced_frame_rate = Some((*data.cast::<sys::retro_system_av_info>()).timing.fps)
            }
            RETRO_ENVIRONMENT_SET_FASTFORWARDING_OVERRIDE => {
                desk.blocks_fast_forward = (*data.cast::<retro_fastforwarding_override>()).inhibit_toggle;
            }
            RETRO_ENVIRONMENT_SET_KEYBOARD_CALLBACK => {
                desk.keyboard = (*data.cast::<retro_keyboard_callback>()).callback
            }
            RETRO_ENVIRONMENT_SET_PIXEL_FORMAT => {
                let format = *data.cast::<retro_pixel_format>();
                if desk.refuses_16_bit_pixels && format != retro_pixel_format_RETRO_PIXEL_FORMAT_XRGB8888 {
                    return false;
                }
                desk.pixel_format = format;
            }
            _ => return false,
        }
        true
    })
}

/// The low bits of each colour are zero.
fn widen(pixel: u16, green_bits: u32) -> u32 {
    let colour = |shift: u32, bits: u32| (u32::from(pixel) >> shift & ((1 << bits) - 1)) << (8 - bits);
    colour(5 + green_bits, 5) << 16 | colour(5, green_bits) << 8 | colour(0, 5)
}

pub(super) unsafe extern "C" fn video(pixels: *const c_void, width: c_uint, height: c_uint, pitch: usize) {
    DESK.with_borrow_mut(|desk| {
        desk.pictures += 1;
        if pixels.is_null() || desk.hides_output || desk.drops_picture {
            return;
        }
        desk.size = (width as usize, height as usize);
        desk.picture.clear();
        for row in 0..desk.size.1 {
            // SAFETY: each row has that many pixels, of the size that the core has declared.
            unsafe {
                let first = pixels.byte_add(row * pitch);
                if desk.pixel_format == retro_pixel_format_RETRO_PIXEL_FORMAT_XRGB8888 {
                    desk.picture.extend_from_slice(std::slice::from_raw_parts(first.cast(), desk.size.0));
                } else {
                    let green_bits =
                        if desk.pixel_format == retro_pixel_format_RETRO_PIXEL_FORMAT_RGB565 { 6 } else { 5 };
                    let row = std::slice::from_raw_parts(first.cast(), desk.size.0);
                    desk.picture.extend(row.iter().map(|&pixel| widen(pixel, green_bits)));
                }
            }
        }
    });
}

pub(super) unsafe extern "C" fn audio(samples: *const i16, pairs: usize) -> usize {
    // SAFETY: there are that many pairs.
    let stereo = unsafe { std::slice::from_raw_parts(samples, pairs * 2) };
    DESK.with_borrow_mut(|desk| desk.sound.extend(stereo.iter().step_by(2)));
    pairs
}

pub(super) extern "C" fn audio_sample(left: i16, _: i16) {
    DESK.with_borrow_mut(|desk| desk.sound.push(left));
}

pub(super) extern "C" fn poll() {
    DESK.with_borrow_mut(|desk| {
        if let Some((address, byte)) = desk.write_in_poll.take() {
            // SAFETY: the tests ask only for addresses inside an area.
            unsafe { *desk.mapped(address) = byte };
        }
    });
}

pub(super) extern "C" fn input(port: c_uint, device: c_uint, _: c_uint, id: c_uint) -> i16 {
    DESK.with_borrow(|desk| match (device, BUTTONS.iter().position(|&button| button == id)) {
        (RETRO_DEVICE_JOYPAD, Some(bit)) => desk.pads.get(port as usize).map_or(0, |pad| (pad >> bit & 1) as i16),
        _ => desk
            .pointer
            .get(&(device, id))
            .copied()
            .filter(|_| port == c_uint::from(!desk.is_pointer_in_first_port))
            .unwrap_or(0),
    })
}
