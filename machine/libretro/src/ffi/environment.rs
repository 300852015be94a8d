//! The environment calls that a core may make. Any other is refused, and none is passed on to the real frontend.
//!
//! So a core gets no network packets, microphone, camera, location, MIDI, sensors, user name or file access from Contra,
//! nor anything that libretro adds later.

use std::{
    ffi::{CString, c_char, c_int, c_uint, c_void},
    ptr,
};

use contra_machine::PixelFormat;
use contra_netplay::SEATS;
use libretro_rs::sys::*;

use super::{
    callbacks,
    current_call::{Call, answer},
    tables::{self, text},
};
use crate::{
    declared::CoreEvent,
    options::{CoreOption, OptionCategory},
};

pub(super) unsafe extern "C" fn environment(command: c_uint, data: *mut c_void) -> bool {
    // SAFETY: libretro says what `data` points to for each command.
    answer(|call| unsafe { answer_question(call, command, data).or_else(|| take_declaration(call, command, data)) })
        .is_some()
}

/// `data` must be null, or point to a `T`.
unsafe fn put<T>(data: *mut c_void, value: T) -> Option<()> {
    // SAFETY: the caller says so.
    (!data.is_null()).then(|| unsafe { data.cast::<T>().write(value) })
}

/// `data` must be null, or point to a `T`.
unsafe fn get<'a, T>(data: *mut c_void) -> Option<&'a T> {
    // SAFETY: the caller says so.
    unsafe { data.cast::<T>().as_ref() }
}

unsafe fn answer_question(call: &mut Call<'_, '_>, command: c_uint, data: *mut c_void) -> Option<()> {
    let Call { frontend, lent } = call;
    let pointer_to = |path: &Option<CString>| path.as_ref().map(|path| path.as_ptr());
    // SAFETY: each arm writes the type that libretro names for its command. The strings last as long as the core does.
    unsafe {
        match command {
            RETRO_ENVIRONMENT_GET_LIBRETRO_PATH => put(data, pointer_to(&frontend.core_path)?),
            RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY => put(data, pointer_to(&frontend.system_folder)?),
            RETRO_ENVIRONMENT_GET_SAVE_DIRECTORY => put(data, pointer_to(&frontend.save_folder)?),
            RETRO_ENVIRONMENT_GET_CORE_ASSETS_DIRECTORY => put(data, pointer_to(&frontend.assets_folder)?),
            RETRO_ENVIRONMENT_GET_VARIABLE => {
                let variable = data.cast::<retro_variable>().as_mut()?;
                variable.value = ptr::null();
                variable.value = frontend.options.give(&text(variable.key)?)?.as_ptr();
                Some(())
            }
            RETRO_ENVIRONMENT_GET_VARIABLE_UPDATE => put(data, frontend.options.take_change()),
            RETRO_ENVIRONMENT_GET_AUDIO_VIDEO_ENABLE => {
                let wanted = c_int::from(lent.picture.is_some()) | c_int::from(lent.wants_sound) << 1;
                frontend.has_restarted_sound = false;
                let outputs = if lent.may_skip_output { wanted } else { 0b11 };
                put::<c_int>(data, outputs | c_int::from(frontend.has_fast_states) << 2)
            }
            RETRO_ENVIRONMENT_GET_LOG_INTERFACE => put(data, callbacks::log_interface()),
            RETRO_ENVIRONMENT_GET_RUMBLE_INTERFACE => {
                put(data, retro_rumble_interface { set_rumble_state: Some(callbacks::rumble) })
            }
            // These are the same on every computer, since a core may emulate differently for another answer.
            RETRO_ENVIRONMENT_GET_CAN_DUPE => put(data, true),
            RETRO_ENVIRONMENT_GET_OVERSCAN | RETRO_ENVIRONMENT_GET_FASTFORWARDING => put(data, false),
            RETRO_ENVIRONMENT_GET_LANGUAGE => put::<c_uint>(data, retro_language_RETRO_LANGUAGE_ENGLISH),
            RETRO_ENVIRONMENT_GET_CORE_OPTIONS_VERSION => put::<c_uint>(data, 2),
            RETRO_ENVIRONMENT_GET_MESSAGE_INTERFACE_VERSION => put::<c_uint>(data, 1),
            RETRO_ENVIRONMENT_GET_INPUT_MAX_USERS => put(data, 2 * SEATS as c_uint),
            RETRO_ENVIRONMENT_GET_INPUT_BITMASKS => Some(()),
            _ => None,
        }
    }
}

unsafe fn take_declaration(call: &mut Call<'_, '_>, command: c_uint, data: *mut c_void) -> Option<()> {
    let frontend = &mut *call.frontend;
    // SAFETY: each arm reads the type that libretro names for its command.
    unsafe {
        match command {
            RETRO_ENVIRONMENT_SET_PIXEL_FORMAT => {
                let formats = [PixelFormat::Xrgb1555, PixelFormat::Xrgb8888, PixelFormat::Rgb565];
                frontend.video.pixel_format = *formats.get(*get::<c_uint>(data)? as usize)?;
            }
            RETRO_ENVIRONMENT_SET_GEOMETRY => frontend.set_geometry(get(data)?),
            RETRO_ENVIRONMENT_SET_SYSTEM_AV_INFO => frontend.set_audio_and_video(get(data)?),
            RETRO_ENVIRONMENT_SET_ROTATION => frontend.video.rotation = get::<c_uint>(data)? % 4,
            RETRO_ENVIRONMENT_SET_FRAME_TIME_CALLBACK => frontend.frame_time = Some(*get(data)?),
            RETRO_ENVIRONMENT_SET_HW_RENDER => {
                frontend.refused_rendering = Some(name_of_rendering(*get(data)?));
                return None;
            }

            RETRO_ENVIRONMENT_SET_VARIABLES => declare_options(call, (tables::variables(data.cast()), Vec::new())),
            RETRO_ENVIRONMENT_SET_CORE_OPTIONS => declare_options(call, (tables::options_v1(data.cast()), Vec::new())),
            RETRO_ENVIRONMENT_SET_CORE_OPTIONS_INTL => {
                declare_options(call, (tables::options_v1(get::<retro_core_options_intl>(data)?.us), Vec::new()));
            }
            RETRO_ENVIRONMENT_SET_CORE_OPTIONS_V2 => declare_options(call, tables::options_v2(data.cast())),
            RETRO_ENVIRONMENT_SET_CORE_OPTIONS_V2_INTL => {
                declare_options(call, tables::options_v2(get::<retro_core_options_v2_intl>(data)?.us));
            }
            RETRO_ENVIRONMENT_SET_CORE_OPTIONS_DISPLAY => {
                let display: &retro_core_option_display = get(data)?;
                if frontend.options.set_visible(&text(display.key)?, display.visible) {
                    frontend.add_event(CoreEvent::OptionsChanged);
                }
            }

            RETRO_ENVIRONMENT_SET_CONTROLLER_INFO => {
                frontend.controllers = tables::controllers(data.cast());
                frontend.add_event(CoreEvent::ControllersChanged);
            }
            RETRO_ENVIRONMENT_SET_INPUT_DESCRIPTORS => {
                frontend.button_labels = tables::button_labels(data.cast());
                frontend.add_event(CoreEvent::ControllersChanged);
            }
            RETRO_ENVIRONMENT_SET_MEMORY_MAPS => {
                frontend.memory_map = tables::memory_map(get(data)?);
                frontend.add_event(CoreEvent::MemoryMapChanged);
            }
            RETRO_ENVIRONMENT_SET_SERIALIZATION_QUIRKS => frontend.state_quirks = *get(data)?,

            RETRO_ENVIRONMENT_SET_MESSAGE => take_message(call, get::<retro_message>(data)?.msg),
            RETRO_ENVIRONMENT_SET_MESSAGE_EXT => take_message(call, get::<retro_message_ext>(data)?.msg),
            RETRO_ENVIRONMENT_SHUTDOWN if !call.lent.is_quiet => frontend.add_event(CoreEvent::Shutdown),
            RETRO_ENVIRONMENT_SET_PERFORMANCE_LEVEL
            | RETRO_ENVIRONMENT_SET_SUPPORT_ACHIEVEMENTS
            | RETRO_ENVIRONMENT_SET_SUPPORT_NO_GAME => {}
            _ => return None,
        }
    }
    Some(())
}

fn declare_options(call: &mut Call<'_, '_>, (options, categories): (Vec<CoreOption>, Vec<OptionCategory>)) {
    call.frontend.options.declare(options, categories);
    match &mut call.lent.options {
        Some(source) => call.frontend.options.read_from(*source),
        None => call.frontend.add_event(CoreEvent::OptionsChanged),
    }
}

/// `message` must be null or a string.
unsafe fn take_message(call: &mut Call<'_, '_>, message: *const c_char) {
    // SAFETY: the caller says so.
    if let Some(message) = unsafe { text(message) }.filter(|_| !call.lent.is_quiet) {
        call.frontend.last_complaint = Some(message.clone());
        call.frontend.add_event(CoreEvent::Message(message));
    }
}

/// `context` is the first field of libretro's `retro_hw_render_callback`.
fn name_of_rendering(context: retro_hw_context_type) -> &'static str {
    match context {
        1 | 3 => "OpenGL",
        2 | 4 | 5 => "OpenGL ES",
        6 => "Vulkan",
        7..=10 => "Direct3D",
        _ => "of an unknown kind",
    }
}
