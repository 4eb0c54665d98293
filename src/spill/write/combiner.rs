//! What a step may pass each partition through, between the order and the file.

use crate::base::error::Result;
use crate::base::stream::{Sink, Source};
use crate::format::record::Contents;

pub trait Combiner: Send + Sync {
    /// Combines one partition. It may write from any thread until it returns, and need not read
    /// all of `input`.
    fn combine(
        &self,
        input: &mut (dyn Source + Send),
        output: &mut (dyn Sink + Send),
    ) -> Result<Contents>;
}

#[derive(Clone, Copy)]
pub struct Combine<'a> {
    pub combiner: &'a dyn Combiner,
    /// Hadoop runs it on empty partitions in the last merge, and only there.
    pub empty_partitions_too: bool,
}
