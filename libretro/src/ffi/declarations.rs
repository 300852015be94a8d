//! What a core declares to the frontend: options, controllers, buttons and memory.

use std::{
    cell::Cell,
    collections::BTreeMap,
    ffi::{CString, c_char, c_uint},
    hash::{DefaultHasher, Hash, Hasher},
    ptr,
    sync::{Mutex, PoisonError},
};

use contra_info::CoreNames;
use contra_machine::PixelFormat;
use libretro_rs::sys;

use super::frontend::{Frontend, c_string};
use crate::menus::{ButtonLabel, MenuCategory, MenuOption, OptionMenu};

const NO_VALUE: sys::retro_core_option_value = sys::retro_core_option_value { value: ptr::null(), label: ptr::null() };

/// A part of the memory map. The numbers are as in `retro_memory_descriptor`.
#[allow(missing_docs, reason = "they are named as there")]
pub struct MemoryArea<'a> {
    /// It must live until the game is unloaded. It has `len` bytes, or none if nothing is at those addresses.
    pub memory: &'a [Cell<u8>],
    pub flags: u64,
    pub start: usize,
    pub select: usize,
    pub disconnect: usize,
    pub len: usize,
    pub address_space: Option<&'a str>,
}

/// The list that `build` makes of `source`. Some frontends keep a pointer instead of copying, so the list lasts for ever,
/// and is made only once for equal sources.
fn lasting<T>(source: impl Hash, build: impl FnOnce() -> Vec<T>) -> *mut T {
    static ADDRESSES: Mutex<BTreeMap<u64, usize>> = Mutex::new(BTreeMap::new());
    let addresses = || ADDRESSES.lock().unwrap_or_else(PoisonError::into_inner);
    let mut hasher = DefaultHasher::new();
    (std::any::type_name::<T>(), source).hash(&mut hasher);
    let known = addresses().get(&hasher.finish()).copied();
    let address = known.unwrap_or_else(|| build().leak().as_mut_ptr().expose_provenance());
    addresses().insert(hasher.finish(), address);
    ptr::with_exposed_provenance_mut(address)
}

pub(super) fn lasting_text(text: &str) -> *const c_char {
    lasting(text, || CString::into_bytes_with_nul(c_string(text))).cast()
}

/// The same for one of libretro's lists that end with an entry of zeros.
///
/// # Safety
/// `T` has only numbers and pointers.
unsafe fn lasting_list<S: Hash, T>(source: &[S], entry: impl Fn(&S) -> T) -> *mut T {
    // SAFETY: the caller's promise.
    lasting(source, || source.iter().map(entry).chain([unsafe { std::mem::zeroed() }]).collect())
}

fn category(category: &MenuCategory) -> sys::retro_core_option_v2_category {
    let [key, desc, info] = [&category.key, &category.label, &category.help].map(|text| lasting_text(text));
    sys::retro_core_option_v2_category { key, desc, info }
}

fn definition(option: &MenuOption) -> sys::retro_core_option_v2_definition {
    let mut values = [NO_VALUE; sys::RETRO_NUM_CORE_OPTION_VALUES_MAX as usize];
    // The last entry has to stay empty.
    let [entries @ .., _] = &mut values;
    for (entry, (value, label)) in entries.iter_mut().zip(&option.values) {
        *entry = sys::retro_core_option_value { value: lasting_text(value), label: lasting_text(label) };
    }
    sys::retro_core_option_v2_definition {
        key: lasting_text(&option.key),
        desc: lasting_text(&option.label),
        desc_categorized: ptr::null(),
        info: lasting_text(&option.help),
        info_categorized: ptr::null(),
        category_key: if option.category.is_empty() { ptr::null() } else { lasting_text(&option.category) },
        values,
        default_value: lasting_text(&option.default),
    }
}

/// For a frontend that knows only the first form of options, in which the default comes first.
fn variable(option: &MenuOption) -> sys::retro_variable {
    let others = option.values.iter().map(|(value, _)| value.as_str()).filter(|value| *value != option.default);
    let choices = Vec::from_iter([option.default.as_str()].into_iter().chain(others)).join("|");
    sys::retro_variable { key: lasting_text(&option.key), value: lasting_text(&format!("{}; {choices}", option.label)) }
}

impl Frontend {
    /// Says whether the core can be started with no game.
    pub fn declare_start_without_game(&self, mut is_supported: bool) {
        // SAFETY: this call reads a `bool`.
        unsafe { self.call(sys::RETRO_ENVIRONMENT_SET_SUPPORT_NO_GAME, &mut is_supported) };
    }

    /// Replaces all the options that were declared before.
    pub fn declare_options(&self, menu: &OptionMenu) {
        let mut version: c_uint = 0;
        // SAFETY: each call gets the type that it asks for, and writes to no list.
        unsafe {
            if self.call(sys::RETRO_ENVIRONMENT_GET_CORE_OPTIONS_VERSION, &mut version) && version >= 2 {
                let mut options = sys::retro_core_options_v2 {
                    categories: lasting_list(&menu.categories, category),
                    definitions: lasting_list(&menu.options, definition),
                };
                self.call(sys::RETRO_ENVIRONMENT_SET_CORE_OPTIONS_V2, &mut options);
            } else {
                self.call_with_list(sys::RETRO_ENVIRONMENT_SET_VARIABLES, lasting_list(&menu.options, variable));
            }
        }
    }

    /// For each port, the devices that can be plugged into it, and their names.
    pub fn declare_controllers(&self, ports: &[Vec<(u32, String)>]) {
        let device =
            |(id, label): &(u32, String)| sys::retro_controller_description { desc: lasting_text(label), id: *id };
        let port = |devices: &Vec<(u32, String)>| sys::retro_controller_info {
            types: lasting(devices, || devices.iter().map(device).collect()),
            num_types: devices.len() as c_uint,
        };
        // SAFETY: this call reads a list of that type.
        unsafe { self.call_with_list(sys::RETRO_ENVIRONMENT_SET_CONTROLLER_INFO, lasting_list(ports, port)) };
    }

    /// Returns whether the frontend can show such pixels.
    pub(crate) fn declare_pixels(&self, format: PixelFormat) -> bool {
        let mut format = match format {
            PixelFormat::Xrgb1555 => sys::retro_pixel_format_RETRO_PIXEL_FORMAT_0RGB1555,
            PixelFormat::Xrgb8888 => sys::retro_pixel_format_RETRO_PIXEL_FORMAT_XRGB8888,
            PixelFormat::Rgb565 => sys::retro_pixel_format_RETRO_PIXEL_FORMAT_RGB565,
        };
        // SAFETY: this call reads a pixel format.
        unsafe { self.call(sys::RETRO_ENVIRONMENT_SET_PIXEL_FORMAT, &mut format) }
    }

    /// Names the buttons for the frontend's menus.
    pub fn declare_buttons(&self, buttons: &[ButtonLabel]) {
        let descriptor = |&ButtonLabel { port, device, index, id, ref label }: &ButtonLabel| {
            sys::retro_input_descriptor { port, device, index, id, description: lasting_text(label) }
        };
        // SAFETY: this call reads a list of that type.
        unsafe { self.call_with_list(sys::RETRO_ENVIRONMENT_SET_INPUT_DESCRIPTORS, lasting_list(buttons, descriptor)) };
    }

    /// Returns whether the frontend has taken the map. It gets none if there are no areas.
    pub fn declare_memory(&self, areas: &[MemoryArea<'_>]) -> bool {
        let descriptor = |area: &MemoryArea<'_>| sys::retro_memory_descriptor {
            flags: area.flags,
            ptr: if area.memory.is_empty() { ptr::null_mut() } else { area.memory.as_ptr().cast_mut().cast() },
            offset: 0,
            start: area.start as _,
            select: area.select as _,
            disconnect: area.disconnect as _,
            len: area.len as _,
            addrspace: area.address_space.map_or(ptr::null(), lasting_text),
        };
        let areas = Vec::from_iter(areas.iter().map(descriptor));
        let mut map = sys::retro_memory_map { descriptors: areas.as_ptr(), num_descriptors: areas.len() as c_uint };
        // SAFETY: each call gets the type that it asks for. The frontend copies the map, and may write to cells.
        unsafe {
            let is_mapped = !areas.is_empty() && self.call(sys::RETRO_ENVIRONMENT_SET_MEMORY_MAPS, &mut map);
            self.call(sys::RETRO_ENVIRONMENT_SET_SUPPORT_ACHIEVEMENTS, &mut true);
            is_mapped
        }
    }

    /// # Safety
    /// `command` only reads a list of `T`.
    unsafe fn call_with_list<T>(&self, command: c_uint, list: *mut T) {
        if let Some(environment) = self.environment {
            // SAFETY: the caller's promise.
            unsafe { environment(command, list.cast()) };
        }
    }
}

pub(crate) fn system_info(names: &CoreNames) -> sys::retro_system_info {
    sys::retro_system_info {
        library_name: lasting_text(names.name),
        library_version: lasting_text(contra_info::VERSION),
        valid_extensions: lasting_text(names.extensions),
        need_fullpath: names.needs_path,
        block_extract: false,
    }
}
