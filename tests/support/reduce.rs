//! Segments as a map would send them, and a shuffle to take them.

use std::sync::Arc;

use spillway::base::error::Result;
use spillway::format::codec::Codec;
use spillway::shuffle::{Header, Shuffle};
use spillway::task::Task;

use super::disk::Disk;
use super::{Job, Record, Threads, frame, unframe};

#[derive(Clone)]
pub struct Segment {
    pub stored: Vec<u8>,
    pub raw_len: u64,
}

impl Segment {
    pub fn of(records: &[Record], codec: Option<&Codec>) -> Self {
        let mut raw: Vec<u8> =
            records.iter().flat_map(|record| frame(&record.key, &record.value)).collect();
        raw.extend([0xFF, 0xFF]);
        let Some(codec) = codec else { return Self::sealed(&raw, raw.len() as u64) };
        let (mut compressor, mut packed) = (codec.compressor().unwrap(), Vec::new());
        let mut pieces = raw.chunks(compressor.piece_len()).peekable();
        while let Some(piece) = pieces.next() {
            compressor.compress(piece, pieces.peek().is_none(), &mut packed).unwrap();
        }
        Self::sealed(&packed, raw.len() as u64)
    }

    /// Any bytes, with the right checksum.
    pub fn sealed(body: &[u8], raw_len: u64) -> Self {
        Self { stored: [body, &crc32fast::hash(body).to_be_bytes()].concat(), raw_len }
    }
}

pub struct Reduce {
    pub shuffle: Shuffle,
    pub task: Arc<Task>,
    threads: Arc<Threads>,
}

impl Reduce {
    /// The job's map settings give the order and the codec.
    pub fn new(mut job: Job, disk: &Disk) -> Self {
        job.task.partitions = 1;
        let threads = Arc::<Threads>::default();
        let task = Arc::new(
            Task::new(job.task, Arc::clone(&threads) as _, Arc::new(disk.clone())).unwrap(),
        );
        Self {
            shuffle: Shuffle::new(Arc::clone(&task), job.map.order, job.map.codec),
            task,
            threads,
        }
    }

    /// A segment that is accepted must have been read to its end, and no further.
    pub fn fetch(&self, segment: &Segment) -> Result<u64> {
        let header =
            Header { stored_len: Some(segment.stored.len() as u64), raw_len: segment.raw_len };
        let wire = [&segment.stored[..], b"next"].concat();
        let mut unread = &wire[..];
        self.shuffle.fetch(&mut unread, header).inspect(|_| assert_eq!(unread, b"next"))
    }

    /// Fetches and commits these, and reads all that has been committed.
    pub fn complete(&self, segments: &[Segment]) -> Result<Vec<Record>> {
        segments.iter().try_for_each(|segment| self.shuffle.commit(self.fetch(segment)?))?;
        self.shuffle.finish()?;
        let mut bytes = Vec::new();
        let mut take = |piece: &[u8]| {
            bytes.extend_from_slice(piece);
            Ok(())
        };
        while self.shuffle.read(70_000, &mut take)? > 0 {}
        Ok(unframe(&bytes, 0))
    }
}

impl Drop for Reduce {
    fn drop(&mut self) {
        self.task.fail(spillway::base::error::Error::Cancelled);
        self.threads.join_all();
    }
}
