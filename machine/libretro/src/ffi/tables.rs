//! Copies the tables that a core declares. Nothing that a core points to is kept, but for its mapped memory.
//!
//! Each function needs its pointers to be null, or to lead to what libretro says that they do.

use std::{
    ffi::{CStr, c_char},
    slice,
};

use libretro_rs::sys::*;

use crate::{
    declared::{ButtonLabel, Controller, MemoryArea},
    options::{CoreOption, OptionCategory},
};

pub(super) unsafe fn text(pointer: *const c_char) -> Option<String> {
    // SAFETY: the caller gives a string.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned())
}

/// Reads entries up to the first for which `read` gives nothing, which marks the table's end.
unsafe fn until_end<Entry, T>(first: *const Entry, mut read: impl FnMut(&Entry) -> Option<T>) -> Vec<T> {
    // SAFETY: the caller gives a table with such an entry, and none after it is touched.
    (0..).map_while(|index| read(unsafe { first.wrapping_add(index).as_ref() }?)).collect()
}

unsafe fn counted<'a, Entry>(first: *const Entry, count: u32) -> &'a [Entry] {
    // SAFETY: the caller gives that many entries.
    if first.is_null() { &[] } else { unsafe { slice::from_raw_parts(first, count as usize) } }
}

pub(super) unsafe fn variables(first: *const retro_variable) -> Vec<CoreOption> {
    // SAFETY: as the module says.
    let variables = unsafe { until_end(first, |variable| Some((text(variable.key)?, text(variable.value)?))) };
    variables.into_iter().filter_map(|(key, definition)| CoreOption::from_variable(key, &definition)).collect()
}

unsafe fn option(
    [key, name, description, category, default]: [*const c_char; 5],
    values: &[retro_core_option_value],
) -> Option<CoreOption> {
    // SAFETY: as the module says.
    let text = |pointer| unsafe { text(pointer) };
    let key = text(key)?;
    let values = Vec::from_iter(values.iter().map_while(|value| Some((text(value.value)?, text(value.label)))));
    let default = text(default).filter(|default| values.iter().any(|(value, _)| value == default));
    Some(CoreOption {
        key,
        name: text(name).unwrap_or_default(),
        description: text(description).unwrap_or_default(),
        category: text(category),
        default: default.or_else(|| Some(values.first()?.0.clone())).unwrap_or_default(),
        values,
        is_visible: true,
    })
}

pub(super) unsafe fn options_v1(first: *const retro_core_option_definition) -> Vec<CoreOption> {
    // SAFETY: as the module says.
    unsafe {
        until_end(first, |entry| {
            option([entry.key, entry.desc, entry.info, std::ptr::null(), entry.default_value], &entry.values)
        })
    }
}

pub(super) unsafe fn options_v2(table: *const retro_core_options_v2) -> (Vec<CoreOption>, Vec<OptionCategory>) {
    // SAFETY: as the module says.
    unsafe {
        let Some(table) = table.as_ref() else { return Default::default() };
        let options = until_end(table.definitions, |entry| {
            option([entry.key, entry.desc, entry.info, entry.category_key, entry.default_value], &entry.values)
        });
        let categories = until_end(table.categories, |entry| {
            let (key, name) = (text(entry.key)?, text(entry.desc)?);
            Some(OptionCategory { key, name, description: text(entry.info).unwrap_or_default() })
        });
        (options, categories)
    }
}

pub(super) unsafe fn controllers(first: *const retro_controller_info) -> Vec<Vec<Controller>> {
    // SAFETY: as the module says.
    unsafe {
        until_end(first, |port| {
            let kinds = counted(port.types, port.num_types).iter();
            let kinds = kinds.filter_map(|kind| Some(Controller { device: kind.id, name: text(kind.desc)? }));
            (!port.types.is_null()).then(|| kinds.collect())
        })
    }
}

pub(super) unsafe fn button_labels(first: *const retro_input_descriptor) -> Vec<ButtonLabel> {
    // SAFETY: as the module says.
    unsafe {
        until_end(first, |&retro_input_descriptor { port, device, index, id, description }| {
            Some(ButtonLabel { port, device, index, id, label: text(description)? })
        })
    }
}

/// Each area comes with the address of its memory, or 0.
pub(super) unsafe fn memory_map(map: &retro_memory_map) -> Vec<(MemoryArea, usize)> {
    let area = |&retro_memory_descriptor { flags, ptr, offset, start, select, disconnect, len, addrspace }| {
        // SAFETY: as the module says.
        let address_space = unsafe { text(addrspace) };
        // For its chips' registers, bsnes-mercury declares 16 MB of ROM behind a pointer that it has never set.
        let has_memory = !ptr.is_null() && flags & u64::from(RETRO_MEMDESC_CONST) == 0;
        let address = if has_memory { ptr.wrapping_byte_add(offset).expose_provenance() } else { 0 };
        (MemoryArea { flags, start, select, disconnect, len, address_space, has_memory }, address)
    };
    // SAFETY: as the module says.
    unsafe { counted(map.descriptors, map.num_descriptors) }.iter().map(area).collect()
}
