//! The mock frontend's microphone interface.

use std::{
    ffi::{c_int, c_uint, c_void},
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use super::callbacks::DESK;

/// espeak-ng's, which speaks the tests' sentence.
pub const RATE: u32 = 22_050;

/// What is behind the interface.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Device {
    /// The frontend has no such interface.
    #[default]
    Unsupported,
    Refused,
    /// It hears these samples over and over.
    Hearing(Vec<i16>),
    /// Every read blocks for this long.
    Stalling(Duration),
    Unplugged,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub opens: u32,
    pub is_open: bool,
    /// Reads for more than real time had produced, which a real frontend would block on.
    pub greedy_reads: u32,
}

#[derive(Default)]
pub struct Microphone {
    pub device: Device,
    pub usage: Usage,
    switched_on: Option<Instant>,
    samples_read: usize,
}

/// The version, then the calls in libretro's order.
pub(super) fn interface() -> [usize; 7] {
    let calls = [open as *const (), close as _, parameters as _, switch as _, is_on as _, read as _];
    std::array::from_fn(|at| if at == 0 { 1 } else { calls[at - 1] as usize })
}

fn with<T>(work: impl FnOnce(&mut Microphone) -> T) -> T {
    DESK.with_borrow_mut(|desk| work(&mut desk.microphone))
}

extern "C" fn open(_: *const c_uint) -> *mut c_void {
    with(|Microphone { device, usage, .. }| {
        usage.opens += 1;
        usage.is_open = !matches!(device, Device::Refused);
        if usage.is_open { std::ptr::dangling_mut() } else { std::ptr::null_mut() }
    })
}

extern "C" fn close(_: *mut c_void) {
    with(|microphone| (microphone.usage.is_open, microphone.switched_on) = (false, None));
}

extern "C" fn parameters(_: *mut c_void, rate: &mut c_uint) -> bool {
    *rate = RATE;
    true
}

extern "C" fn switch(_: *mut c_void, on: bool) -> bool {
    with(|microphone| (microphone.switched_on, microphone.samples_read) = (on.then(Instant::now), 0));
    true
}

extern "C" fn is_on(_: *mut c_void) -> bool {
    with(|microphone| microphone.switched_on.is_some())
}

unsafe extern "C" fn read(_: *mut c_void, samples: *mut i16, len: usize) -> c_int {
    // SAFETY: the core has room for that many.
    let samples = unsafe { std::slice::from_raw_parts_mut(samples, len) };
    with(|Microphone { device, usage, switched_on, samples_read }| {
        let Some(since) = switched_on else { return -1 };
        match device {
            Device::Hearing(sound) => {
                for (sample, at) in samples.iter_mut().zip(*samples_read..) {
                    *sample = sound[at % sound.len()];
                }
            }
            Device::Stalling(time) => std::thread::sleep(*time),
            _ => return -1,
        }
        *samples_read += len;
        let produced = since.elapsed().as_secs_f64() * f64::from(RATE);
        usage.greedy_reads += u32::from(*samples_read as f64 > produced + 1.0);
        len as c_int
    })
}
