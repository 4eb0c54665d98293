//! Takes full buffers to spills, and the spills to `file.out`. One thread owns it at a time.
//!
//! ```text
//! buffer --> uncombined spills --+
//!    |                           +--> combiner --> combined spills --> [combiner] --> file.out
//!    +---------------------------+
//! ```
//!
//! Without a combiner, or with only one of Hadoop's bufferfuls, the uncombined spills and the last
//! buffer become `file.out` in one step. Only uncombined records are ever sorted again, so only
//! they may rest on a guess that is not proven.

use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::collect::output::write_output;
use crate::collect::recover::sort_again;
use crate::collect::settings::MapSettings;
use crate::collect::write_limit::{WriteAccount, share_of};
use crate::order::buffer::{Buffer, Placed, Sorting};
use crate::order::{Order, OrderChoice};
use crate::spill::rounds::SpillSet;
use crate::spill::write::{Combine, Inputs, WriteStep};
use crate::spill::{Spill, Standing};
use crate::task::Task;

/// The records that have arrived since the last time.
#[derive(Default)]
pub struct Handover {
    pub buffer: Option<Buffer>,
    /// Large records that belong with the buffer.
    pub uncombined: Vec<Spill>,
    /// Large records that the combiner sees only in the last merge, if it runs there.
    pub past_combiner: Vec<Spill>,
    /// As `Schedule` says of all records so far.
    pub has_merge: bool,
    pub combines_at_merge: bool,
}

pub struct Spiller {
    task: Arc<Task>,
    settings: Arc<MapSettings>,
    choice: OrderChoice,
    buffer: Option<Placed>,
    uncombined: SpillSet,
    combined: SpillSet,
    account: WriteAccount,
    may_use_two_lanes: bool,
}

impl Spiller {
    pub fn new(task: Arc<Task>, settings: Arc<MapSettings>) -> Self {
        Self {
            choice: OrderChoice::new(settings.order.clone()),
            task,
            settings,
            buffer: None,
            uncombined: SpillSet::new(false),
            combined: SpillSet::new(true),
            account: WriteAccount::default(),
            may_use_two_lanes: true,
        }
    }

    pub fn order(&self) -> &Order {
        self.choice.order()
    }

    /// Guesses an order, if it is time to, and returns the one that the records will get.
    pub fn study(&mut self, records: &Handover) -> &Order {
        if let Some(buffer) = &records.buffer {
            self.choice.study(buffer.record_count(), buffer.keys());
        }
        self.order()
    }

    /// With `combines`, these and all earlier uncombined records pass the combiner in one run.
    pub fn spill(
        &mut self,
        records: Handover,
        combines: bool,
        may_use_two_lanes: bool,
    ) -> Result<()> {
        let (has_merge, is_strict) = (records.has_merge, !records.combines_at_merge);
        self.may_use_two_lanes = may_use_two_lanes;
        self.take(records)?;
        if combines {
            self.retrying(|spiller| spiller.combine(is_strict))?;
        } else {
            self.retrying(Self::spill_buffer)?;
        }
        self.retrying(|Self { task, choice, uncombined, combined, .. }| {
            uncombined.limit_count(task, choice.order())?;
            combined.limit_count(task, choice.order())
        })?;
        if has_merge { self.account.pay(&self.settings) } else { Ok(()) }
    }

    /// Writes `file.out` and its index, removes the spills, and returns the former's length.
    pub fn finish(&mut self, records: Handover) -> Result<u64> {
        let (has_merge, combines_at_merge) = (records.has_merge, records.combines_at_merge);
        self.may_use_two_lanes = true;
        self.take(records)?;
        let is_combined = !self.combined.spills.is_empty();
        if is_combined {
            self.retrying(|spiller| spiller.combine(!combines_at_merge))?;
        }
        if has_merge {
            self.account.pay(&self.settings)?;
        }
        let output_len = self.retrying(|spiller| {
            spiller.ready_uncombined()?;
            let Self { task, settings, choice, buffer, uncombined, combined, .. } = spiller;
            combined.merge_until_one_round_is_left(task, choice.order())?;
            let combiner =
                settings.combiner.as_deref().filter(|_| !is_combined || combines_at_merge);
            let combine =
                combiner.map(|combiner| Combine { combiner, empty_partitions_too: is_combined });
            let spills = if is_combined { &combined.spills } else { &uncombined.spills };
            let step = WriteStep { combine, ..WriteStep::plain(task, choice.order()) };
            write_output(
                step,
                Inputs { buffer: buffer.as_mut(), spills, held: Vec::new() },
                settings,
            )
        })?;
        self.uncombined.remove(&self.task);
        self.combined.remove(&self.task);
        Ok(output_len)
    }

    fn take(&mut self, records: Handover) -> Result<()> {
        // Hadoop runs the job's code for a single bufferful on the mapper's own thread.
        self.task.confine_job_code(!records.has_merge);
        self.study(&records);
        let is_first_spill = |_: &&Spill| self.settings.combiner.is_none();
        for spill in records.uncombined.iter().filter(is_first_spill).chain(&records.past_combiner)
        {
            let share = share_of(&spill.sizes, &self.settings);
            self.account.note((&self.task, &self.settings, self.choice.order()), spill, share)?;
        }
        self.uncombined.spills.extend(records.uncombined);
        self.combined.spills.extend(records.past_combiner);
        if let Some(buffer) = records.buffer {
            self.buffer = Some(self.task.stats.sort_nanos.time(|| self.order().place(buffer))?);
        }
        Ok(())
    }

    /// Runs a step until no guess is refuted in it. A step must leave every record where it was,
    /// or else have moved it for good.
    fn retrying<T>(&mut self, step: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        loop {
            match self.sort_refuted_again().and_then(|()| step(self)) {
                Err(Error::Disorder(pair)) => self.choice.refute(pair.as_deref()),
                result => return result,
            }
            self.buffer.iter_mut().for_each(|buffer| buffer.sorting = Sorting::Abandoned);
            for spill in &mut self.uncombined.spills {
                if spill.standing == Standing::Guessed {
                    spill.standing = Standing::Refuted;
                }
            }
        }
    }

    fn sort_refuted_again(&mut self) -> Result<()> {
        let is_refuted = |spill: &Spill| spill.standing == Standing::Refuted;
        while let Some(index) = self.uncombined.spills.iter().position(is_refuted) {
            // Sorting needs the buffer's memory.
            self.spill_buffer()?;
            let sorted = sort_again(&self.task, self.order(), &self.uncombined.spills[index])?;
            self.uncombined.spills.splice(index..=index, sorted);
        }
        Ok(())
    }

    fn spill_buffer(&mut self) -> Result<()> {
        let Self { task, settings, choice, may_use_two_lanes, .. } = self;
        let Some(buffer) = &mut self.buffer else { return Ok(()) };
        let step = WriteStep {
            may_use_two_lanes: *may_use_two_lanes,
            ..WriteStep::plain(task, choice.order())
        };
        let spill =
            step.write_spill(Inputs { buffer: Some(buffer), spills: &[], held: Vec::new() })?;
        self.buffer = None;
        if settings.combiner.is_none() {
            // Our smaller spills compress worse than Hadoop's.
            let share =
                if settings.codec.is_some() { share_of(&spill.sizes, settings) } else { 1.0 };
            self.account.note((task, settings, choice.order()), &spill, share)?;
        }
        task.stats.spills.add(1);
        self.uncombined.spills.push(spill);
        Ok(())
    }

    /// Makes the buffer and the uncombined spills fit one merge.
    fn ready_uncombined(&mut self) -> Result<()> {
        if let Some(buffer) = &self.buffer
            && !self.uncombined.spills.is_empty()
            && !self.uncombined.has_room_for(&self.task, &[buffer.contents().longest_key])
        {
            self.spill_buffer()?;
        }
        self.uncombined.merge_until_one_round_is_left(&self.task, self.choice.order())
    }

    /// With `is_whole_bufferful`, Hadoop's collector would write the very same spill.
    fn combine(&mut self, is_whole_bufferful: bool) -> Result<()> {
        self.ready_uncombined()?;
        let Self { task, settings, choice, buffer, uncombined, may_use_two_lanes, .. } = self;
        let inputs =
            Inputs { buffer: buffer.as_mut(), spills: &uncombined.spills, held: Vec::new() };
        let Some(combiner) = settings.combiner.as_deref().filter(|_| inputs.count() > 0) else {
            return Ok(());
        };
        let share = share_of(&inputs.sizes(task), settings);
        let step = WriteStep {
            combine: Some(Combine { combiner, empty_partitions_too: false }),
            may_use_two_lanes: *may_use_two_lanes,
            ..WriteStep::plain(task, choice.order())
        };
        let spill = step.write_spill(inputs)?;
        *buffer = None;
        uncombined.spills.clear();
        let share = if is_whole_bufferful { 1.0 } else { share };
        self.account.note((task, settings, choice.order()), &spill, share)?;
        task.stats.spills.add(1);
        self.combined.spills.push(spill);
        Ok(())
    }
}
