//! What a task has done so far.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use crate::base::storage::{Handle, Storage};

#[derive(Default)]
pub struct Tally(AtomicU64);

impl Tally {
    /// Returns the sum before the addition.
    pub fn add(&self, amount: u64) -> u64 {
        self.0.fetch_add(amount, Relaxed)
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    /// Raises the tally to `total`, and says by how much.
    pub fn catch_up(&self, total: u64) -> u64 {
        total.saturating_sub(self.0.fetch_max(total, Relaxed))
    }

    /// Adds the nanoseconds that `work` takes.
    pub fn time<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.add(start.elapsed().as_nanos() as u64);
        result
    }
}

#[derive(Default)]
pub struct Stats {
    pub bytes_read: Tally,
    pub bytes_written: Tally,
    /// Counted when the file that holds them is finished.
    pub spilled_records: Tally,
    pub spills: Tally,
    pub merge_rounds: Tally,
    /// The pool that all records would have needed at once.
    pub buffered_bytes: Tally,
    pub wait_nanos: Tally,
    pub sort_nanos: Tally,
    pub merge_nanos: Tally,
}

/// A storage, or a file of it, that counts its traffic.
pub struct Metered<T> {
    pub inner: T,
    pub stats: Arc<Stats>,
}

impl Metered<Arc<dyn Storage>> {
    fn meter(&self, inner: Box<dyn Handle>) -> Box<dyn Handle> {
        Box::new(Metered { inner, stats: Arc::clone(&self.stats) })
    }
}

impl Storage for Metered<Arc<dyn Storage>> {
    fn create(&self, path: &Path, mode: u32) -> io::Result<Box<dyn Handle>> {
        Ok(self.meter(self.inner.create(path, mode)?))
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Handle>> {
        Ok(self.meter(self.inner.open(path)?))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.inner.remove(path)
    }

    fn open_file_budget(&self) -> usize {
        self.inner.open_file_budget()
    }
}

impl Handle for Metered<Box<dyn Handle>> {
    fn read_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<usize> {
        let count = self.inner.read_at(bytes, offset)?;
        self.stats.bytes_read.add(count as u64);
        Ok(count)
    }

    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<usize> {
        let count = self.inner.write_at(bytes, offset)?;
        self.stats.bytes_written.add(count as u64);
        Ok(count)
    }

    fn close(self: Box<Self>) -> io::Result<()> {
        self.inner.close()
    }

    fn expect_len(&self, len: u64) {
        self.inner.expect_len(len);
    }

    fn free_space(&self) -> u64 {
        self.inner.free_space()
    }
}
