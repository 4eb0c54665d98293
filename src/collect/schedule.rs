//! When the combiner may run, and how many spills a job may have, by Hadoop's bufferfuls.
//!
//! A task with fewer than max(2, `minspills`) of them passes each record through the combiner
//! once, with the rest of its bufferful, and many jobs work only so. Until the task is known to
//! have more, the schedule is *strict*. From then on any buffer of ours may be combined.

use crate::base::error::{Error, Result};
use crate::collect::hadoop_buffer::{HadoopBuffer, Place};
use crate::collect::settings::MapSettings;

pub struct Schedule {
    buffer: HadoopBuffer,
    combined_twice_from: u64,
    spill_limit: u64,
    most_spills: u64,
    /// No setting of the job's depends on a count beyond this.
    counts_until: u64,
}

impl Schedule {
    pub fn new(settings: &MapSettings) -> Self {
        let combined_twice_from = settings.min_spills.max(2);
        // Below a share of a half, Hadoop's bufferfuls grow while it spills, so it may have fewer.
        let slack = (0.5 / settings.spill_share).ceil() as u64;
        let most_spills = settings.spill_limit.map(|limit| limit.saturating_mul(slack));
        let counts = [
            settings.combiner.as_ref().map(|_| combined_twice_from),
            (settings.write_limit.is_some() || settings.order.layout.is_none()).then_some(2),
            most_spills.map(|most| most.saturating_add(1)),
        ];
        Self {
            buffer: HadoopBuffer::new(settings.configured_len, settings.spill_share),
            combined_twice_from,
            spill_limit: settings.spill_limit.unwrap_or(0),
            most_spills: most_spills.unwrap_or(u64::MAX),
            counts_until: counts.into_iter().flatten().max().unwrap_or(0),
        }
    }

    /// Whether `add` needs to see further records.
    pub fn is_counting(&self) -> bool {
        self.buffer.spills() < self.counts_until
    }

    /// Whether Hadoop's collector would have more than one spill, and so a merge.
    pub fn has_merge(&self) -> bool {
        self.buffer.spills() > 1
    }

    pub fn combines_at_merge(&self) -> bool {
        self.buffer.spills() >= self.combined_twice_from
    }

    /// Fails, in the words of Hadoop's collector, once the job's limit is passed.
    #[inline]
    pub fn add(&mut self, key_len: usize, value_len: usize) -> Result<Place> {
        let place = self.buffer.add(key_len, value_len);
        if self.buffer.spills() > self.most_spills {
            return Err(Error::Invalid(format!(
                "Too many spill files got created, control it with \
                 mapreduce.task.spill.files.count.limit, current value: {}, current spill count: {}",
                self.spill_limit,
                self.spill_limit + 1
            )));
        }
        Ok(place)
    }
}
