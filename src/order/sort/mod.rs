//! Sorting the entries of one partition.

mod by_comparator;
mod by_words;
mod radix;

pub use by_comparator::ComparatorSorter;
pub use by_words::WordSorter;

use crate::base::error::Result;
use crate::order::buffer::Entry;

/// Called now and then in a long sort, which it ends by failing.
pub type Report<'a> = &'a dyn Fn() -> Result<()>;

pub trait Sorter: Send {
    /// Makes entries that another order has worked on ready for `sort`.
    fn take_over(&self, _records: &[u8], _entries: &mut [Entry]) {}

    fn sort(
        &mut self,
        records: &[u8],
        entries: &mut [Entry],
        scratch: &mut [Entry],
        report: Report,
    ) -> Result<()>;
}
