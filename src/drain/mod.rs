//! The one step behind a spill, a merge round and `file.out`: runs, through an order and perhaps
//! a combiner, into an IFile. It leaves its inputs as they are, so a step can be done again.
//!
//! A large step is cut between two partitions into two *lanes*, for two threads.

mod lane;
mod tail;

use std::ops::Range;
use std::sync::mpsc;

use crate::buffer::{Partitions, Placed};
use crate::codec::Codec;
use crate::error::{Error, Result, catch_panic};
use crate::ifile::segment_overhead;
use crate::learn::Proof;
use crate::memory::Lease;
use crate::order::Order;
use crate::profile::{Cut, Profile};
use crate::run::{Cursor, Run};
use crate::spill::{OpenSpill, Spill, Written};
use crate::storage::OpenFile;
use crate::task::{Pulse, Task};
use lane::Lane;

/// A smaller step is over before a second thread would pay for itself.
const LEAST_BYTES_FOR_TWO_LANES: u64 = 2 << 20;
/// More read space for each input would only fall out of the cache.
const MOST_READ_SPACE: usize = 256 << 10;
const PROOF_WINDOW_LEN: usize = 64 << 10;

/// Which partitions go through the combiner, if the job has one.
#[derive(Clone, Copy, PartialEq)]
pub enum Combine {
    None,
    NonEmpty,
    All,
}

pub struct Inputs<'a> {
    pub buffer: Option<&'a mut Placed>,
    pub spills: &'a [Spill],
    /// The most of the pool that may be leased for reading.
    pub read_space: usize,
}

impl Inputs<'_> {
    pub fn profile(&self) -> Profile {
        let mut profile = self.buffer.as_deref().map(Placed::profile).unwrap_or_default();
        self.spills.iter().for_each(|spill| profile.include(&spill.profile));
        profile
    }

    fn count(&self) -> usize {
        self.spills.len() + usize::from(self.buffer.is_some())
    }

    fn records(&self) -> u64 {
        let buffered = self.buffer.as_deref().map_or(0, Placed::record_count);
        buffered as u64 + self.spills.iter().map(|spill| spill.records).sum::<u64>()
    }
}

pub struct Drain<'a> {
    pub task: &'a Task,
    pub order: &'a Order,
    pub combine: Combine,
    pub codec: Option<&'a Codec>,
    /// Whether reducers will read the file.
    pub is_output: bool,
    pub may_use_two_lanes: bool,
}

impl Drain<'_> {
    pub fn combines(&self) -> bool {
        self.combine != Combine::None && self.task.settings.combiner.is_some()
    }

    /// Fails with `Error::Disorder` if the order is a guess that the comparator rejects. No
    /// combiner has then seen a record of this step.
    pub fn write(&self, mut inputs: Inputs, file: &OpenFile) -> Result<Written> {
        let must_prove = self.order.is_guess() && (self.is_output || self.combines());
        if must_prove && self.combines() {
            let pulse = Pulse::new(self.task, None);
            let (first, second) = self.lanes(&mut inputs, true, &pulse)?;
            self.run_both(&pulse, || first.discard(), second.map(|(lane, _)| || lane.discard()))?;
            inputs.buffer.iter_mut().for_each(|buffer| buffer.is_sorted = true);
        }
        let (records, total) = (inputs.records(), inputs.profile().total());
        if total >= LEAST_BYTES_FOR_TWO_LANES
            && let Some(len) = self.stored_len(total, self.task.settings.partitions)
        {
            file.expect_len(len);
        }
        let pulse = Pulse::new(self.task, self.is_output.then_some(total));
        let lanes = self.lanes(&mut inputs, must_prove && !self.combines(), &pulse)?;
        let written = self.write_lanes(lanes, file, &pulse)?;
        Ok(Written { records: if self.combines() { written.records } else { records }, ..written })
    }

    /// What `bytes` of input in so many partitions will take in the file, if that is known.
    fn stored_len(&self, bytes: u64, partitions: usize) -> Option<u64> {
        let framing = partitions as u64 * segment_overhead(self.task.settings.cipher.is_some());
        (self.codec.is_none() && !self.combines()).then_some(bytes + framing)
    }

    fn write_lanes(
        &self,
        (first, second): (Lane, Option<(Lane, Cut)>),
        file: &OpenFile,
        pulse: &Pulse,
    ) -> Result<Written> {
        let task = self.task;
        let write = |lane: Lane, file: &OpenFile, position| {
            lane.write(task.segment_writer(file, position, self.codec)?, self.combine)
        };
        let second = second.map(|(lane, cut)| {
            move || {
                if let Some(position) = self.stored_len(cut.bytes_before, cut.partition) {
                    return Ok((write(lane, file, position)?.0, None));
                }
                let (tail, tail_file) = task.create_spill_file(cut.bytes_before)?;
                Ok((write(lane, &tail_file, 0)?.0, Some(tail)))
            }
        });
        let ((mut written, stored), second) =
            self.run_both(pulse, || write(first, file, 0), second)?;
        if let Some((mut rest, tail)) = second {
            if let Some(tail) = tail {
                tail::append(&tail, &mut rest.index, stored, pulse)?;
            }
            assert_eq!(written.index.last().map(|last| last.end()), Some(rest.index[0].start));
            written.index.append(&mut rest.index);
            written.records += rest.records;
            written.profile.include(&rest.profile);
        }
        Ok(written)
    }

    fn lanes<'a>(
        &'a self,
        inputs: &'a mut Inputs,
        prove: bool,
        pulse: &'a Pulse,
    ) -> Result<(Lane<'a>, Option<(Lane<'a>, Cut)>)> {
        let partitions = self.task.settings.partitions;
        let (profile, count) = (inputs.profile(), inputs.count());
        let mut space = None;
        if !inputs.spills.is_empty() {
            let most = 2 * count * (MOST_READ_SPACE + Spill::least_read_space(inputs.spills));
            space = self.task.pool.lease_up_to(inputs.read_space.min(most));
        }
        let space_len = space.as_ref().map_or(0, |space| space.len());
        let is_worth_two = self.may_use_two_lanes
            && self.task.settings.parallel
            && !matches!(self.codec, Some(Codec::Job(_)))
            && profile.total() >= LEAST_BYTES_FOR_TWO_LANES
            && (inputs.spills.is_empty()
                || space_len >= 2 * count * Spill::least_read_space(inputs.spills));
        let cut = profile.halve(partitions).filter(|_| is_worth_two);
        let boundary = cut.as_ref().map_or(partitions, |cut| cut.partition);
        let share = space_len / (count.max(1) * (1 + usize::from(cut.is_some()))) / 64 * 64;

        let spills =
            inputs.spills.iter().map(|spill| spill.open(self.task)).collect::<Result<Vec<_>>>()?;
        let [before, after] = match &mut inputs.buffer {
            Some(buffer) => buffer.split(boundary).map(Some),
            None => [None, None],
        };
        let mut lane = |range: Range<usize>, buffer| -> Result<Lane<'a>> {
            let spaces = space.iter_mut().flat_map(|space| (0..count).map(|_| space.take(share)));
            let mut run = self.run(buffer, &spills, spaces.collect(), pulse);
            if prove {
                let window = self.task.pool.lease_beside(PROOF_WINDOW_LEN)?;
                run =
                    Box::new(Proof::new(&*self.task.settings.comparator, Cursor::new(run, window)));
            }
            Ok(Lane::new(run, range, pulse))
        };
        let first = lane(0..boundary, before)?;
        let second =
            cut.map(|cut| lane(boundary..partitions, after).map(|lane| (lane, cut))).transpose()?;
        Ok((first, second))
    }

    /// If there are spills, `spaces` has a lease for each input.
    fn run<'a>(
        &'a self,
        buffer: Option<Partitions<'a>>,
        spills: &[OpenSpill<'a>],
        mut spaces: Vec<Lease>,
        pulse: &'a Pulse,
    ) -> Box<dyn Run + 'a> {
        let mut runs: Vec<_> =
            spills.iter().zip(&mut spaces).map(|(spill, space)| spill.run(space)).collect();
        runs.extend(buffer.map(|partitions| self.order.sort(partitions, pulse)));
        if runs.len() == 1 {
            return runs.remove(0);
        }
        assert_eq!(runs.len(), spaces.len());
        let cursors = runs.into_iter().zip(spaces).map(|(run, window)| Cursor::new(run, window));
        self.order.merge(cursors.collect())
    }

    /// Runs `second` on another thread. If either fails the other stops, and the failure that came
    /// first is returned.
    fn run_both<A, B: Send>(
        &self,
        pulse: &Pulse,
        first: impl FnOnce() -> Result<A>,
        second: Option<impl FnOnce() -> Result<B> + Send>,
    ) -> Result<(A, Option<B>)> {
        let Some(second) = second else { return Ok((first()?, None)) };
        let (sender, receiver) = mpsc::channel();
        let helper =
            move || drop(sender.send(catch_panic(second).map_err(|error| pulse.stop(error))));
        let (mut first, mut both) = (Some(first), Err(Error::Cancelled));
        self.task.host.run_beside(Box::new(helper), &mut || {
            if let Some(first) = first.take() {
                both = catch_panic(|| Ok((first()?, Some(self.task.wait_for(&receiver)?))))
                    .map_err(|error| pulse.stop(error));
                if both.as_ref().is_err_and(|error| !matches!(error, Error::Disorder)) {
                    self.task.host.interrupt_workers();
                }
            }
        })?;
        both
    }
}
