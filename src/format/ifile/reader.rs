//! Reads segments as Hadoop's `IFile.Reader` does, and checks them.

use crc32fast::Hasher;

use super::{CHECKSUM_LEN, END_MARKER};
use crate::base::error::{Error, Result};
use crate::base::stream::Source;
use crate::format::codec::{Codec, Decoder};

/// Its blocks are small, because a merge holds a raw and a packed one for each compressed spill.
pub const SPILL_CODEC: Codec = Codec::Lz4 { buffer_len: 32 << 10 };

const WRONG_LENGTH: Error = Error::Damaged("a segment does not have its stated length");

/// After `begin` it is a `Source` of the segment's records. The read that returns the last of them
/// has verified the checksum. Bytes that are no such segment are `Error::Damaged`.
pub struct SegmentReader<S> {
    input: Checksummed<S>,
    pub decoder: Option<Box<dyn Decoder>>,
    records_left: u64,
}

impl<S: Source> SegmentReader<S> {
    pub fn new(stored: S, decoder: Option<Box<dyn Decoder>>) -> Self {
        let input = Checksummed { stored, checksum: None, left: 0 };
        Self { input, decoder, records_left: 0 }
    }

    pub fn stored(&mut self) -> &mut S {
        &mut self.input.stored
    }

    /// The lengths are without the cipher's header. Without `stored_len` the input is the raw bytes
    /// alone, which someone else has decoded and checked. Says whether there are any records.
    pub fn begin(&mut self, stored_len: Option<u64>, raw_len: u64) -> Result<bool> {
        let packed_len =
            stored_len.map_or(Some(u64::MAX), |len| len.checked_sub(CHECKSUM_LEN as u64));
        self.input.left = packed_len.ok_or(WRONG_LENGTH)?;
        self.input.checksum = stored_len.map(|_| Hasher::new());
        self.records_left = raw_len.checked_sub(END_MARKER.len() as u64).ok_or(WRONG_LENGTH)?;
        self.decoder.iter_mut().try_for_each(|decoder| decoder.reset())?;
        if self.records_left == 0 {
            self.end()?;
        }
        Ok(self.records_left > 0)
    }

    fn end(&mut self) -> Result<()> {
        // One byte more shows a segment that goes on.
        let mut rest = [0; END_MARKER.len() + 1];
        let count = Raw(self).read_fully(&mut rest)?;
        let Checksummed { stored, checksum, left } = &mut self.input;
        if count != END_MARKER.len() || (checksum.is_some() && *left > 0) {
            return Err(WRONG_LENGTH);
        }
        if let Some(checksum) = checksum.take() {
            let mut expected = [0; CHECKSUM_LEN];
            if stored.read_fully(&mut expected)? < CHECKSUM_LEN {
                return Err(WRONG_LENGTH);
            }
            if u32::from_be_bytes(expected) != checksum.finalize() {
                return Err(Error::Damaged("checksum error"));
            }
        }
        if rest[..count] == END_MARKER { Ok(()) } else { Err(WRONG_LENGTH) }
    }
}

impl<S: Source> Source for SegmentReader<S> {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let count = self.records_left.min(out.len() as u64) as usize;
        if count > 0 {
            if Raw(self).read_fully(&mut out[..count])? < count {
                return Err(WRONG_LENGTH);
            }
            self.records_left -= count as u64;
            if self.records_left == 0 {
                self.end()?;
            }
        }
        Ok(count)
    }
}

/// The records and the end marker.
struct Raw<'a, S>(&'a mut SegmentReader<S>);

impl<S: Source> Source for Raw<'_, S> {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        match &mut self.0.decoder {
            Some(decoder) => decoder.read(&mut self.0.input, out),
            None => self.0.input.read(out),
        }
    }
}

/// The bytes before the checksum.
struct Checksummed<S> {
    stored: S,
    checksum: Option<Hasher>,
    left: u64,
}

impl<S: Source> Source for Checksummed<S> {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let wanted = self.left.min(out.len() as u64) as usize;
        let count = if wanted > 0 { self.stored.read(&mut out[..wanted])? } else { 0 };
        self.checksum.iter_mut().for_each(|checksum| checksum.update(&out[..count]));
        self.left -= count as u64;
        Ok(count)
    }
}
