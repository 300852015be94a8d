//! The functions through which a core gives its picture, sound, rumble and log, and reads its input.

use std::{
    ffi::{c_char, c_uint, c_void},
    slice,
    sync::Once,
};

use libretro_rs::sys;

use super::{current_call::answer, tables::text};
use crate::declared::{CoreEvent, MAX_SIDE};

// In `log.c`.
unsafe extern "C" {
    static mut contra_inner_core_log_line: Option<unsafe extern "C" fn(c_uint, *const c_char)>;
    fn contra_inner_core_log(level: c_uint, format: *const c_char, ...);
}

/// What a core logs through.
pub(super) fn log_interface() -> sys::retro_log_callback {
    static CONNECTED: Once = Once::new();
    // SAFETY: nothing reads the variable until a core has been given the function, which is after this.
    CONNECTED.call_once(|| unsafe { contra_inner_core_log_line = Some(log_line) });
    sys::retro_log_callback { log: Some(contra_inner_core_log) }
}

unsafe extern "C" fn log_line(level: c_uint, line: *const c_char) {
    answer(|call| {
        if call.lent.is_quiet || level == sys::retro_log_level_RETRO_LOG_DEBUG {
            return;
        }
        // SAFETY: `log.c` passes a string.
        let Some(line) = (unsafe { text(line) }) else { return };
        let line = line.trim().replace(char::is_control, " ");
        if level == sys::retro_log_level_RETRO_LOG_INFO {
            log::info!("Inner core: {line}");
        } else {
            log::warn!("Inner core: {line}");
        }
        if level == sys::retro_log_level_RETRO_LOG_ERROR {
            call.frontend.last_complaint = Some(line);
        }
    });
}

/// With no `data`, the picture is the last one again.
pub(super) unsafe extern "C" fn video(data: *const c_void, width: c_uint, height: c_uint, pitch: usize) {
    answer(|call| {
        let (format, width, height) = (call.frontend.video.pixel_format, width as usize, height as usize);
        // All ones stands for a picture in the graphics card.
        let is_in_memory = !data.is_null() && data.addr() != usize::MAX;
        let has_size = (1..=MAX_SIDE).contains(&width) && (1..=MAX_SIDE).contains(&height);
        let Some(picture) = call.lent.picture.as_mut().filter(|_| is_in_memory && has_size) else { return };
        let row_len = width * format.bytes_a_pixel();
        if pitch >= row_len {
            // SAFETY: libretro says that `data` has `height` rows of `width` pixels, `pitch` bytes apart.
            let bytes = unsafe { slice::from_raw_parts(data.cast(), (height - 1) * pitch + row_len) };
            let rows = picture.reshape((width, height), format).chunks_exact_mut(row_len);
            for (row, bytes) in rows.zip(bytes.chunks(pitch)) {
                row.copy_from_slice(&bytes[..row_len]);
            }
        }
    });
}

pub(super) unsafe extern "C" fn sample(left: i16, right: i16) {
    answer(|call| {
        if call.lent.wants_sound {
            call.frontend.add_samples(&[left, right]);
        }
    });
}

pub(super) unsafe extern "C" fn samples(data: *const i16, pairs: usize) -> usize {
    answer(|call| {
        if call.lent.wants_sound && !data.is_null() {
            // SAFETY: libretro says that `data` has that many pairs of samples.
            call.frontend.add_samples(unsafe { slice::from_raw_parts(data, 2 * pairs) });
        }
    });
    pairs
}

/// A frame's input is fixed before it runs.
pub(super) unsafe extern "C" fn poll_input() {}

pub(super) unsafe extern "C" fn input(port: c_uint, device: c_uint, index: c_uint, id: c_uint) -> i16 {
    answer(|call| call.lent.read_input(port, device, index, id))
}

pub(super) unsafe extern "C" fn rumble(port: c_uint, effect: c_uint, strength: u16) -> bool {
    answer(|call| {
        if !call.lent.is_quiet {
            call.frontend.add_event(CoreEvent::Rumble { port, effect, strength });
        }
    });
    true
}
