//! The last merge, a batch at a time.
//!
//! With a known order a worker merges ahead of the reducer. Any other order calls the job's
//! comparator, which the reducer often shares, so that merge runs on the reducer's own thread.

use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use super::holding::Holding;
use crate::base::error::{Result, catch_panic};
use crate::order::Order;
use crate::order::run::Run;
use crate::spill::rounds::SpillSet;
use crate::spill::write::Inputs;
use crate::task::Task;

const BATCH_LEN: usize = 512 << 10;
const BATCHES_AHEAD: usize = 3;

/// Memory, and how much of it is filled.
type Batch = (Vec<u8>, usize);
type Records<'a> = Box<dyn Run + 'a>;

self_cell::self_cell!(
    /// The merge, with what it borrows.
    struct LastMerge {
        owner: (Arc<Task>, Order, SpillSet),
        #[not_covariant]
        dependent: Records,
    }
);

impl LastMerge {
    fn fill(&mut self, batch: &mut [u8]) -> Result<usize> {
        self.with_dependent_mut(|(task, ..), records| {
            let len = task.stats.merge_nanos.time(|| records.read_fully(batch))?;
            task.report(0.0).map(|()| len)
        })
    }

    /// Fills the batches that it is handed, until one is not full.
    fn serve(
        &mut self,
        empty: &Receiver<Result<Vec<u8>>>,
        filled: &Sender<Result<Batch>>,
    ) -> Result<()> {
        loop {
            let mut batch = self.borrow_owner().0.wait_for(empty)?;
            let len = self.fill(&mut batch)?;
            if filled.send(Ok((batch, len))).is_err() || len < BATCH_LEN {
                return Ok(());
            }
        }
    }
}

enum Merger {
    Here(LastMerge),
    Worker { empty: Sender<Result<Vec<u8>>>, filled: Receiver<Result<Batch>> },
}

pub struct Delivery {
    merger: Merger,
    batch: Vec<u8>,
    unread: Range<usize>,
    is_last_batch: bool,
}

impl Delivery {
    pub fn start(holding: &Holding) -> Result<Self> {
        let (task, mut runs) = (&holding.task, holding.end()?);
        let order = holding.merging.prepare_last(&mut runs)?;
        let works_ahead = order.is_known() && task.settings.parallel;
        let merge =
            LastMerge::try_new((Arc::clone(task), order, runs.spills), |(task, order, set)| {
                Inputs { buffer: None, spills: &set.spills, held: runs.held }.open(task, order)
            })?;
        task.stats.merge_rounds.add(1);
        task.pool.trim();
        let merger = if works_ahead { hand_to_worker(task, merge)? } else { Merger::Here(merge) };
        Ok(Self { merger, batch: vec![0; BATCH_LEN], unread: 0..0, is_last_batch: false })
    }

    /// At most `most` more bytes, and none only at the end.
    pub fn next(&mut self, task: &Task, most: usize) -> Result<&[u8]> {
        if self.unread.is_empty() && !self.is_last_batch {
            match &mut self.merger {
                Merger::Here(merge) => self.unread.end = merge.fill(&mut self.batch)?,
                Merger::Worker { empty, filled } => {
                    // The worker may have ended with the last batch.
                    drop(empty.send(Ok(std::mem::take(&mut self.batch))));
                    (self.batch, self.unread.end) = task.wait_for(filled)?;
                }
            }
            (self.unread.start, self.is_last_batch) = (0, self.unread.end < BATCH_LEN);
        }
        let start = self.unread.start;
        self.unread.start += most.min(self.unread.len());
        Ok(&self.batch[start..self.unread.start])
    }
}

fn hand_to_worker(task: &Task, mut merge: LastMerge) -> Result<Merger> {
    let ((empty, to_fill), (to_read, filled)) = (mpsc::channel(), mpsc::channel());
    (0..BATCHES_AHEAD).for_each(|_| drop(empty.send(Ok(vec![0; BATCH_LEN]))));
    task.host.spawn(Box::new(move || {
        let result = catch_panic(|| merge.serve(&to_fill, &to_read));
        let (task, _, mut spills) = merge.into_owner();
        if let Err(error) = result {
            drop(to_read.send(Err(task.fail(error))));
        }
        spills.remove(&task);
    }))?;
    Ok(Merger::Worker { empty, filled })
}
