//! A spill of one segment, whose bytes are written as they arrive.

use super::{Spill, Standing, Written};
use crate::base::error::Result;
use crate::base::storage::{OpenFile, OwnedFile};
use crate::base::stream::{Sink, Source};
use crate::format::ifile::{IndexRecord, SPILL_CODEC, SegmentWriter};
use crate::format::record::Contents;
use crate::order::partition_sizes::PartitionSizes;
use crate::task::Task;

pub struct SegmentFile {
    file: OwnedFile,
    open: OpenFile,
    writer: SegmentWriter,
    pub(super) is_compressed: bool,
}

impl SegmentFile {
    /// A disk is chosen for `size` bytes.
    pub fn create(task: &Task, size: u64) -> Result<Self> {
        let (file, open, is_compressed) = super::create(task, size)?;
        let mut writer = task.segment_writer(&open, 0, is_compressed.then_some(&SPILL_CODEC))?;
        writer.begin()?;
        Ok(Self { file, open, writer, is_compressed })
    }

    pub fn written_len(&self) -> u64 {
        self.writer.records_len()
    }

    /// For a task with one partition, if what was written is records.
    pub fn into_spill(self, task: &Task, contents: Contents) -> Result<Spill> {
        let (mut sizes, is_compressed) = (PartitionSizes::new(1), self.is_compressed);
        sizes.add(0, self.written_len());
        let (file, segment) = self.close()?;
        let written = Written { index: vec![segment], contents, sizes };
        Spill::new(task, file, written, is_compressed, Standing::Sure)
    }

    pub(super) fn close(mut self) -> Result<(OwnedFile, IndexRecord)> {
        let segment = self.writer.end()?;
        self.writer.finish()?;
        self.open.close()?;
        Ok((self.file, segment))
    }
}

impl Sink for SegmentFile {
    fn copy_from(&mut self, source: &mut dyn Source) -> Result<()> {
        self.writer.copy_from(source)
    }
}
