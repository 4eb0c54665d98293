//! One zstd frame to a segment: readers before Hadoop 3.2.3 stop after the first.

use zstd::zstd_safe::zstd_sys::ZSTD_EndDirective::{ZSTD_e_continue, ZSTD_e_end};
use zstd::zstd_safe::{
    CCtx, CParameter, DCtx, InBuffer, OutBuffer, ResetDirective, get_error_name,
};

use super::Compressor;
use super::stream::{Advance, StreamFormat};
use crate::base::error::{Error, Result};

/// Above this level zstd would choose tables that break the bound on native memory.
const LAST_SMALL_LEVEL: i32 = 4;
const SMALL_TABLES: [CParameter; 3] =
    [CParameter::WindowLog(21), CParameter::HashLog(18), CParameter::ChainLog(18)];

pub struct Zstd(CCtx<'static>);

impl Zstd {
    pub fn new(level: i32) -> Result<Self> {
        let mut context =
            CCtx::try_create().ok_or_else(|| Error::invalid("zstd: out of memory"))?;
        context.set_parameter(CParameter::CompressionLevel(level)).map_err(failure)?;
        if level > LAST_SMALL_LEVEL {
            for parameter in SMALL_TABLES {
                context.set_parameter(parameter).map_err(failure)?;
            }
        }
        Ok(Self(context))
    }
}

impl Compressor for Zstd {
    fn compress(&mut self, raw: &[u8], last: bool, out: &mut Vec<u8>) -> Result<()> {
        let directive = if last { ZSTD_e_end } else { ZSTD_e_continue };
        let mut input = InBuffer::around(raw);
        loop {
            out.reserve(raw.len() / 2 + 4096);
            let filled = out.len();
            let mut output = OutBuffer::around_pos(out, filled);
            let unflushed =
                self.0.compress_stream2(&mut output, &mut input, directive).map_err(failure)?;
            if input.pos() == raw.len() && (!last || unflushed == 0) {
                return Ok(());
            }
        }
    }
}

/// It keeps the library's limit on the window, as Hadoop's reader does.
pub struct Unzstd(DCtx<'static>);

impl Unzstd {
    pub fn new() -> Result<Self> {
        DCtx::try_create().map(Self).ok_or_else(|| Error::invalid("zstd: out of memory"))
    }
}

impl StreamFormat for Unzstd {
    fn restart(&mut self) -> Result<()> {
        self.0.reset(ResetDirective::SessionOnly).map(drop).map_err(failure)
    }

    fn decode(&mut self, packed: &[u8], out: &mut [u8]) -> Option<Advance> {
        let (mut input, mut output) = (InBuffer::around(packed), OutBuffer::around(out));
        let wanted = self.0.decompress_stream(&mut output, &mut input).ok()?;
        Some(Advance { consumed: input.pos(), produced: output.pos(), has_ended: wanted == 0 })
    }
}

fn failure(code: usize) -> Error {
    Error::Invalid(format!("zstd: {}", get_error_name(code)))
}
