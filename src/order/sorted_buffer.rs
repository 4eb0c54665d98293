//! A buffer as a run: sort a partition's entries, then gather its records.

use std::ops::Range;

use crate::base::error::Result;
use crate::base::stream::Source;
use crate::format::record::copy_at_least;
use crate::order::buffer::{PREFETCH_DISTANCE, Partitions, Sorting};
use crate::order::run::Run;
use crate::order::sort::Sorter;
use crate::task::StepProgress;

pub struct SortedBuffer<'a> {
    partitions: Partitions<'a>,
    sorter: Box<dyn Sorter + 'a>,
    progress: &'a StepProgress<'a>,
    unread: Range<usize>,
    /// The bytes of a record that the last read had no room for.
    carried: Range<usize>,
}

impl<'a> SortedBuffer<'a> {
    pub fn new(
        partitions: Partitions<'a>,
        sorter: Box<dyn Sorter + 'a>,
        progress: &'a StepProgress,
    ) -> Self {
        Self { partitions, sorter, progress, unread: 0..0, carried: 0..0 }
    }
}

impl Run for SortedBuffer<'_> {
    fn open(&mut self, partition: usize) -> Result<bool> {
        self.unread = self.partitions.range(partition);
        self.carried = 0..0;
        let Partitions { records, entries, scratch, sorting, .. } = &mut self.partitions;
        if self.unread.len() > 1 && *sorting != Sorting::Done {
            let entries = &mut entries[self.unread.clone()];
            if *sorting == Sorting::Abandoned {
                self.sorter.take_over(records, entries);
            }
            let sort = || self.sorter.sort(records, entries, scratch, &|| self.progress.advance(0));
            self.progress.task.stats.sort_nanos.time(sort)?;
        }
        Ok(!self.unread.is_empty())
    }
}

impl Source for SortedBuffer<'_> {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let (records, entries) = (self.partitions.records, &*self.partitions.entries);
        let mut filled = 0;
        if self.carried.is_empty() {
            let mut unread = self.unread.clone();
            for index in unread.by_ref() {
                if let Some(ahead) = entries.get(index + PREFETCH_DISTANCE) {
                    ahead.prefetch(records);
                }
                let span = entries[index].span(records);
                if span.len() > out.len() - filled {
                    self.carried = span;
                    break;
                }
                copy_at_least(&records[span.start..], &mut out[filled..], span.len());
                filled += span.len();
            }
            self.unread = unread;
        }
        let count = (&records[self.carried.clone()]).read(&mut out[filled..])?;
        self.carried.start += count;
        Ok(filled + count)
    }
}
