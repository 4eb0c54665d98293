//! The pool that pays for everything that grows with the input.
//!
//! Leases come from the lowest free address, so pages that were touched are used again first.

use std::ops::{Deref, DerefMut, Range};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::region::Bytes;
use crate::base::error::Result;

/// Leases start on a cache line, which also aligns them for any integer.
const ALIGNMENT: usize = 64;

pub struct Pool {
    /// Empty; keeps the mapping known while all of it is leased.
    anchor: Bytes,
    /// Ordered by address, and no two are adjacent.
    free: Mutex<Vec<Bytes>>,
    beside: AtomicUsize,
    most_beside: AtomicUsize,
    most_resident: AtomicUsize,
}

impl Pool {
    pub fn new(size: usize) -> Result<Arc<Self>> {
        let mut anchor = Bytes::map(size.next_multiple_of(ALIGNMENT))?;
        let free = Mutex::new(vec![anchor.split_off(0)]);
        Ok(Arc::new(Self {
            anchor,
            free,
            beside: 0.into(),
            most_beside: 0.into(),
            most_resident: 0.into(),
        }))
    }

    /// Leases `want` bytes, or as many as there are in one piece.
    pub fn lease_up_to(self: &Arc<Self>, want: usize) -> Option<Lease> {
        self.lease(want.min(self.available()))
    }

    /// Leases at least `len` bytes in one piece.
    pub fn lease(self: &Arc<Self>, len: usize) -> Option<Lease> {
        let (mut free, len) = (self.free(), len.next_multiple_of(ALIGNMENT));
        let index = free.iter().position(|extent| extent.len() >= len)?;
        let mut bytes = free.remove(index);
        if len < bytes.len() {
            free.insert(index, bytes.split_off(len));
        }
        Some(Lease { bytes, pool: Arc::clone(self), beside: false })
    }

    /// Leases a mapping of its own, for a working buffer of fixed size or a key too long for one.
    pub fn lease_beside(self: &Arc<Self>, len: usize) -> Result<Lease> {
        let bytes = Bytes::map(len)?;
        self.most_beside.fetch_max(self.beside.fetch_add(len, Relaxed) + len, Relaxed);
        Ok(Lease { bytes, pool: Arc::clone(self), beside: true })
    }

    /// The largest lease that the pool could give now.
    pub fn available(&self) -> usize {
        self.free().iter().map(|extent| extent.len()).max().unwrap_or(0)
    }

    /// Backs a range of the pool with pages, so that whoever fills it meets no faults. It must
    /// start on a page.
    pub fn populate(&self, range: Range<usize>) {
        self.anchor.populate_mapping(range);
    }

    /// The pages of the pool that were ever touched, and the most that was leased beside it.
    pub fn peak(&self) -> usize {
        let resident = self.anchor.resident_in_mapping();
        self.most_resident.fetch_max(resident, Relaxed).max(resident)
            + self.most_beside.load(Relaxed)
    }

    /// Gives the pages that are not leased back to the system.
    pub fn trim(&self) {
        self.peak();
        self.free().iter_mut().for_each(Bytes::discard);
    }

    fn free(&self) -> MutexGuard<'_, Vec<Bytes>> {
        self.free.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take_back(&self, mut bytes: Bytes) {
        let mut free = self.free();
        let index = free.partition_point(|extent| extent.as_ptr() < bytes.as_ptr());
        if index < free.len()
            && let Some(apart) = bytes.join(free.remove(index))
        {
            free.insert(index, apart);
        }
        let apart = match index.checked_sub(1) {
            Some(before) => free[before].join(bytes),
            None => Some(bytes),
        };
        free.splice(index..index, apart);
    }
}

/// Memory that goes back to its pool when dropped. Its contents start out arbitrary.
pub struct Lease {
    bytes: Bytes,
    pool: Arc<Pool>,
    beside: bool,
}

impl Lease {
    /// Keeps the first `at` bytes, rounded up to a cache line, and returns the rest.
    pub fn split_off(&mut self, at: usize) -> Self {
        let bytes = self.bytes.split_off(at.next_multiple_of(ALIGNMENT).min(self.len()));
        Self { bytes, pool: Arc::clone(&self.pool), beside: self.beside }
    }

    /// Returns the first `len` bytes, rounded up to a cache line, and keeps the rest.
    pub fn take(&mut self, len: usize) -> Self {
        let rest = self.split_off(len);
        std::mem::replace(self, rest)
    }

    pub fn offset_in_pool(&self) -> usize {
        self.bytes.offset_in_mapping()
    }

    pub fn pool(&self) -> &Arc<Pool> {
        &self.pool
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.beside {
            self.pool.beside.fetch_sub(self.len(), Relaxed);
        } else if !self.is_empty() {
            self.pool.take_back(self.bytes.split_off(0));
        }
    }
}

impl Deref for Lease {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

impl DerefMut for Lease {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leases_never_overlap_and_the_pool_becomes_whole_again() {
        let pool = Pool::new(1 << 16).unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let mut leases: Vec<(u8, Lease)> = Vec::new();
        for _ in 0..5000 {
            if let Some(mut lease) = pool.lease_up_to(random.usize(1..9000)) {
                let mark = random.u8(..);
                lease.fill(mark);
                leases.push((mark, lease.take(random.usize(..9000))));
                leases.push((mark, lease));
            }
            while leases.len() > random.usize(..40) {
                let (mark, lease) = leases.swap_remove(random.usize(..leases.len()));
                assert!(lease.iter().all(|&byte| byte == mark));
            }
        }
        drop(leases);
        assert_eq!(pool.available(), 1 << 16);
    }

    #[test]
    fn memory_is_touched_only_as_it_fills() {
        let pool = Pool::new(1 << 30).unwrap();
        pool.lease_up_to(1 << 30).unwrap()[..1 << 20].fill(1);
        assert!((1 << 20..=8 << 20).contains(&pool.peak()));
    }

    #[test]
    fn memory_that_cannot_be_mapped_is_an_error() {
        let error = Pool::new(1 << 62).err().unwrap();
        assert!(error.to_string().starts_with("cannot map"), "{error}");
    }
}
