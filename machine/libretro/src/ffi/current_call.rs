//! How a callback finds the call that it belongs to. libretro's callbacks have no argument for that.

use std::{
    cell::Cell,
    ffi::c_void,
    panic::{self, AssertUnwindSafe},
    ptr,
};

use crate::frontend::{Frontend, Lent};

/// A call into a core that is under way.
pub(super) struct Call<'frontend, 'lent> {
    pub(super) frontend: &'frontend mut Frontend,
    pub(super) lent: Lent<'lent>,
}

thread_local! {
    /// This thread's [`Call`]. It is null outside one, and while a callback has it.
    static CURRENT: Cell<*mut c_void> = const { Cell::new(ptr::null_mut()) };
}

/// Lets callbacks use `call` while `enter_core` runs.
pub(super) fn during<T>(mut call: Call<'_, '_>, enter_core: impl FnOnce() -> T) -> T {
    struct Restore(*mut c_void);
    impl Drop for Restore {
        fn drop(&mut self) {
            CURRENT.set(self.0);
        }
    }
    let _restore = Restore(CURRENT.replace((&raw mut call).cast()));
    enter_core()
}

/// Answers a callback. The answer is the default if it comes from a thread of the core's own, or if `answer` panics.
pub(super) fn answer<T: Default>(answer: impl FnOnce(&mut Call<'_, '_>) -> T) -> T {
    let current = CURRENT.replace(ptr::null_mut());
    // SAFETY: a pointer in `CURRENT` is to the `Call` of a `during` that has not returned, and it has just been taken out,
    // so there is no other reference.
    let Some(call) = (unsafe { current.cast::<Call<'_, '_>>().as_mut() }) else { return T::default() };
    let result = panic::catch_unwind(AssertUnwindSafe(|| answer(call))).unwrap_or_default();
    CURRENT.set(current);
    result
}
