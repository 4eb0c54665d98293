//! Snappy and LZ4 in the framing of Hadoop's `BlockCompressorStream`. We write one chunk to a block,
//! and Hadoop several for a large write. A raw length of 0 ends the segment.
//!
//! ```text
//! block   raw length (4, big-endian) | chunk...
//! chunk   packed length (4) | packed bytes
//! ```

use std::ops::Range;

use super::{Compressor, DAMAGED, Decoder, PIECE_LEN};
use crate::base::error::{Error, Result};
use crate::base::memory::Lease;
use crate::base::stream::Source;

enum Format {
    Snappy(Box<snap::raw::Encoder>),
    Lz4,
}

pub struct Blocks {
    format: Format,
    raw_len: usize,
    packed: Vec<u8>,
}

impl Blocks {
    pub fn snappy(buffer_len: usize) -> Result<Self> {
        let format = Format::Snappy(Box::new(snap::raw::Encoder::new()));
        Self::new(format, buffer_len, buffer_len / 6 + 32)
    }

    pub fn lz4(buffer_len: usize) -> Result<Self> {
        Self::new(Format::Lz4, buffer_len, buffer_len / 255 + 16)
    }

    fn new(format: Format, buffer_len: usize, growth: usize) -> Result<Self> {
        let raw_len = buffer_len.saturating_sub(growth).min(PIECE_LEN);
        if raw_len == 0 {
            return Err(Error::Invalid(format!(
                "a codec buffer of {buffer_len} bytes is too small"
            )));
        }
        let bound = match format {
            Format::Snappy(_) => snap::raw::max_compress_len(raw_len),
            Format::Lz4 => lz4_flex::block::get_maximum_output_size(raw_len),
        };
        Ok(Self { format, raw_len, packed: vec![0; bound] })
    }
}

impl Compressor for Blocks {
    fn piece_len(&self) -> usize {
        self.raw_len
    }

    fn compress(&mut self, raw: &[u8], _last: bool, out: &mut Vec<u8>) -> Result<()> {
        let packed = &mut self.packed;
        let len = match &mut self.format {
            Format::Snappy(encoder) => encoder.compress(raw, packed).map_err(Error::invalid)?,
            Format::Lz4 => lz4_flex::block::compress_into(raw, packed).map_err(Error::invalid)?,
        };
        out.extend_from_slice(&(raw.len() as u32).to_be_bytes());
        out.extend_from_slice(&(len as u32).to_be_bytes());
        out.extend_from_slice(&packed[..len]);
        Ok(())
    }
}

pub struct BlockDecoder {
    /// Returns the raw length, or `None` if the chunk is damaged or does not fit.
    unpack: fn(&[u8], &mut [u8]) -> Option<usize>,
    /// A raw chunk, then a packed one.
    space: Lease,
    unread: Range<usize>,
    /// The raw bytes of the block that are still packed.
    block_left: usize,
}

impl BlockDecoder {
    pub fn snappy(space: Lease) -> Self {
        let unpack =
            |packed: &[u8], raw: &mut [u8]| snap::raw::Decoder::new().decompress(packed, raw).ok();
        Self { unpack, space, unread: 0..0, block_left: 0 }
    }

    pub fn lz4(space: Lease) -> Self {
        let unpack =
            |packed: &[u8], raw: &mut [u8]| lz4_flex::block::decompress_into(packed, raw).ok();
        Self { unpack, space, unread: 0..0, block_left: 0 }
    }

    fn unpack_chunk(&mut self, input: &mut dyn Source) -> Result<()> {
        let half = self.space.len() / 2;
        let (raw, packed) = self.space.split_at_mut(half);
        let packed = packed.get_mut(..read_length(input)?).ok_or(DAMAGED)?;
        if input.read_fully(packed)? < packed.len() {
            return Err(DAMAGED);
        }
        let len = (self.unpack)(packed, &mut raw[..half.min(self.block_left)]);
        self.unread = 0..len.filter(|&len| len > 0).ok_or(DAMAGED)?;
        self.block_left -= self.unread.len();
        Ok(())
    }
}

impl Decoder for BlockDecoder {
    fn reset(&mut self) -> Result<()> {
        (self.unread, self.block_left) = (0..0, 0);
        Ok(())
    }

    fn read(&mut self, packed: &mut dyn Source, out: &mut [u8]) -> Result<usize> {
        if self.unread.is_empty() {
            if self.block_left == 0 {
                self.block_left = read_length(packed)?;
            }
            if self.block_left > 0 {
                self.unpack_chunk(packed)?;
            }
        }
        let count = (&self.space[self.unread.clone()]).read(out)?;
        self.unread.start += count;
        Ok(count)
    }
}

/// Zero at the end of the input.
fn read_length(input: &mut dyn Source) -> Result<usize> {
    let mut bytes = [0; 4];
    match input.read_fully(&mut bytes)? {
        0 | 4 => Ok(u32::from_be_bytes(bytes) as usize),
        _ => Err(DAMAGED),
    }
}
