//! A buffer while records arrive.
//!
//! A batch is records end to end, and a partition number for each. A large record arrives in
//! pieces, and its lengths are known only at its end. So room for the longest header is kept before
//! it, and `PADDING` fills what the real header does not need.

use std::ops::Range;

use super::Entry;
use super::placed::Placed;
use crate::base::error::{Error, Result};
use crate::base::memory::{Lease, prefetch};
use crate::base::stream::Source;
use crate::format::record::{Frame, MAX_HEADER_LEN};
use crate::order::key::Key;
use crate::order::partition_sizes::PartitionSizes;

/// No header starts with it: as a vint it is -1.
const PADDING: u8 = 0xFF;
const BOOKKEEPING_LEN: usize = size_of::<Entry>() + size_of::<u32>();
/// For aligning the parts of a placed buffer.
const SLACK: usize = 256;

pub struct Buffer {
    lease: Lease,
    records_len: usize,
    /// What has arrived of a large record, after the room for its header.
    open_len: usize,
    count: usize,
    /// How many records each partition has.
    counts: Vec<usize>,
}

impl Buffer {
    /// The room that `count` records of `len` bytes in all take.
    pub fn cost(len: usize, count: usize) -> usize {
        len + count * BOOKKEEPING_LEN
    }

    /// The lease that gives this much room.
    pub fn lease_len(room: usize) -> usize {
        room + SLACK
    }

    pub fn new(lease: Lease, partitions: usize) -> Self {
        Self { lease, records_len: 0, open_len: 0, count: 0, counts: vec![0; partitions] }
    }

    pub fn room(&self) -> usize {
        let used = Self::cost(self.records_len + self.open_len, self.count);
        self.lease.len().saturating_sub(Self::lease_len(used))
    }

    /// The part of the pool between what records and their entries take so far, and the buffer's end.
    pub fn unclaimed(&self) -> Range<usize> {
        let start = self.lease.offset_in_pool();
        start + self.records_len + self.open_len + self.count * size_of::<Entry>()
            ..start + self.lease.len()
    }

    pub fn record_count(&self) -> usize {
        self.count
    }

    /// There must be room, and no open record.
    pub fn append(
        &mut self,
        records: &mut dyn Source,
        len: usize,
        partitions: &[u32],
    ) -> Result<()> {
        assert!(Self::cost(len, partitions.len()) <= self.room() && self.open_len == 0);
        records.read_fully(&mut self.lease[self.records_len..][..len])?;
        self.commit(len, partitions)
    }

    /// There must be room for a record of `MAX_HEADER_LEN + len` bytes.
    pub fn extend_open(&mut self, piece: &mut dyn Source, len: usize) -> Result<()> {
        assert!(Self::cost(MAX_HEADER_LEN + len, 1) <= self.room());
        let start = self.records_len + MAX_HEADER_LEN + self.open_len;
        self.open_len += piece.read_fully(&mut self.lease[start..][..len])?;
        Ok(())
    }

    /// Gives up the open record, and returns what had arrived of it.
    pub fn take_open(&mut self) -> &[u8] {
        let len = std::mem::take(&mut self.open_len);
        self.lease.get(self.records_len + MAX_HEADER_LEN..).map_or(&[], |open| &open[..len])
    }

    pub fn close_open(&mut self, header: &[u8], partition: u32) -> Result<()> {
        let kept = &mut self.lease[self.records_len..][..MAX_HEADER_LEN];
        kept.fill(PADDING);
        kept[MAX_HEADER_LEN - header.len()..].copy_from_slice(header);
        let len = MAX_HEADER_LEN + std::mem::take(&mut self.open_len);
        self.commit(len, &[partition])
    }

    fn commit(&mut self, len: usize, partitions: &[u32]) -> Result<()> {
        let numbers: &mut [u32] = bytemuck::cast_slice_mut(&mut self.lease);
        for (number, &partition) in numbers.iter_mut().rev().skip(self.count).zip(partitions) {
            *number = partition;
            *self.counts.get_mut(partition as usize).ok_or_else(malformed)? += 1;
        }
        self.records_len += len;
        self.count += partitions.len();
        Ok(())
    }

    /// The partition and key of each record.
    pub fn keys(&self) -> impl Iterator<Item = (u32, &[u8])> {
        let records = &self.lease[..self.records_len];
        let numbers: &[u32] = bytemuck::cast_slice(&self.lease);
        let mut offset = 0;
        numbers.iter().rev().take(self.count).map_while(move |&partition| {
            prefetch(records, offset + 2048);
            let (start, frame) = next_record(records, offset)?;
            offset = start + frame.end;
            Some((partition, &records[start..][frame.key()]))
        })
    }

    /// Makes an entry for each record, among those of its partition, with the key's first word.
    pub fn place(self, first_word: impl Fn(Key) -> u64) -> Result<Placed> {
        let Self { mut lease, records_len, count, counts: mut ends, .. } = self;
        let records_lease = lease.take(records_len);
        let mut entries_lease = lease.take(count * size_of::<Entry>());
        let records = &records_lease[..records_len];
        let entries: &mut [Entry] = bytemuck::cast_slice_mut(&mut entries_lease);
        let numbers: &[u32] = bytemuck::cast_slice(&lease);

        let mut start = 0;
        for end in &mut ends {
            start += std::mem::replace(end, start);
        }
        let mut sizes = PartitionSizes::new(ends.len());
        let (mut offset, mut longest_key) = (0, 0);
        for index in (numbers.len() - count..numbers.len()).rev() {
            let partition = numbers[index];
            prefetch(numbers, index.wrapping_sub(256));
            prefetch(records, offset + 2048);
            prefetch(records, offset + 2048 + 64);
            let (start, frame) = next_record(records, offset).ok_or_else(malformed)?;
            let key = Key::at_start_of(&records[start + frame.key_start..], frame.key_len());
            let word = first_word(key);
            let end = &mut ends[partition as usize];
            entries[*end] = Entry::new(word, start, frame.end);
            prefetch(entries, *end + 4);
            *end += 1;
            sizes.add(partition as usize, frame.end as u64);
            longest_key = longest_key.max(frame.key_len());
            offset = start + frame.end;
        }
        if offset != records_len {
            return Err(malformed());
        }
        Ok(Placed::new(records_lease, entries_lease, lease, ends, sizes, longest_key))
    }
}

/// The start and frame of the first record from `offset` on, if all of it is there.
#[inline(always)]
fn next_record(records: &[u8], mut offset: usize) -> Option<(usize, Frame)> {
    while *records.get(offset)? == PADDING {
        offset += 1;
    }
    let frame = Frame::parse(&records[offset..])?;
    (frame.end <= records.len() - offset).then_some((offset, frame))
}

#[cold]
pub fn malformed() -> Error {
    Error::invalid("a batch of records is malformed")
}
