//! A record that does not fit the buffer streams to a file, and becomes a run of its own.

use super::{Index, Spill, Standing};
use crate::base::error::Result;
use crate::base::storage::{OpenFile, OwnedFile};
use crate::base::stream::{Sink, Source};
use crate::format::ifile::{SPILL_CODEC, SegmentWriter};
use crate::format::record;
use crate::format::record::Contents;
use crate::order::partition_sizes::PartitionSizes;
use crate::task::Task;

/// A `Sink` for the record's key and then its value.
pub struct SingleRecord {
    file: OwnedFile,
    open: OpenFile,
    writer: SegmentWriter,
    is_compressed: bool,
}

impl SingleRecord {
    pub fn begin(task: &Task, least_len: usize) -> Result<Self> {
        // The disk is chosen before the length is known, so like Hadoop this asks for a buffer's size.
        let size = least_len.max(task.settings.pool_len) as u64;
        let (file, open, is_compressed) = super::create(task, size)?;
        let mut writer = task.segment_writer(&open, 0, is_compressed.then_some(&SPILL_CODEC))?;
        writer.begin()?;
        Ok(Self { file, open, writer, is_compressed })
    }

    pub fn end(mut self, task: &Task, partition: usize, key_len: usize) -> Result<Spill> {
        let len = self.writer.records_len();
        let header = record::header(key_len, len as usize - key_len);
        let mut sizes = PartitionSizes::new(task.settings.partitions);
        sizes.add(partition, header.len() as u64 + len);
        let segment = self.writer.end()?;
        self.writer.finish()?;
        self.open.close()?;
        task.stats.spilled_records.add(1);
        task.stats.spills.add(1);
        Ok(Spill {
            file: self.file,
            file_len: segment.end(),
            index: Index::SingleRecord { partition, segment, header },
            is_compressed: self.is_compressed,
            contents: Contents { records: 1, longest_key: key_len },
            sizes,
            standing: Standing::Sure,
        })
    }
}

impl Sink for SingleRecord {
    fn copy_from(&mut self, source: &mut dyn Source) -> Result<()> {
        self.writer.copy_from(source)
    }
}
