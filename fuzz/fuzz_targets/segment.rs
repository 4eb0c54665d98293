//! Reads bytes as one segment of a spill, record by record.

use std::sync::Arc;

use spillway::base::error::Result;
use spillway::base::memory::Pool;
use spillway::base::storage::{OwnedFile, Storage};
use spillway::base::stream::Source;
use spillway::format::ifile::{IndexRecord, SegmentReader, StoredReader};
use spillway::order::run::{Cursor, Run};

use crate::support::disk::Disk;

struct OneSegment(SegmentReader<StoredReader>, IndexRecord);

impl Run for OneSegment {
    fn open(&mut self, _partition: usize) -> Result<bool> {
        self.0.stored().begin_segment(&self.1)?;
        self.0.begin(Some(self.1.stored_len), self.1.raw_len)
    }
}

impl Source for OneSegment {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        self.0.read(out)
    }
}

/// Appends the right checksum, so that the fuzzer gets past it. Returns the records' bytes.
pub fn read(body: &[u8], raw_len: u64) -> Result<Vec<u8>> {
    let stored = [body, &crc32fast::hash(body).to_be_bytes()].concat();
    let stored_len = stored.len() as u64;
    let storage: Arc<dyn Storage> = Arc::new(Disk::sound());
    let (_owned, file) = OwnedFile::create(&storage, "spill".into(), 0)?;
    file.write_all_at(&stored, 0)?;

    // Tiny buffers, so that small inputs reach every refill.
    let mut space = Pool::new(128 << 10)?.lease_up_to(128 << 10).unwrap();
    let stored = StoredReader::new(file, stored_len, None, space.take(64));
    let reader = SegmentReader::new(stored, None);
    let run = OneSegment(reader, IndexRecord { start: 0, raw_len, stored_len });
    let mut cursor = Cursor::new(Box::new(run), space.take(64));

    let (mut records, mut piece) = (Vec::new(), [0; 100]);
    let mut has_record = cursor.open(0)?;
    while has_record {
        cursor.peek_keys(|_| Ok(true))?;
        while let count @ 1.. = cursor.read(&mut piece)? {
            records.extend_from_slice(&piece[..count]);
        }
        has_record = cursor.advance()?;
    }
    Ok(records)
}
