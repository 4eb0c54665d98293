//! What a map task asks for, beyond what every task does.

use std::path::PathBuf;
use std::sync::Arc;

use crate::base::error::Result;
use crate::format::codec::Codec;
use crate::order::JobOrder;
use crate::spill::write::Combiner;

#[derive(Clone)]
pub struct MapSettings {
    /// `sort.mb` as configured, which Hadoop's schedule goes by. The pool may be smaller.
    pub configured_len: u64,
    /// The share of a buffer that fills before the first spill.
    pub spill_share: f32,
    /// From this many bufferfuls on, the combiner runs in the last merge too.
    pub min_spills: u64,
    /// The most bufferfuls that the task may have.
    pub spill_limit: Option<u64>,
    /// The most bytes that Hadoop's collector may write for this task.
    pub write_limit: Option<u64>,
    pub order: JobOrder,
    pub combiner: Option<Arc<dyn Combiner>>,
    pub codec: Option<Codec>,
    /// The permissions of `file.out` and its index.
    pub output_mode: u32,
    pub host: Arc<dyn MapHost>,
}

pub trait MapHost: Send + Sync {
    /// Places for `file.out`, of at most about `size` bytes, and for its index.
    fn output_paths(&self, size: u64) -> Result<[PathBuf; 2]>;

    /// Counts bytes against the job's write limit, and fails if they pass it.
    fn charge(&self, bytes: u64) -> Result<()>;
}
