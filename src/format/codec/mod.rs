//! Compression in the formats of Hadoop's codecs.

pub mod block;
mod deflate;
mod zstd;

use std::sync::Arc;

use crate::base::error::Result;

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
}
