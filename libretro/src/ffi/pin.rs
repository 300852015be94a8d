//! Windows's counterpart of the linker's `nodelete`.

use std::{ffi::c_void, ptr};

const PIN: u32 = 1;
const FROM_ADDRESS: u32 = 4;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn GetModuleHandleExW(flags: u32, name: *const u16, module: *mut *mut c_void) -> i32;
}

/// A thread that unloading has left behind may still run this library's code.
pub(crate) fn keep_library_loaded() {
    let mut module = ptr::null_mut();
    // SAFETY: with `FROM_ADDRESS`, the name is any address in the library, and is not read.
    unsafe { GetModuleHandleExW(PIN | FROM_ADDRESS, keep_library_loaded as *const u16, &mut module) };
}
