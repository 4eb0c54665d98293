//! Anonymous mappings, and the only raw pointers in the core.
//!
//! Invariant: the `Bytes` of one region never overlap, because they come only from splitting and
//! joining the one that `Bytes::map` returned.

use std::io;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};
use std::sync::Arc;

use crate::base::error::{Error, Result};

/// `None` leaves the reason in `errno`.
pub(super) fn map(len: usize) -> Option<NonNull<u8>> {
    let protection = libc::PROT_READ | libc::PROT_WRITE;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: a new anonymous mapping at an address of the kernel's choice aliases nothing.
    let address = unsafe { libc::mmap(ptr::null_mut(), len, protection, flags, -1, 0) };
    NonNull::new(address.cast()).filter(|_| address != libc::MAP_FAILED)
}

/// # Safety
/// `map` returned this range, and nothing uses it any more.
pub(super) unsafe fn unmap(base: *mut u8, len: usize) {
    // SAFETY: the caller's promise.
    unsafe { libc::munmap(base.cast(), len) };
}

fn page_len() -> usize {
    // SAFETY: sysconf has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

struct Region {
    base: NonNull<u8>,
    len: usize,
}

// SAFETY: a region only remembers an address range; all access goes through `Bytes`.
unsafe impl Send for Region {}
// SAFETY: as above.
unsafe impl Sync for Region {}

impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: this is the range that mmap returned, and no `Bytes` of it is left.
        unsafe { unmap(self.base.as_ptr(), self.len) };
    }
}

/// Sole ownership of a part of a mapping. The mapping goes when its last part does.
pub struct Bytes {
    start: NonNull<u8>,
    len: usize,
    region: Arc<Region>,
}

// SAFETY: `Bytes` owns its range as a `Box<[u8]>` would.
unsafe impl Send for Bytes {}
// SAFETY: as above.
unsafe impl Sync for Bytes {}

impl Bytes {
    /// Maps zeroed memory, which costs nothing until it is touched.
    pub fn map(len: usize) -> Result<Self> {
        let base = map(len).ok_or_else(|| Error::Memory {
            bytes: len,
            cause: Arc::new(io::Error::last_os_error()),
        })?;
        Ok(Self { start: base, len, region: Arc::new(Region { base, len }) })
    }

    /// Keeps the first `at` bytes and returns the rest.
    pub fn split_off(&mut self, at: usize) -> Self {
        assert!(at <= self.len);
        // SAFETY: `at` is within this part, or just past its end.
        let start = unsafe { self.start.add(at) };
        let rest = Self { start, len: self.len - at, region: Arc::clone(&self.region) };
        self.len = at;
        rest
    }

    /// Takes over `next` if it starts where this part ends, and else hands it back.
    pub fn join(&mut self, next: Self) -> Option<Self> {
        if Arc::ptr_eq(&self.region, &next.region) && self.as_ptr_range().end == next.as_ptr() {
            self.len += next.len;
            return None;
        }
        Some(next)
    }

    /// Has the kernel back this range of the whole mapping, in one call in place of a fault for each
    /// page. Before Linux 5.14 it does nothing.
    pub fn populate_mapping(&self, _range: std::ops::Range<usize>) {
        assert!(_range.start <= _range.end && _range.end <= self.region.len);
        #[cfg(target_os = "linux")]
        // SAFETY: the range is mapped, and the call neither reads nor changes its contents.
        unsafe {
            let start = self.region.base.as_ptr().add(_range.start);
            libc::madvise(start.cast(), _range.len(), libc::MADV_POPULATE_WRITE);
        }
    }

    /// Gives its whole pages back to the system. They read as zeros afterwards.
    pub fn discard(&mut self) {
        let skipped = self.start.align_offset(page_len()).min(self.len);
        let len = (self.len - skipped) / page_len() * page_len();
        // SAFETY: the pages lie within this part, which is borrowed exclusively.
        unsafe { libc::madvise(self[skipped..].as_mut_ptr().cast(), len, libc::MADV_DONTNEED) };
    }

    pub fn offset_in_mapping(&self) -> usize {
        self.start.addr().get() - self.region.base.addr().get()
    }

    /// How much of the whole mapping is in memory.
    pub fn resident_in_mapping(&self) -> usize {
        let page = page_len();
        let Region { base, len } = *self.region;
        let mut pages = vec![0u8; len.div_ceil(page)];
        // SAFETY: the range is mapped, and `pages` has a byte for each page of it.
        unsafe { libc::mincore(base.as_ptr().cast(), len, pages.as_mut_ptr().cast()) };
        pages.iter().filter(|&&state| state & 1 == 1).count() * page
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        // SAFETY: the range is mapped, initialized and owned by `self` alone.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl DerefMut for Bytes {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `deref`, and `self` is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

/// Starts to load the cache line of `items[at]`. `at` may be out of bounds.
#[inline(always)]
pub fn prefetch<T>(items: &[T], at: usize) {
    let _address = items.as_ptr().wrapping_add(at);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 processor has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults and changes no register.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address, options(nostack, readonly, preserves_flags));
    }
}
