//! One zlib stream (`DefaultCodec`, `DeflateCodec`) or gzip member (`GzipCodec`) to a segment.

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};

use super::Compressor;
use super::stream::{Advance, StreamFormat};
use crate::base::error::{Error, Result};

const WINDOW_BITS: u8 = 15;

pub struct Deflate(Compress);

impl Deflate {
    pub fn zlib(level: u32) -> Self {
        Self(Compress::new(compression(level), true))
    }

    pub fn gzip(level: u32) -> Self {
        Self(Compress::new_gzip(compression(level), WINDOW_BITS))
    }
}

/// Level 1 of zlib-rs is a cruder algorithm than zlib's, and its level 2 the nearest to that.
fn compression(level: u32) -> Compression {
    Compression::new(if level == 1 { 2 } else { level })
}

impl Compressor for Deflate {
    fn compress(&mut self, mut raw: &[u8], last: bool, out: &mut Vec<u8>) -> Result<()> {
        let flush = if last { FlushCompress::Finish } else { FlushCompress::None };
        while last || !raw.is_empty() {
            out.reserve(raw.len() / 2 + 4096);
            let before = self.0.total_in();
            let status = self.0.compress_vec(raw, out, flush).map_err(Error::invalid)?;
            raw = &raw[(self.0.total_in() - before) as usize..];
            if status == Status::StreamEnd {
                self.0.reset();
                break;
            }
        }
        Ok(())
    }
}

pub struct Inflate {
    state: Decompress,
    is_gzip: bool,
}

impl Inflate {
    pub fn zlib() -> Self {
        Self { state: Decompress::new(true), is_gzip: false }
    }

    pub fn gzip() -> Self {
        Self { state: Decompress::new_gzip(WINDOW_BITS), is_gzip: true }
    }
}

impl StreamFormat for Inflate {
    /// The library's own reset forgets that it is gzip.
    fn restart(&mut self) -> Result<()> {
        *self = if self.is_gzip { Self::gzip() } else { Self::zlib() };
        Ok(())
    }

    fn decode(&mut self, packed: &[u8], out: &mut [u8]) -> Option<Advance> {
        let (consumed, produced) = (self.state.total_in(), self.state.total_out());
        let status = self.state.decompress(packed, out, FlushDecompress::None).ok()?;
        Some(Advance {
            consumed: (self.state.total_in() - consumed) as usize,
            produced: (self.state.total_out() - produced) as usize,
            has_ended: status == Status::StreamEnd,
        })
    }
}
