//! Snappy and LZ4 in the framing of Hadoop's `BlockCompressorStream`, one chunk to a block.
//!
//! ```text
//! raw length (4, big-endian, never 0) | packed length (4) | packed bytes
//! ```

use super::{Compressor, PIECE_LEN};
use crate::base::error::{Error, Result};

pub const HEADER_LEN: usize = 8;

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

/// The raw and the packed length of a block.
pub fn parse_header(header: [u8; HEADER_LEN]) -> (usize, usize) {
    let both = u64::from_be_bytes(header);
    ((both >> 32) as usize, both as u32 as usize)
}

/// Whether `packed` is an LZ4 block that fills `raw` exactly.
pub fn unpack_lz4(packed: &[u8], raw: &mut [u8]) -> bool {
    lz4_flex::block::decompress_into(packed, raw).is_ok_and(|len| len == raw.len())
}
