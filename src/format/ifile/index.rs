//! The index of an IFile, as Hadoop's `SpillRecord` stores it.
//!
//! ```text
//! for each partition   start (8) | raw length (8) | stored length (8), all big-endian
//! then                 CRC-32 of the above, as 8 bytes
//! ```

use std::ops::Range;

use crate::base::error::Result;
use crate::base::storage::OpenFile;

pub const RECORD_LEN: usize = 24;
const CHECKSUM_LEN: usize = 8;
/// An index on disk is never held in memory whole.
pub const RECORDS_PER_PIECE: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct IndexRecord {
    pub start: u64,
    /// Records and end marker before compression, plus the cipher's header.
    pub raw_len: u64,
    pub stored_len: u64,
}

impl IndexRecord {
    pub fn end(&self) -> u64 {
        self.start.saturating_add(self.stored_len)
    }
}

pub fn file_len(partitions: usize) -> u64 {
    (partitions * RECORD_LEN + CHECKSUM_LEN) as u64
}

pub fn write(file: OpenFile, index: &[IndexRecord]) -> Result<()> {
    let mut checksum = crc32fast::Hasher::new();
    let mut offset = 0;
    for piece in index.chunks(16 * RECORDS_PER_PIECE) {
        let numbers = piece.iter().flat_map(|entry| [entry.start, entry.raw_len, entry.stored_len]);
        let bytes: Vec<u8> = numbers.flat_map(u64::to_be_bytes).collect();
        checksum.update(&bytes);
        file.write_all_at(&bytes, offset)?;
        offset += bytes.len() as u64;
    }
    file.write_all_at(&u64::from(checksum.finalize()).to_be_bytes(), offset)?;
    file.close()
}

/// Checks the whole file, so that `read` can then take any part of it on trust.
pub fn verify(file: &OpenFile, partitions: usize) -> Result<()> {
    let mut checksum = crc32fast::Hasher::new();
    let step = 16 * RECORDS_PER_PIECE;
    for first in (0..partitions).step_by(step) {
        checksum.update(&read_bytes(file, first..partitions.min(first + step))?);
    }
    let mut expected = [0; CHECKSUM_LEN];
    file.read_exact_at(&mut expected, (partitions * RECORD_LEN) as u64)?;
    if u64::from_be_bytes(expected) != u64::from(checksum.finalize()) {
        return Err(file.corrupt("checksum error"));
    }
    Ok(())
}

pub fn read(file: &OpenFile, partitions: Range<usize>) -> Result<Vec<IndexRecord>> {
    let bytes = read_bytes(file, partitions)?;
    let records = bytes.as_chunks::<8>().0.as_chunks::<3>().0.iter().map(|numbers| {
        let [start, raw_len, stored_len] = numbers.map(u64::from_be_bytes);
        IndexRecord { start, raw_len, stored_len }
    });
    Ok(records.collect())
}

fn read_bytes(file: &OpenFile, partitions: Range<usize>) -> Result<Vec<u8>> {
    let mut bytes = vec![0; partitions.len() * RECORD_LEN];
    file.read_exact_at(&mut bytes, (partitions.start * RECORD_LEN) as u64)?;
    Ok(bytes)
}
