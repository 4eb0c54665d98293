//! Large allocations get mappings of their own. `malloc` would keep them after they are freed, once
//! for each thread, and the container would be charged for all of that.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::{self, NonNull};

use super::region::{map, unmap};

const LEAST_MAPPED: usize = 256 << 10;
const LEAST_PAGE: usize = 4096;

struct MapsLarge;

#[global_allocator]
static ALLOCATOR: MapsLarge = MapsLarge;

fn is_mapped(layout: Layout) -> bool {
    layout.size() >= LEAST_MAPPED && layout.align() <= LEAST_PAGE
}

// SAFETY: a mapping is zeroed, aligned to a page and of the size asked for. The layout alone decides
// where a block comes from, so it goes back the same way.
unsafe impl GlobalAlloc for MapsLarge {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if is_mapped(layout) {
            return map(layout.size()).map_or(ptr::null_mut(), NonNull::as_ptr);
        }
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { if is_mapped(layout) { self.alloc(layout) } else { System.alloc_zeroed(layout) } }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise that `alloc` gave this block for this layout.
        unsafe {
            if is_mapped(layout) {
                unmap(block, layout.size())
            } else {
                System.dealloc(block, layout)
            }
        }
    }
}
