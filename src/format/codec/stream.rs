//! Decodes formats that are a stream with an end, of which a segment may have several.

use std::ops::Range;

use super::{DAMAGED, Decoder};
use crate::base::error::Result;
use crate::base::stream::Source;

const INPUT_LEN: usize = 64 << 10;

/// What one call of a library did.
pub struct Advance {
    pub consumed: usize,
    pub produced: usize,
    pub has_ended: bool,
}

pub trait StreamFormat: Send {
    fn restart(&mut self) -> Result<()>;

    /// `None` if the stream is damaged.
    fn decode(&mut self, packed: &[u8], out: &mut [u8]) -> Option<Advance>;
}

pub struct StreamDecoder<F> {
    format: F,
    input: Vec<u8>,
    unread: Range<usize>,
    is_between_streams: bool,
}

impl<F> StreamDecoder<F> {
    pub fn new(format: F) -> Self {
        Self { format, input: vec![0; INPUT_LEN], unread: 0..0, is_between_streams: true }
    }
}

impl<F: StreamFormat> Decoder for StreamDecoder<F> {
    fn reset(&mut self) -> Result<()> {
        (self.unread, self.is_between_streams) = (0..0, true);
        Ok(())
    }

    fn read(&mut self, packed: &mut dyn Source, out: &mut [u8]) -> Result<usize> {
        loop {
            if self.unread.is_empty() {
                self.unread = 0..packed.read(&mut self.input)?;
            }
            if self.is_between_streams {
                if self.unread.is_empty() {
                    return Ok(0);
                }
                self.format.restart()?;
            }
            let step = self.format.decode(&self.input[self.unread.clone()], out).ok_or(DAMAGED)?;
            self.unread.start += step.consumed;
            self.is_between_streams = step.has_ended;
            if step.produced > 0 {
                return Ok(step.produced);
            }
            if step.consumed == 0 && !step.has_ended {
                return Err(DAMAGED);
            }
        }
    }
}
