//! The spills of a task and the order they are in: how buffers join them, and how they become
//! `file.out`. One thread owns the backlog at a time.

use std::sync::Arc;

use crate::buffer::{Buffer, Placed};
use crate::drain::{Combine, Drain, Inputs};
use crate::error::{Error, Result};
use crate::ifile::{SPILL_CODEC, index};
use crate::learn::learn_layout;
use crate::order::Order;
use crate::settings::Settings;
use crate::spill::Spill;
use crate::storage::OwnedFile;
use crate::task::Task;

const MOST_FAN_IN: usize = 256;
/// Beyond this many, spills are merged as they come, so that their bookkeeping stays bounded.
const MOST_SPILLS: usize = 2048;
/// Hadoop's own guess at a segment's overhead, for choosing a disk.
const SEGMENT_SIZE_HINT: u64 = 150;

pub struct Backlog {
    task: Arc<Task>,
    order: Order,
    /// The first bufferful may teach a better order than the comparator.
    may_learn: bool,
    spills: Vec<Spill>,
}

impl Backlog {
    pub fn new(task: Arc<Task>) -> Self {
        let Settings { layout, comparator, .. } = &task.settings;
        let order = layout.as_ref().map_or_else(|| Order::by(comparator), Order::known);
        Self { may_learn: layout.is_none(), task, order, spills: Vec::new() }
    }

    pub fn order(&self) -> &Order {
        &self.order
    }

    pub fn adopt(&mut self, spills: Vec<Spill>) {
        self.spills.extend(spills);
    }

    pub fn place(&mut self, buffer: Buffer) -> Result<Placed> {
        if std::mem::take(&mut self.may_learn)
            && let Some(layout) = learn_layout(&*self.task.settings.comparator, &buffer)
        {
            self.order = Order::learned(layout);
        }
        self.task.stats.sort_nanos.time(|| self.order.place(buffer))
    }

    pub fn spill(&mut self, mut buffer: Placed, may_use_two_lanes: bool) -> Result<()> {
        loop {
            let inputs = Inputs { buffer: Some(&mut buffer), spills: &[], read_space: 0 };
            match self.write_spill(inputs, Combine::NonEmpty, may_use_two_lanes) {
                Err(Error::Disorder) => self.drop_guess(Some(&mut buffer)),
                result => break result?,
            }
        }
        self.task.stats.spills.add(1);
        Ok(())
    }

    /// Uses no more of the pool than the mapper's next buffer leaves.
    pub fn limit_spill_count(&mut self) -> Result<()> {
        while self.spills.len() > MOST_SPILLS {
            let read_space = self.task.settings.pool_len / 4;
            self.merge_smallest(self.fan_in(read_space), read_space)?;
        }
        Ok(())
    }

    /// The spills that a dropped guess left in the wrong order.
    pub fn take_unsorted(&mut self) -> Vec<Spill> {
        let is_dropped = !self.order.is_guess();
        self.spills.extract_if(.., |spill| spill.is_guessed && is_dropped).collect()
    }

    /// Writes `file.out` and its index, and returns the former's length. `None` means that a guess
    /// turned out wrong: the backlog then holds every record, and wants `take_unsorted` fed back.
    pub fn write_output(
        &mut self,
        mut last: Option<Placed>,
        combine_at_merge: bool,
    ) -> Result<Option<u64>> {
        loop {
            let has_unsorted =
                !self.order.is_guess() && self.spills.iter().any(|spill| spill.is_guessed);
            let must_spill = has_unsorted
                || self.task.settings.combiner.is_some()
                || self.spills.len() >= self.fan_in(self.task.pool.available())
                || self.task.pool.available() < self.task.settings.pool_len / 4;
            if let Some(buffer) = last.take_if(|_| must_spill && !self.spills.is_empty()) {
                self.spill(buffer, true)?;
                continue;
            }
            if has_unsorted {
                return Ok(None);
            }
            self.merge_until_one_round_is_left()?;
            match self.write_final(last.as_mut(), combine_at_merge) {
                Err(Error::Disorder) => self.drop_guess(last.as_mut()),
                result => return result.map(Some),
            }
        }
    }

    /// Removing a large file takes a while, so two threads share the work.
    pub fn remove_spills(&mut self) -> Result<()> {
        let mut spills = std::mem::take(&mut self.spills);
        if spills.len() < 2 || !self.task.settings.parallel {
            return Ok(());
        }
        let others = spills.split_off(spills.len() / 2);
        self.task.host.run_beside(Box::new(|| drop(others)), &mut || spills.clear())
    }

    fn drop_guess(&mut self, buffer: Option<&mut Placed>) {
        log::info!(
            "Dropped the order {}: the job's comparator disagreed, and takes over",
            self.order
        );
        self.order = Order::by(&self.task.settings.comparator);
        buffer.into_iter().for_each(|buffer| buffer.is_sorted = false);
    }

    fn fan_in(&self, read_space: usize) -> usize {
        let limit = MOST_FAN_IN
            .min(self.task.settings.merge_factor)
            .min(self.task.storage.open_file_budget());
        (read_space / Spill::least_read_space(&self.spills)).min(limit).max(2)
    }

    fn merge_until_one_round_is_left(&mut self) -> Result<()> {
        loop {
            let read_space = self.task.pool.available();
            let fan_in = self.fan_in(read_space);
            if self.spills.len() <= fan_in {
                return Ok(());
            }
            // A first round of just the right size lets every later one be full.
            self.merge_smallest((self.spills.len() - 2) % (fan_in - 1) + 2, read_space)?;
        }
    }

    fn merge_smallest(&mut self, count: usize, read_space: usize) -> Result<()> {
        self.spills.sort_by_key(|spill| std::cmp::Reverse(spill.profile.total()));
        let spills = self.spills.split_off(self.spills.len() - count);
        let stats = Arc::clone(&self.task.stats);
        stats.merge_rounds.add(1);
        let inputs = Inputs { buffer: None, spills: &spills, read_space };
        stats.merge_nanos.time(|| self.write_spill(inputs, Combine::None, true))
    }

    fn write_spill(
        &mut self,
        inputs: Inputs,
        combine: Combine,
        may_use_two_lanes: bool,
    ) -> Result<()> {
        let task = &*self.task;
        let size = self.size_hint(&inputs);
        let is_compressed = task.settings.codec.is_some()
            && task.stats.bytes_written.get() + size > task.settings.plain_spill_len;
        let codec = is_compressed.then_some(SPILL_CODEC);
        let drain = Drain {
            task,
            order: &self.order,
            combine,
            codec: codec.as_ref(),
            is_output: false,
            may_use_two_lanes,
        };
        let is_guessed = (self.order.is_guess() && !drain.combines())
            || inputs.spills.iter().any(|spill| spill.is_guessed);

        let (owned, file) = task.create_spill_file(size)?;
        let mut spill = Spill::new(owned, drain.write(inputs, &file)?, is_compressed, is_guessed);
        if self.spills.iter().map(Spill::cached_index_len).sum::<usize>()
            >= task.settings.index_cache_len
        {
            spill.move_index_to_file(task)?;
        }
        task.stats.spilled_records.add(spill.records);
        self.spills.push(spill);
        task.report(0.0)
    }

    fn write_final(&self, buffer: Option<&mut Placed>, combine_at_merge: bool) -> Result<u64> {
        let task = &*self.task;
        let is_merge = self.spills.len() + usize::from(buffer.is_some()) > 1;
        let combine = match (self.spills.is_empty(), is_merge && combine_at_merge) {
            (true, _) => Combine::NonEmpty,
            (false, true) => Combine::All,
            (false, false) => Combine::None,
        };
        let codec = task.settings.codec.as_ref();
        let drain = Drain {
            task,
            order: &self.order,
            combine,
            codec,
            is_output: true,
            may_use_two_lanes: true,
        };
        let inputs = Inputs { buffer, spills: &self.spills, read_space: task.pool.available() };

        let [data_path, index_path] = task.host.output_paths(self.size_hint(&inputs))?;
        let (data, data_file) =
            OwnedFile::create(&task.storage, data_path, task.settings.output_mode)?;
        let written = task.stats.merge_nanos.time(|| drain.write(inputs, &data_file))?;
        let (index, index_file) =
            OwnedFile::create(&task.storage, index_path, task.settings.output_mode)?;
        index::write(&index_file, &written.index)?;
        task.report(1.0)?;

        task.stats.spilled_records.add(written.records);
        task.stats.merge_rounds.add(is_merge.into());
        data.keep();
        index.keep();
        Ok(written.index.last().map_or(0, |last| last.end()))
    }

    fn size_hint(&self, inputs: &Inputs) -> u64 {
        inputs.profile().total() + self.task.settings.partitions as u64 * SEGMENT_SIZE_HINT
    }
}
