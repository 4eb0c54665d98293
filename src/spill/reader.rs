//! A spill as a run. Its file stays open across partitions, and is read in order.

use super::{Index, Spill};
use crate::base::error::Result;
use crate::base::memory::Lease;
use crate::base::storage::OpenFile;
use crate::base::stream::Source;
use crate::format::ifile::{IndexRecord, SegmentReader, index};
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
        let block_space = self.spill.is_compressed.then(|| space.take(SegmentReader::BLOCK_SPACE));
        let stored =
            self.task.stored_reader(&self.file, self.spill.file_len, space.take(space.len() / 4));
        Box::new(SpillRun {
            index: &self.spill.index,
            partitions: self.task.settings.partitions,
            reader: SegmentReader::new(stored, block_space),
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
    reader: SegmentReader,
    /// A piece of an index file.
    loaded: Vec<IndexRecord>,
    first_loaded: usize,
    /// What is unread of a single-record spill's header.
    header: &'a [u8],
    has_records: bool,
}

impl Run for SpillRun<'_> {
    fn open(&mut self, partition: usize) -> Result<bool> {
        self.has_records = match self.index {
            Index::Cached(records) => self.reader.begin(&records[partition])?,
            Index::File(file) => {
                if partition >= self.first_loaded + self.loaded.len() {
                    let piece =
                        partition..self.partitions.min(partition + index::RECORDS_PER_PIECE);
                    (self.loaded, self.first_loaded) =
                        (index::read(&file.open()?, piece)?, partition);
                }
                self.reader.begin(&self.loaded[partition - self.first_loaded])?
            }
            Index::SingleRecord { partition: own, segment, header } if *own == partition => {
                self.header = header;
                self.reader.begin(segment)?;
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
            (true, []) => self.reader.read(out),
            (true, _) => self.header.read(out),
        }
    }
}
