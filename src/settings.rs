//! What the job asks for.

use std::sync::Arc;

use crate::cipher::Cipher;
use crate::codec::Codec;
use crate::comparator::Comparator;
use crate::host::Combiner;
use crate::key::Layout;

#[derive(Clone)]
pub struct Settings {
    pub partitions: usize,
    pub pool_len: usize,
    /// The share of the pool that fills before the first spill.
    pub spill_share: f64,
    /// The most inputs of one merge.
    pub merge_factor: usize,
    /// Spill indexes go to files once this many bytes of them are in memory.
    pub index_cache_len: usize,
    /// Whether a second thread may share a spill or merge.
    pub parallel: bool,
    /// `None` leaves the order to `comparator`.
    pub layout: Option<Layout>,
    pub comparator: Arc<dyn Comparator>,
    pub combiner: Option<Arc<dyn Combiner>>,
    pub codec: Option<Codec>,
    /// With a codec, spills are compressed once this many bytes have been written.
    pub plain_spill_len: u64,
    pub cipher: Option<Arc<Cipher>>,
    /// The most permissions that `file.out` and its index may have.
    pub output_mode: u32,
    /// The most bytes that may be written to files.
    pub write_limit: u64,
}
