//! A record that does not fit the buffer streams to a file, and becomes a run of its own.

use super::{Index, SegmentFile, Spill, Standing};
use crate::base::error::Result;
use crate::base::stream::{Sink, Source};
use crate::format::record::{self, Contents};
use crate::order::partition_sizes::PartitionSizes;
use crate::task::Task;

/// A `Sink` for the record's key and then its value.
pub struct SingleRecord(SegmentFile);

impl SingleRecord {
    pub fn begin(task: &Task, least_len: usize) -> Result<Self> {
        // The disk is chosen before the length is known, so like Hadoop this asks for a buffer's size.
        SegmentFile::create(task, least_len.max(task.settings.pool_len) as u64).map(Self)
    }

    pub fn end(self, task: &Task, partition: usize, key_len: usize) -> Result<Spill> {
        let (len, is_compressed) = (self.0.written_len(), self.0.is_compressed);
        let header = record::header(key_len, len as usize - key_len);
        let mut sizes = PartitionSizes::new(task.settings.partitions);
        sizes.add(partition, header.len() as u64 + len);
        let (file, segment) = self.0.close()?;
        task.stats.spilled_records.add(1);
        task.stats.spills.add(1);
        Ok(Spill {
            file,
            file_len: segment.end(),
            index: Index::SingleRecord { partition, segment, header },
            is_compressed,
            contents: Contents { records: 1, longest_key: key_len },
            sizes,
            standing: Standing::Sure,
        })
    }
}

impl Sink for SingleRecord {
    fn copy_from(&mut self, source: &mut dyn Source) -> Result<()> {
        self.0.copy_from(source)
    }
}
