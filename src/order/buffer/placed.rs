//! A full buffer whose entries are grouped by partition.

use std::ops::Range;

use super::Entry;
use crate::base::memory::Lease;
use crate::format::record::Contents;
use crate::order::partition_sizes::PartitionSizes;

/// More scratch than this for each of two threads would only fall out of the cache.
const SCRATCH_ENTRIES: usize = 128 << 10;

pub struct Placed {
    records: Lease,
    entries: Lease,
    scratch: Lease,
    /// Where the entries of each partition end.
    ends: Vec<usize>,
    pub sizes: PartitionSizes,
    longest_key: usize,
    pub sorting: Sorting,
}

/// How far the entries of a buffer have come.
#[derive(Clone, Copy, PartialEq)]
pub enum Sorting {
    /// They hold their keys' first words.
    Ready,
    /// An order that has since been dropped worked on them.
    Abandoned,
    /// Every partition is sorted, and a second pass must see the same sequence as the first.
    Done,
}

impl Placed {
    pub(super) fn new(
        records: Lease,
        entries: Lease,
        mut spare: Lease,
        ends: Vec<usize>,
        sizes: PartitionSizes,
        longest_key: usize,
    ) -> Self {
        let scratch = spare.take((2 * entries.len()).min(2 * SCRATCH_ENTRIES * size_of::<Entry>()));
        Self { records, entries, scratch, ends, sizes, longest_key, sorting: Sorting::Ready }
    }

    pub fn contents(&self) -> Contents {
        let records = self.ends.last().map_or(0, |&end| end as u64);
        Contents { records, longest_key: self.longest_key }
    }

    /// The partitions before `partition` and those from it on, for two threads to sort.
    pub fn split(&mut self, partition: usize) -> [Partitions<'_>; 2] {
        let cut = start_of(&self.ends, partition);
        let entries = bytemuck::cast_slice_mut(&mut self.entries).split_at_mut(cut);
        let scratch: &mut [Entry] = bytemuck::cast_slice_mut(&mut self.scratch);
        let scratch = scratch.split_at_mut(scratch.len() / 2);
        [(entries.0, scratch.0, 0), (entries.1, scratch.1, cut)].map(|(entries, scratch, first)| {
            let (records, ends) = (&*self.records, &*self.ends);
            let (longest_key, sorting) = (self.longest_key, self.sorting);
            Partitions { records, entries, scratch, longest_key, sorting, ends, first }
        })
    }
}

/// Consecutive partitions of a placed buffer.
pub struct Partitions<'a> {
    pub records: &'a [u8],
    pub entries: &'a mut [Entry],
    pub scratch: &'a mut [Entry],
    pub longest_key: usize,
    pub sorting: Sorting,
    ends: &'a [usize],
    first: usize,
}

impl Partitions<'_> {
    /// Where `partition` is in `entries`.
    pub fn range(&self, partition: usize) -> Range<usize> {
        start_of(self.ends, partition) - self.first..self.ends[partition] - self.first
    }
}

fn start_of(ends: &[usize], partition: usize) -> usize {
    partition.checked_sub(1).map_or(0, |before| ends[before])
}
