//! What a task has done so far.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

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

/// What a task did in all.
pub struct Summary {
    pub output_len: u64,
    pub order: String,
    pub peak_memory: usize,
    pub stats: Arc<Stats>,
}
