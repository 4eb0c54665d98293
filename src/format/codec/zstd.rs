//! One zstd frame to a segment: readers before Hadoop 3.2.3 stop after the first.

use zstd::zstd_safe::zstd_sys::ZSTD_EndDirective::{ZSTD_e_continue, ZSTD_e_end};
use zstd::zstd_safe::{CCtx, CParameter, InBuffer, OutBuffer, get_error_name};

use super::Compressor;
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

fn failure(code: usize) -> Error {
    Error::Invalid(format!("zstd: {}", get_error_name(code)))
}
