//! Hadoop's IFile and its index.
//!
//! ```text
//! file      one segment for each partition
//! segment   codec(records, FF FF) | CRC-32 of the bytes before it (4, big-endian)
//! stored    the segment, or with encryption:
//!           its offset in the file (8, big-endian) | IV (16) | cipher(segment)
//! ```
//!
//! `stored` handles the last line, `writer` and `reader` the one above it.

pub mod index;
mod reader;
mod stored;
mod writer;

pub use index::IndexRecord;
pub use reader::{SPILL_CODEC, SegmentReader};
pub use stored::{StoredReader, StoredWriter};
pub use writer::SegmentWriter;

const END_MARKER: [u8; 2] = [0xFF, 0xFF];
const CHECKSUM_LEN: usize = 4;
const CIPHER_HEADER_LEN: u64 = 24;

/// What a segment without a codec adds to its records.
pub fn segment_overhead(encrypted: bool) -> u64 {
    (END_MARKER.len() + CHECKSUM_LEN) as u64 + padding(encrypted)
}

/// What encryption adds to both lengths in the index.
pub fn padding(encrypted: bool) -> u64 {
    if encrypted { CIPHER_HEADER_LEN } else { 0 }
}
