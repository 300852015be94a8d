//! Compares memory that the frontend has a pointer to.

use std::{cell::Cell, slice};

/// Whether the cells hold those bytes. This uses the C library's comparison, which is twice as fast as a loop over cells.
pub(crate) fn hold(cells: &[Cell<u8>], bytes: &[u8]) -> bool {
    // SAFETY: a `Cell<u8>` is a `u8` in memory. Only this thread can set one, and it is busy here.
    unsafe { slice::from_raw_parts(cells.as_ptr().cast::<u8>(), cells.len()) == bytes }
}
