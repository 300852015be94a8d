//! The frontend's microphone interface.

use std::{
    ffi::{c_int, c_uint, c_void},
    ptr::NonNull,
};

use libretro_rs::sys;

use super::frontend::Frontend;

const GET_MICROPHONE_INTERFACE: c_uint = 75 | sys::RETRO_ENVIRONMENT_EXPERIMENTAL;

type Handle = NonNull<c_void>;

/// A `retro_microphone_interface`. Its parameters are a struct of one number, the rate.
#[repr(C)]
#[derive(Default)]
struct Interface {
    version: c_uint,
    open: Option<unsafe extern "C" fn(*const c_uint) -> Option<Handle>>,
    close: Option<unsafe extern "C" fn(Handle)>,
    get_rate: Option<unsafe extern "C" fn(Handle, *mut c_uint) -> bool>,
    set_state: Option<unsafe extern "C" fn(Handle, bool) -> bool>,
    get_state: Option<unsafe extern "C" fn(Handle) -> bool>,
    read: Option<unsafe extern "C" fn(Handle, *mut i16, usize) -> c_int>,
}

/// An open microphone. Dropping it closes it.
pub(crate) struct Microphone {
    interface: Interface,
    handle: Handle,
    pub(crate) rate: u32,
}

// SAFETY: it is used and dropped only inside the frontend's calls, on whichever thread the frontend makes them.
unsafe impl Send for Microphone {}

impl Frontend {
    /// An error is the cause, for the player.
    pub(crate) fn open_microphone(&self, mut rate: u32) -> Result<Microphone, &'static str> {
        let mut interface = Interface { version: 1, ..Interface::default() };
        // SAFETY: this call fills in a `retro_microphone_interface`.
        let is_offered = unsafe { self.call(GET_MICROPHONE_INTERFACE, &mut interface) };
        let open = interface.open.filter(|_| is_offered).ok_or("this frontend has no microphone support")?;
        // SAFETY: it reads the parameters.
        let handle = unsafe { open(&rate) }.ok_or("the frontend has no microphone, or has it switched off")?;
        // SAFETY: the handle is open, and this writes the parameters.
        interface.get_rate.map(|get_rate| unsafe { get_rate(handle, &mut rate) });
        let microphone = Microphone { interface, handle, rate };
        microphone.switch(true).then_some(microphone).ok_or("the frontend refused to switch its microphone on")
    }
}

impl Microphone {
    pub(crate) fn switch(&self, on: bool) -> bool {
        // SAFETY: the handle is open.
        self.interface.set_state.is_some_and(|set_state| unsafe { set_state(self.handle, on) })
    }

    /// It may wait for the samples. Returns how many there are, or nothing after an error.
    pub(crate) fn read(&self, samples: &mut [i16]) -> Option<usize> {
        // SAFETY: the handle is open, and there is room for that many.
        let count = unsafe { self.interface.read?(self.handle, samples.as_mut_ptr(), samples.len()) };
        usize::try_from(count).ok().map(|count| count.min(samples.len()))
    }
}

impl Drop for Microphone {
    fn drop(&mut self) {
        if let Some(close) = self.interface.close {
            // SAFETY: the handle is open, and is not used again.
            unsafe { close(self.handle) };
        }
    }
}
