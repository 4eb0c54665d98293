//! Reads back the segments of our own spills, which are plain or LZ4, and checks them.

use std::ops::Range;

use crc32fast::Hasher;

use super::{CHECKSUM_LEN, END_MARKER, IndexRecord, StoredReader, padding};
use crate::base::error::Result;
use crate::base::memory::Lease;
use crate::base::stream::Source;
use crate::format::codec::{Codec, block};

/// Small, because a merge holds a raw and a packed block for each compressed spill.
const SPILL_BLOCK_LEN: usize = 32 << 10;
pub const SPILL_CODEC: Codec = Codec::Lz4 { buffer_len: SPILL_BLOCK_LEN };

/// After `begin` it is a `Source` of the segment's records. The read that returns the last of them
/// has verified the checksum.
pub struct SegmentReader {
    input: Checksummed,
    blocks: Option<Blocks>,
    records_left: u64,
}

impl SegmentReader {
    /// The memory that a reader of `SPILL_CODEC` segments needs.
    pub const BLOCK_SPACE: usize = 2 * SPILL_BLOCK_LEN;

    /// With `block_space` the segments are in `SPILL_CODEC`, and otherwise plain.
    pub fn new(stored: StoredReader, block_space: Option<Lease>) -> Self {
        let blocks = block_space.map(|space| Blocks { space, unread: 0..0 });
        Self { input: Checksummed { stored, checksum: Hasher::new() }, blocks, records_left: 0 }
    }

    /// Says whether the segment has any records.
    pub fn begin(&mut self, segment: &IndexRecord) -> Result<bool> {
        let stored = &mut self.input.stored;
        stored.begin_segment(segment)?;
        self.input.checksum.reset();
        let framing = padding(stored.is_encrypted()) + END_MARKER.len() as u64;
        self.records_left = (segment.raw_len.checked_sub(framing))
            .ok_or_else(|| stored.corrupt("the index gives an impossible length"))?;
        if self.records_left == 0 {
            self.end()?;
        }
        Ok(self.records_left > 0)
    }

    fn read_raw(&mut self, out: &mut [u8]) -> Result<()> {
        match &mut self.blocks {
            Some(blocks) => blocks.read_exact(&mut self.input, out),
            None => self.input.read_exact(out),
        }
    }

    fn end(&mut self) -> Result<()> {
        let (mut marker, mut expected) = ([0; END_MARKER.len()], [0; CHECKSUM_LEN]);
        self.read_raw(&mut marker)?;
        let Checksummed { stored, checksum } = &mut self.input;
        stored.read_exact(&mut expected)?;
        if u32::from_be_bytes(expected) != checksum.clone().finalize() {
            return Err(stored.corrupt("checksum error"));
        }
        let unpacked_more = self.blocks.as_ref().is_some_and(|blocks| !blocks.unread.is_empty());
        if marker != END_MARKER || stored.remaining() > 0 || unpacked_more {
            return Err(stored.corrupt("a segment does not end where the index says"));
        }
        Ok(())
    }
}

impl Source for SegmentReader {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let count = self.records_left.min(out.len() as u64) as usize;
        if count > 0 {
            self.read_raw(&mut out[..count])?;
            self.records_left -= count as u64;
            if self.records_left == 0 {
                self.end()?;
            }
        }
        Ok(count)
    }
}

struct Checksummed {
    stored: StoredReader,
    checksum: Hasher,
}

impl Checksummed {
    fn read_exact(&mut self, out: &mut [u8]) -> Result<()> {
        self.stored.read_exact(out)?;
        self.checksum.update(out);
        Ok(())
    }
}

struct Blocks {
    /// A raw block, then a packed one.
    space: Lease,
    unread: Range<usize>,
}

impl Blocks {
    fn read_exact(&mut self, input: &mut Checksummed, mut out: &mut [u8]) -> Result<()> {
        while !out.is_empty() {
            if self.unread.is_empty() {
                self.unpack_next(input)?;
            }
            let count = (&self.space[self.unread.clone()]).read(out)?;
            self.unread.start += count;
            out = &mut out[count..];
        }
        Ok(())
    }

    fn unpack_next(&mut self, input: &mut Checksummed) -> Result<()> {
        let mut header = [0; block::HEADER_LEN];
        input.read_exact(&mut header)?;
        let (raw_len, packed_len) = block::parse_header(header);
        let (raw, packed) = self.space.split_at_mut(SPILL_BLOCK_LEN);
        if let (Some(raw), Some(packed)) = (raw.get_mut(..raw_len), packed.get_mut(..packed_len)) {
            input.read_exact(packed)?;
            if raw_len > 0 && block::unpack_lz4(packed, raw) {
                self.unread = 0..raw_len;
                return Ok(());
            }
        }
        Err(input.stored.corrupt("a compressed block is damaged"))
    }
}
