//! A full buffer whose entries are grouped by partition.

use std::ops::Range;

use super::Entry;
use crate::memory::Lease;
use crate::profile::Profile;

/// More scratch than this for each of two threads would only fall out of the cache.
const SCRATCH_ENTRIES: usize = 128 << 10;

/// One partition's share of a buffer.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    /// Where its entries end. While the buffer fills, how many there will be.
    pub end: usize,
    pub bytes: u64,
}

pub struct Placed {
    records: Lease,
    entries: Lease,
    scratch: Lease,
    slots: Vec<Slot>,
    /// Every partition is sorted, and a second pass must see the same sequence as the first.
    pub is_sorted: bool,
}

impl Placed {
    pub(super) fn new(records: Lease, entries: Lease, mut spare: Lease, slots: Vec<Slot>) -> Self {
        let scratch = spare.take((2 * entries.len()).min(2 * SCRATCH_ENTRIES * size_of::<Entry>()));
        Self { records, entries, scratch, slots, is_sorted: false }
    }

    pub fn record_count(&self) -> usize {
        self.slots.last().map_or(0, |slot| slot.end)
    }

    pub fn profile(&self) -> Profile {
        let mut profile = Profile::default();
        for (partition, slot) in self.slots.iter().enumerate() {
            profile.add(partition, self.slots.len(), slot.bytes);
        }
        profile
    }

    /// The partitions before `partition` and those from it on, for two threads to sort.
    pub fn split(&mut self, partition: usize) -> [Partitions<'_>; 2] {
        let cut = start_of(&self.slots, partition);
        let entries = bytemuck::cast_slice_mut(&mut self.entries).split_at_mut(cut);
        let scratch: &mut [Entry] = bytemuck::cast_slice_mut(&mut self.scratch);
        let scratch = scratch.split_at_mut(scratch.len() / 2);
        [(entries.0, scratch.0, 0), (entries.1, scratch.1, cut)].map(|(entries, scratch, first)| {
            let (records, slots, is_sorted) = (&*self.records, &*self.slots, self.is_sorted);
            Partitions { records, entries, scratch, is_sorted, slots, first }
        })
    }
}

/// Consecutive partitions of a placed buffer.
pub struct Partitions<'a> {
    pub records: &'a [u8],
    pub entries: &'a mut [Entry],
    pub scratch: &'a mut [Entry],
    pub is_sorted: bool,
    slots: &'a [Slot],
    first: usize,
}

impl Partitions<'_> {
    /// Where `partition` is in `entries`.
    pub fn range(&self, partition: usize) -> Range<usize> {
        start_of(self.slots, partition) - self.first..self.slots[partition].end - self.first
    }
}

fn start_of(slots: &[Slot], partition: usize) -> usize {
    partition.checked_sub(1).map_or(0, |before| slots[before].end)
}
