//! A spill as a run. Its file stays open across partitions, and is read in order.

use super::{Index, Spill};
use crate::base::error::{Error, Result};
use crate::base::memory::Lease;
use crate::base::storage::OpenFile;
use crate::base::stream::Source;
use crate::format::codec::lz4_decoder;
use crate::format::ifile::{IndexRecord, SPILL_CODEC, SegmentReader, StoredReader, index, padding};
use crate::order::run::Run;
use crate::task::Task;

pub struct OpenSpill<'a> {
    spill: &'a Spill,
    task: &'a Task,
    file: OpenFile,
}

impl Spill {
    pub fn open<'a>(&'a self, task: &'a Task) -> Result<OpenSpill<'a>> {
        if let Index::File(index) = &self.index {
            index::verify(&index.open()?, task.settings.partitions)?;
        }
        Ok(OpenSpill { spill: self, task, file: self.file.open()? })
    }
}

impl<'a> OpenSpill<'a> {
    /// Takes its buffers out of `space`, and leaves most of it. Runs of one spill are independent.
    pub fn run(&self, space: &mut Lease) -> Box<dyn Run + 'a> {
        let decoder =
            self.spill.is_compressed.then(|| lz4_decoder(space.take(SPILL_CODEC.decoder_len())));
        let stored =
            self.task.stored_reader(&self.file, self.spill.file_len, space.take(space.len() / 4));
        Box::new(SpillRun {
            index: &self.spill.index,
            partitions: self.task.settings.partitions,
            reader: SegmentReader::new(stored, decoder),
            loaded: Vec::new(),
            first_loaded: 0,
            header: &[],
            has_records: false,
        })
    }
}

struct SpillRun<'a> {
    index: &'a Index,
    partitions: usize,
    reader: SegmentReader<StoredReader>,
    /// A piece of an index file.
    loaded: Vec<IndexRecord>,
    first_loaded: usize,
    /// What is unread of a single-record spill's header.
    header: &'a [u8],
    has_records: bool,
}

impl SpillRun<'_> {
    fn begin(&mut self, segment: IndexRecord) -> Result<bool> {
        let stored = self.reader.stored();
        stored.begin_segment(&segment)?;
        let raw_len = segment.raw_len.saturating_sub(padding(stored.is_encrypted()));
        let stored_len = stored.remaining();
        self.reader.begin(Some(stored_len), raw_len).map_err(|error| self.naming_file(error))
    }

    fn naming_file(&mut self, error: Error) -> Error {
        match error {
            Error::Damaged(finding) => self.reader.stored().corrupt(finding),
            other => other,
        }
    }
}

impl Run for SpillRun<'_> {
    fn open(&mut self, partition: usize) -> Result<bool> {
        self.has_records = match self.index {
            Index::Cached(records) => self.begin(records[partition])?,
            Index::File(file) => {
                if partition >= self.first_loaded + self.loaded.len() {
                    let piece =
                        partition..self.partitions.min(partition + index::RECORDS_PER_PIECE);
                    (self.loaded, self.first_loaded) =
                        (index::read(&file.open()?, piece)?, partition);
                }
                self.begin(self.loaded[partition - self.first_loaded])?
            }
            Index::SingleRecord { partition: own, segment, header } if *own == partition => {
                self.header = header;
                self.begin(*segment)?;
                true
            }
            Index::SingleRecord { .. } => false,
        };
        Ok(self.has_records)
    }
}

impl Source for SpillRun<'_> {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        match (self.has_records, self.header) {
            (false, _) => Ok(0),
            (true, []) => self.reader.read(out).map_err(|error| self.naming_file(error)),
            (true, _) => self.header.read(out),
        }
    }
}
