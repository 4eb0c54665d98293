//! Writes segments as Hadoop's `IFile.Writer` does: codec, then checksum, then `stored`.

use std::sync::Arc;

use crc32fast::Hasher;

use super::{END_MARKER, IndexRecord, StoredWriter, padding};
use crate::base::error::Result;
use crate::base::memory::{Lease, Pool};
use crate::base::stream::{Sink, Source};
use crate::format::codec::{Codec, Compressor};

/// Between `begin` and `end` it is a `Sink` for the records of one partition.
pub struct SegmentWriter {
    out: Checksummed,
    packer: Option<Packer>,
    start: u64,
    raw_len: u64,
}

impl SegmentWriter {
    pub fn new(stored: StoredWriter, codec: Option<&Codec>, pool: &Arc<Pool>) -> Result<Self> {
        let packer = codec.map(|codec| Packer::new(codec, pool)).transpose()?;
        Ok(Self {
            out: Checksummed { stored, checksum: Hasher::new() },
            packer,
            start: 0,
            raw_len: 0,
        })
    }

    pub fn begin(&mut self) -> Result<()> {
        self.start = self.out.stored.position();
        self.raw_len = 0;
        self.out.checksum.reset();
        self.out.stored.begin_segment()
    }

    /// The bytes of records in the current segment.
    pub fn records_len(&self) -> u64 {
        self.raw_len
    }

    pub fn end(&mut self) -> Result<IndexRecord> {
        self.write(&END_MARKER)?;
        if let Some(packer) = &mut self.packer {
            packer.pack(true, &mut self.out)?;
        }
        let Checksummed { stored, checksum } = &mut self.out;
        stored.write(&checksum.clone().finalize().to_be_bytes())?;
        Ok(IndexRecord {
            start: self.start,
            raw_len: self.raw_len + padding(stored.is_encrypted()),
            stored_len: stored.position() - self.start,
        })
    }

    /// Nothing is sure to be in the file before this is called.
    pub fn finish(mut self) -> Result<StoredWriter> {
        self.out.stored.flush()?;
        Ok(self.out.stored)
    }
}

impl Sink for SegmentWriter {
    fn copy_from(&mut self, source: &mut dyn Source) -> Result<()> {
        let before = self.out.stored.position();
        self.raw_len += match &mut self.packer {
            Some(packer) => packer.copy(source, &mut self.out)?,
            None => self.out.copy_from(source).map(|()| self.out.stored.position() - before)?,
        };
        Ok(())
    }
}

struct Checksummed {
    stored: StoredWriter,
    checksum: Hasher,
}

impl Sink for Checksummed {
    fn copy_from(&mut self, source: &mut dyn Source) -> Result<()> {
        self.stored.copy_inspecting(source, |bytes| self.checksum.update(bytes))
    }
}

/// Gathers raw bytes into the pieces that a compressor takes.
struct Packer {
    compressor: Box<dyn Compressor>,
    /// One byte longer than a piece: a piece is packed only once it is known not to be the last.
    raw: Lease,
    filled: usize,
    packed: Vec<u8>,
}

impl Packer {
    fn new(codec: &Codec, pool: &Arc<Pool>) -> Result<Self> {
        let compressor = codec.compressor()?;
        let raw = pool.lease_beside(compressor.piece_len() + 1)?;
        Ok(Self { compressor, raw, filled: 0, packed: Vec::new() })
    }

    fn copy(&mut self, source: &mut dyn Source, out: &mut Checksummed) -> Result<u64> {
        let mut total = 0;
        loop {
            let count = source.read(&mut self.raw[self.filled..])?;
            if count == 0 {
                return Ok(total);
            }
            total += count as u64;
            self.filled += count;
            if self.filled == self.raw.len() {
                self.pack(false, out)?;
            }
        }
    }

    fn pack(&mut self, last: bool, out: &mut Checksummed) -> Result<()> {
        let len = self.filled.min(self.raw.len() - 1);
        self.packed.clear();
        self.compressor.compress(&self.raw[..len], last, &mut self.packed)?;
        self.raw.copy_within(len..self.filled, 0);
        self.filled -= len;
        out.write(&self.packed)
    }
}
