//! A record that does not fit the buffer streams to a file, and becomes a run of its own.

use super::{Index, Spill};
use crate::error::Result;
use crate::ifile::{SPILL_CODEC, SegmentWriter};
use crate::profile::Profile;
use crate::storage::OwnedFile;
use crate::stream::{Sink, Source};
use crate::task::Task;

pub struct LoneRecord {
    file: OwnedFile,
    writer: SegmentWriter,
}

impl LoneRecord {
    pub fn begin(task: &Task, expected_len: u64) -> Result<Self> {
        let (file, open) = task.create_spill_file(expected_len)?;
        let codec = task.settings.codec.as_ref().map(|_| SPILL_CODEC);
        let mut writer = task.segment_writer(&open, 0, codec.as_ref())?;
        writer.begin()?;
        Ok(Self { file, writer })
    }

    pub fn end(mut self, task: &Task, header: Vec<u8>, partition: usize) -> Result<Spill> {
        let mut profile = Profile::default();
        profile.add(
            partition,
            task.settings.partitions,
            header.len() as u64 + self.writer.records_len(),
        );
        let segment = self.writer.end()?;
        self.writer.finish()?;
        task.stats.spilled_records.add(1);
        task.stats.spills.add(1);
        Ok(Spill {
            file: self.file,
            file_len: segment.end(),
            index: Index::Lone { partition, segment, header },
            is_compressed: task.settings.codec.is_some(),
            records: 1,
            profile,
            is_guessed: false,
        })
    }
}

impl Sink for LoneRecord {
    fn copy_from(&mut self, source: &mut dyn Source) -> Result<()> {
        self.writer.copy_from(source)
    }
}
