//! What the core declares to the frontend: options, controllers, buttons and memory.

use std::{
    cell::Cell,
    ffi::{CStr, CString, c_char, c_uint},
    ptr,
};

use contra_info::{Category, OPTIONS};
use libretro_rs::sys;
use once_cell::sync::Lazy;

use super::{
    controllers,
    frontend::{Frontend, c_string},
};

const NO_VALUE: sys::retro_core_option_value = sys::retro_core_option_value { value: ptr::null(), label: ptr::null() };

/// Tables of pointers to strings. Some frontends keep the pointers instead of copying, so they last for ever.
struct Tables {
    categories: Vec<sys::retro_core_option_v2_category>,
    definitions: Vec<sys::retro_core_option_v2_definition>,
    variables: Vec<sys::retro_variable>,
    /// With a pad in the second port, and with a mat.
    buttons: [Vec<sys::retro_input_descriptor>; 2],
    controllers: Vec<sys::retro_controller_description>,
    _strings: Vec<CString>,
}

// SAFETY: nothing that the pointers lead to is ever changed or freed.
unsafe impl Send for Tables {}
// SAFETY: as above.
unsafe impl Sync for Tables {}

static TABLES: Lazy<Tables> = Lazy::new(|| {
    let mut strings = Vec::new();
    let mut keep = |text: &str| -> *const c_char {
        strings.push(c_string(text));
        strings[strings.len() - 1].as_ptr()
    };
    let category_key = |category| format!("{category:?}").to_lowercase();
    let (mut categories, mut definitions, mut variables) = (Vec::new(), Vec::new(), Vec::new());
    for category in Category::ALL {
        let (key, desc) = (keep(&category_key(category)), keep(category.label()));
        categories.push(sys::retro_core_option_v2_category { key, desc, info: keep("") });
    }
    for option in OPTIONS {
        let mut values = [NO_VALUE; sys::RETRO_NUM_CORE_OPTION_VALUES_MAX as usize];
        for (entry, (value, label)) in values.iter_mut().zip(option.values) {
            *entry = sys::retro_core_option_value { value: keep(value), label: keep(label) };
        }
        let key = keep(option.key);
        definitions.push(sys::retro_core_option_v2_definition {
            key,
            desc: keep(option.label),
            desc_categorized: ptr::null(),
            info: keep(option.help),
            info_categorized: ptr::null(),
            category_key: keep(&category_key(option.category)),
            values,
            default_value: values[0].value,
        });
        let choices: Vec<_> = option.values.iter().map(|&(value, _)| value).collect();
        variables.push(sys::retro_variable { key, value: keep(&format!("{}; {}", option.label, choices.join("|"))) });
    }
    let mut buttons = [false, true].map(|has_mat| {
        let mut descriptors = Vec::new();
        for port in 0..controllers::PORTS {
            for (id, label) in controllers::labels_of(port, has_mat) {
                let (port, device, description) = (port as c_uint, sys::RETRO_DEVICE_JOYPAD, keep(&label));
                descriptors.push(sys::retro_input_descriptor { port, device, index: 0, id, description });
            }
        }
        descriptors
    });
    let devices = controllers::DEVICES.into_iter().chain(controllers::MATS.map(|(id, label, _)| (id, label)));
    let controllers = devices.map(|(id, label)| sys::retro_controller_description { desc: keep(label), id }).collect();
    // SAFETY: these are plain numbers and pointers, and a zeroed one ends each list.
    unsafe {
        categories.push(std::mem::zeroed());
        definitions.push(std::mem::zeroed());
        variables.push(std::mem::zeroed());
        for descriptors in &mut buttons {
            descriptors.push(std::mem::zeroed());
        }
    }
    Tables { categories, definitions, variables, buttons, controllers, _strings: strings }
});

impl Frontend {
    /// # Safety
    /// `command` only reads a list of `T`.
    unsafe fn declare<T>(&self, command: c_uint, list: &'static [T]) {
        if let Some(environment) = self.environment {
            // SAFETY: the caller's promise.
            unsafe { environment(command, list.as_ptr().cast_mut().cast()) };
        }
    }

    /// What has to be known before a game is loaded.
    pub(crate) fn declare_core(&self) {
        let tables = &*TABLES;
        let mut options = sys::retro_core_options_v2 {
            categories: tables.categories.as_ptr().cast_mut(),
            definitions: tables.definitions.as_ptr().cast_mut(),
        };
        let mut version: c_uint = 0;
        // SAFETY: each call gets the type that it asks for, and writes to no table.
        unsafe {
            self.call(sys::RETRO_ENVIRONMENT_SET_SUPPORT_NO_GAME, &mut true);
            if self.call(sys::RETRO_ENVIRONMENT_GET_CORE_OPTIONS_VERSION, &mut version) && version >= 2 {
                self.call(sys::RETRO_ENVIRONMENT_SET_CORE_OPTIONS_V2, &mut options);
            } else {
                self.declare(sys::RETRO_ENVIRONMENT_SET_VARIABLES, &tables.variables);
            }
        }
        let port = |types: usize| sys::retro_controller_info {
            types: tables.controllers.as_ptr(),
            num_types: types as c_uint,
        };
        let end = sys::retro_controller_info { types: ptr::null(), num_types: 0 };
        // The Zapper and the mats go in the second port.
        let mut ports = [port(1), port(tables.controllers.len()), port(1), port(1), end];
        // SAFETY: this call copies a list that ends with a null.
        unsafe { self.call(sys::RETRO_ENVIRONMENT_SET_CONTROLLER_INFO, &mut ports) };
    }

    /// Returns whether the frontend can show the core's pixels.
    pub(crate) fn declare_pixels(&self) -> bool {
        let mut format = sys::retro_pixel_format_RETRO_PIXEL_FORMAT_XRGB8888;
        // SAFETY: this call reads a pixel format.
        unsafe { self.call(sys::RETRO_ENVIRONMENT_SET_PIXEL_FORMAT, &mut format) }
    }

    /// Names the buttons for the frontend's menus.
    pub(crate) fn declare_buttons(&self, has_mat: bool) {
        // SAFETY: this call reads a list of that type.
        unsafe { self.declare(sys::RETRO_ENVIRONMENT_SET_INPUT_DESCRIPTORS, &TABLES.buttons[usize::from(has_mat)]) };
    }

    /// The memory must live until the game is unloaded. Returns whether the frontend has taken the map of it.
    pub(crate) fn declare_game(&self, ram: &[Cell<u8>], work_ram: &[Cell<u8>]) -> bool {
        let area = |memory: &[Cell<u8>], start: u16| sys::retro_memory_descriptor {
            // RetroArch's cheat search looks only in areas with this flag.
            flags: sys::RETRO_MEMDESC_SYSTEM_RAM.into(),
            ptr: memory.as_ptr().cast_mut().cast(),
            offset: 0,
            start: start.into(),
            select: 0xE000,
            // RAM repeats through its 8 KiB of addresses.
            disconnect: (0x2000 - memory.len()) as _,
            len: memory.len() as _,
            addrspace: ptr::null(),
        };
        let areas = [area(ram, 0), area(work_ram, 0x6000)];
        let mut map = sys::retro_memory_map { descriptors: areas.as_ptr(), num_descriptors: areas.len() as c_uint };
        // SAFETY: each call gets the type that it asks for. The frontend copies the map, and may write to cells.
        unsafe {
            let is_mapped = self.call(sys::RETRO_ENVIRONMENT_SET_MEMORY_MAPS, &mut map);
            self.call(sys::RETRO_ENVIRONMENT_SET_SUPPORT_ACHIEVEMENTS, &mut true);
            is_mapped
        }
    }
}

pub(crate) fn system_info() -> sys::retro_system_info {
    static TEXTS: Lazy<[CString; 3]> =
        Lazy::new(|| [contra_info::NAME, contra_info::VERSION, contra_info::EXTENSIONS].map(c_string));
    let [library_name, library_version, valid_extensions] = TEXTS.each_ref().map(|text| CStr::as_ptr(text));
    sys::retro_system_info {
        library_name,
        library_version,
        valid_extensions,
        need_fullpath: false,
        block_extract: false,
    }
}
