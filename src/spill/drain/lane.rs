//! One thread's part of a drain: consecutive partitions, from one run to one writer.

use std::ops::Range;

use super::Combine;
use crate::base::error::Result;
use crate::base::stream::{Sink, Source};
use crate::format::ifile::{IndexRecord, SegmentWriter, StoredWriter};
use crate::order::profile::Profile;
use crate::order::run::Run;
use crate::task::Pulse;
use crate::task::host::Contents;

const BYTES_PER_BEAT: u64 = 1 << 20;
const PARTITIONS_PER_BEAT: usize = 256;

pub struct Lane<'a> {
    run: Box<dyn Run + 'a>,
    partitions: Range<usize>,
    pulse: &'a Pulse<'a>,
    since_beat: u64,
}

impl<'a> Lane<'a> {
    pub fn new(run: Box<dyn Run + 'a>, partitions: Range<usize>, pulse: &'a Pulse) -> Self {
        Self { run, partitions, pulse, since_beat: 0 }
    }

    /// Fills `index`. Only what a combiner wrote is in the contents. The writer is returned to
    /// append with.
    pub fn write(
        mut self,
        mut writer: SegmentWriter,
        combine: Option<Combine>,
        index: &mut [IndexRecord],
    ) -> Result<((Contents, Profile), StoredWriter)> {
        let mut contents = Contents::default();
        let mut profile = Profile::new(self.pulse.task.settings.partitions);
        for (partition, segment) in self.partitions.clone().zip(index) {
            let has_records = self.open(partition)?;
            writer.begin()?;
            match combine.filter(|combine| has_records || combine.empty_partitions_too) {
                Some(Combine { combiner, .. }) => {
                    contents = contents.and(combiner.combine(&mut self, &mut writer)?);
                    // A combiner may stop early, but what it did read must pass its checksum.
                    self.skip_rest()?;
                    self.beat()?;
                }
                None => writer.copy_from(&mut self)?,
            }
            profile.add(partition, writer.records_len());
            *segment = writer.end()?;
        }
        Ok(((contents, profile), writer.finish()?))
    }

    /// Reads everything and keeps nothing.
    pub fn discard(mut self) -> Result<()> {
        self.partitions
            .clone()
            .try_for_each(|partition| self.open(partition).and_then(|_| self.skip_rest()))
    }

    fn open(&mut self, partition: usize) -> Result<bool> {
        if partition.is_multiple_of(PARTITIONS_PER_BEAT) {
            self.beat()?;
        }
        self.run.open(partition)
    }

    fn skip_rest(&mut self) -> Result<()> {
        let mut skipped = [0; 4096];
        while self.read(&mut skipped)? > 0 {}
        Ok(())
    }

    fn beat(&mut self) -> Result<()> {
        self.pulse.beat(std::mem::take(&mut self.since_beat))
    }
}

impl Source for Lane<'_> {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let count = self.run.read(out)?;
        self.since_beat += count as u64;
        if self.since_beat >= BYTES_PER_BEAT {
            self.beat()?;
        }
        Ok(count)
    }
}
