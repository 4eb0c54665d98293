//! One thread's part of a step: consecutive partitions, from one run to one writer.

use std::ops::Range;

use super::Combine;
use crate::base::error::Result;
use crate::base::stream::{Sink, Source};
use crate::format::ifile::{IndexRecord, SegmentWriter, StoredWriter};
use crate::format::record::Contents;
use crate::order::partition_sizes::PartitionSizes;
use crate::order::run::Run;
use crate::task::StepProgress;

const BYTES_PER_REPORT: u64 = 1 << 20;
const PARTITIONS_PER_REPORT: usize = 256;

pub struct Lane<'a> {
    run: Box<dyn Run + 'a>,
    partitions: Range<usize>,
    progress: &'a StepProgress<'a>,
    since_report: u64,
}

impl<'a> Lane<'a> {
    pub fn new(
        run: Box<dyn Run + 'a>,
        partitions: Range<usize>,
        progress: &'a StepProgress,
    ) -> Self {
        Self { run, partitions, progress, since_report: 0 }
    }

    /// Fills `index`. Returns what the combiner wrote (records that are merely copied are not
    /// counted), the partitions' sizes, and the writer for appending.
    pub fn write(
        mut self,
        mut writer: SegmentWriter,
        combine: Option<Combine>,
        index: &mut [IndexRecord],
    ) -> Result<((Contents, PartitionSizes), StoredWriter)> {
        let mut contents = Contents::default();
        let mut sizes = PartitionSizes::new(self.progress.task.settings.partitions);
        for (partition, segment) in self.partitions.clone().zip(index) {
            let has_records = self.open(partition)?;
            writer.begin()?;
            match combine.filter(|combine| has_records || combine.empty_partitions_too) {
                Some(Combine { combiner, .. }) => {
                    contents = contents.and(combiner.combine(&mut self, &mut writer)?);
                    // A combiner may stop early, but what it did read must pass its checksum.
                    self.skip_rest()?;
                    self.advance()?;
                }
                None => writer.copy_from(&mut self)?,
            }
            sizes.add(partition, writer.records_len());
            *segment = writer.end()?;
        }
        Ok(((contents, sizes), writer.finish()?))
    }

    /// Reads everything and keeps nothing.
    pub fn discard(mut self) -> Result<()> {
        self.partitions
            .clone()
            .try_for_each(|partition| self.open(partition).and_then(|_| self.skip_rest()))
    }

    fn open(&mut self, partition: usize) -> Result<bool> {
        if partition.is_multiple_of(PARTITIONS_PER_REPORT) {
            self.advance()?;
        }
        self.run.open(partition)
    }

    fn skip_rest(&mut self) -> Result<()> {
        let mut skipped = [0; 4096];
        while self.read(&mut skipped)? > 0 {}
        Ok(())
    }

    fn advance(&mut self) -> Result<()> {
        self.progress.advance(std::mem::take(&mut self.since_report))
    }
}

impl Source for Lane<'_> {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let count = self.run.read(out)?;
        self.since_report += count as u64;
        if self.since_report >= BYTES_PER_REPORT {
            self.advance()?;
        }
        Ok(count)
    }
}
