//! What libopus needs of a C library, beyond the mathematics and the copying that Rust's own runtime has.

use std::alloc::{self, Layout};

/// In front of each block, to remember its size. It is as large as C's strictest alignment.
const HEADER: usize = 16;

fn layout(len_with_header: usize) -> Option<Layout> {
    Layout::from_size_align(len_with_header, HEADER).ok()
}

#[unsafe(no_mangle)]
extern "C" fn malloc(len: usize) -> *mut u8 {
    let Some(layout) = len.checked_add(HEADER).and_then(layout) else { return std::ptr::null_mut() };
    // SAFETY: the layout is not empty, and a block that is not null has room for the header and is aligned for it.
    unsafe {
        let block = alloc::alloc(layout);
        if block.is_null() {
            return block;
        }
        block.cast::<usize>().write(layout.size());
        block.add(HEADER)
    }
}

/// # Safety
/// `memory` is null, or came from [`malloc`] and has not been freed.
#[unsafe(no_mangle)]
unsafe extern "C" fn free(memory: *mut u8) {
    if memory.is_null() {
        return;
    }
    // SAFETY: the caller's promise, so the header is in front of it.
    unsafe {
        let block = memory.sub(HEADER);
        if let Some(layout) = layout(block.cast::<usize>().read()) {
            alloc::dealloc(block, layout);
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn lrintf(value: f32) -> i32 {
    value.round_ties_even() as i32
}

#[unsafe(no_mangle)]
extern "C" fn lrint(value: f64) -> i32 {
    value.round_ties_even() as i32
}
