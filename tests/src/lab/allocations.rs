//! Counts each thread's allocations, a loaded core's included, by standing in for glibc's allocator.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

use std::ffi::c_void;

use contra_tests::introspection::ALLOCATIONS;

macro_rules! counted {
    ($name:ident, $real:ident($($argument:ident: $type:ty),*)) => {
        unsafe extern "C" {
            fn $real($($argument: $type),*) -> *mut c_void;
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> *mut c_void {
            ALLOCATIONS.set(ALLOCATIONS.get() + 1);
            // SAFETY: the arguments are passed on as they came.
            unsafe { $real($($argument),*) }
        }
    };
}

counted!(malloc, __libc_malloc(size: usize));
counted!(calloc, __libc_calloc(count: usize, size: usize));
counted!(realloc, __libc_realloc(old: *mut c_void, size: usize));
