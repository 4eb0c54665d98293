//! What every task has, whichever side it is on.

use std::sync::Arc;

use crate::format::cipher::Cipher;

#[derive(Clone)]
pub struct Settings {
    pub partitions: usize,
    pub pool_len: usize,
    /// The most inputs of one merge.
    pub merge_factor: usize,
    /// The most bytes of spill indexes to keep in memory. The rest go to files.
    pub index_cache_len: usize,
    /// Whether a second thread may share a spill or merge.
    pub parallel: bool,
    /// Spills are compressed once this many bytes have been written.
    pub plain_spill_len: u64,
    /// The most that the task may have on a disk, however much is free there.
    pub disk_limit: u64,
    pub cipher: Option<Arc<Cipher>>,
}
