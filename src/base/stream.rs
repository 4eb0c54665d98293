//! The byte stream that every stage pulls from the one before it.

use crate::base::error::Result;

pub trait Source {
    /// Fills the start of `out`, which is not empty, and says how much. Zero is the end. The rest
    /// of `out` may be overwritten too.
    fn read(&mut self, out: &mut [u8]) -> Result<usize>;

    /// Reads until `out` is full or the stream ends.
    fn read_fully(&mut self, out: &mut [u8]) -> Result<usize> {
        let mut filled = 0;
        while filled < out.len() {
            match self.read(&mut out[filled..])? {
                0 => break,
                count => filled += count,
            }
        }
        Ok(filled)
    }
}

impl Source for &[u8] {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let (taken, rest) = self.split_at(self.len().min(out.len()));
        out[..taken.len()].copy_from_slice(taken);
        *self = rest;
        Ok(taken.len())
    }
}

impl Source for &mut (dyn Source + '_) {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        (**self).read(out)
    }
}

pub trait Sink {
    /// Takes all that is left in `source`.
    fn copy_from(&mut self, source: &mut dyn Source) -> Result<()>;

    fn write(&mut self, mut bytes: &[u8]) -> Result<()> {
        self.copy_from(&mut bytes)
    }
}
