//! What is sorted in place of a record.

use std::ops::Range;

use crate::base::memory::prefetch;
use crate::format::record::Frame;
use crate::order::key::Key;

/// How many entries ahead a loop over records asks for them.
pub const PREFETCH_DISTANCE: usize = 24;

const LEN_BITS: u32 = 24;
/// A record this long or longer has its length only in its header.
const LONG: usize = (1 << LEN_BITS) - 1;

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Entry {
    /// A word of the key. A sort that needs none may use it as scratch.
    pub word: u64,
    /// The record's offset, and in the low bits its length.
    pub place: u64,
}

impl Entry {
    #[inline(always)]
    pub fn new(word: u64, offset: usize, len: usize) -> Self {
        Self { word, place: (offset as u64) << LEN_BITS | len.min(LONG) as u64 }
    }

    #[inline(always)]
    pub fn span(&self, records: &[u8]) -> Range<usize> {
        let len = self.place as usize & LONG;
        self.offset()..self.offset() + if len == LONG { self.frame(records).end } else { len }
    }

    #[inline(always)]
    pub fn key<'a>(&self, records: &'a [u8]) -> Key<'a> {
        let frame = self.frame(records);
        Key::at_start_of(&records[self.offset() + frame.key_start..], frame.key_len())
    }

    /// Asks for the record's first 128 bytes; the processor follows a longer one by itself.
    #[inline(always)]
    pub fn prefetch(&self, records: &[u8]) {
        let last = (self.place as usize & LONG).clamp(16, 128) - 1;
        prefetch(records, self.offset());
        prefetch(records, self.offset() + last / 2);
        prefetch(records, self.offset() + last);
    }

    #[inline(always)]
    fn offset(&self) -> usize {
        (self.place >> LEN_BITS) as usize
    }

    #[inline(always)]
    fn frame(&self, records: &[u8]) -> Frame {
        Frame::parse(&records[self.offset()..]).expect("placing checked every header")
    }
}
