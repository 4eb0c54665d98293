//! Counts a task's file traffic.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::stats::Stats;
use crate::base::storage::{Handle, Storage};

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
