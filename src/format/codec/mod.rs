//! Compression in the formats of Hadoop's codecs.

mod block;
mod deflate;
mod stream;
mod zstd;

use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::memory::{Lease, Pool};
use crate::base::stream::Source;
use stream::StreamDecoder;

/// How many raw bytes a compressor takes at a time, unless its format says otherwise.
const PIECE_LEN: usize = 256 << 10;

/// Compresses one segment after another.
pub trait Compressor: Send {
    /// The most that `compress` accepts.
    fn piece_len(&self) -> usize {
        PIECE_LEN
    }

    /// Appends to `out` what is ready. `raw` is never empty; `last` ends the segment.
    fn compress(&mut self, raw: &[u8], last: bool, out: &mut Vec<u8>) -> Result<()>;
}

/// Decodes one segment after another.
pub trait Decoder: Send {
    /// Comes before each segment.
    fn reset(&mut self) -> Result<()>;

    /// Reads like a `Source`, from a segment that is all of `packed`. What the codec cannot have
    /// written is `Error::Damaged`.
    fn read(&mut self, packed: &mut dyn Source, out: &mut [u8]) -> Result<usize>;
}

const DAMAGED: Error = Error::Damaged("the compressed data is damaged");

/// A codec that only the job has. Its compressors are used one at a time.
pub trait JobCodec: Send + Sync {
    fn compressor(&self) -> Result<Box<dyn Compressor>>;
}

#[derive(Clone)]
pub enum Codec {
    Zlib {
        level: u32,
    },
    Gzip {
        level: u32,
    },
    /// `buffer_len` is the reader's buffer, which a block must fit both raw and compressed.
    Snappy {
        buffer_len: usize,
    },
    Lz4 {
        buffer_len: usize,
    },
    Zstd {
        level: i32,
    },
    Job(Arc<dyn JobCodec>),
}

impl Codec {
    pub fn compressor(&self) -> Result<Box<dyn Compressor>> {
        Ok(match *self {
            Self::Zlib { level } => Box::new(deflate::Deflate::zlib(level)),
            Self::Gzip { level } => Box::new(deflate::Deflate::gzip(level)),
            Self::Snappy { buffer_len } => Box::new(block::Blocks::snappy(buffer_len)?),
            Self::Lz4 { buffer_len } => Box::new(block::Blocks::lz4(buffer_len)?),
            Self::Zstd { level } => Box::new(zstd::Zstd::new(level)?),
            Self::Job(ref codec) => codec.compressor()?,
        })
    }

    /// The job's own codec has none, since the host decodes for it.
    pub fn decoder(&self, pool: &Arc<Pool>) -> Result<Option<Box<dyn Decoder>>> {
        let space = || pool.lease_beside(self.decoder_len());
        Ok(Some(match *self {
            Self::Zlib { .. } => Box::new(StreamDecoder::new(deflate::Inflate::zlib())),
            Self::Gzip { .. } => Box::new(StreamDecoder::new(deflate::Inflate::gzip())),
            Self::Snappy { .. } => Box::new(block::BlockDecoder::snappy(space()?)),
            Self::Lz4 { .. } => lz4_decoder(space()?),
            Self::Zstd { .. } => Box::new(StreamDecoder::new(zstd::Unzstd::new()?)),
            Self::Job(_) => return Ok(None),
        }))
    }

    /// The memory of a decoder. For zstd that is with the window of its default level.
    pub const fn decoder_len(&self) -> usize {
        match *self {
            Self::Zlib { .. } | Self::Gzip { .. } | Self::Job(_) => 128 << 10,
            Self::Snappy { buffer_len } | Self::Lz4 { buffer_len } => 2 * buffer_len,
            Self::Zstd { .. } => 2560 << 10,
        }
    }
}

/// `space` has the codec's `decoder_len`.
pub fn lz4_decoder(space: Lease) -> Box<dyn Decoder> {
    Box::new(block::BlockDecoder::lz4(space))
}
