//! The last merge, which a worker runs a batch at a time for the reducer.
//!
//! It fills only the batches that it is handed. With a known order it gets several, and so works
//! ahead. Otherwise it gets one when the reducer has stopped to wait for it, because the reducer
//! often shares the job's comparator.

use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use super::holding::Holding;
use crate::base::error::{Result, catch_panic};
use crate::base::stream::Source;
use crate::spill::write::Inputs;
use crate::task::{StepProgress, Task};

const BATCH_LEN: usize = 512 << 10;
const BATCHES_AHEAD: usize = 3;

/// Memory, and how much of it is filled.
type Batch = (Vec<u8>, usize);

pub struct Delivery {
    empty: Sender<Result<Vec<u8>>>,
    filled: Receiver<Result<Batch>>,
    batch: Vec<u8>,
    unread: Range<usize>,
    is_last_batch: bool,
}

impl Delivery {
    /// Returns once the first batch is ready.
    pub fn start(holding: &Arc<Holding>) -> Result<Self> {
        let (task, mut runs) = (&holding.task, holding.end()?);
        let ((empty, to_fill), (to_read, filled)) = (mpsc::channel(), mpsc::channel());
        let (holding, refill) = (Arc::clone(holding), empty.clone());
        task.host.spawn(Box::new(move || {
            let task = &*holding.task;
            let merge = || {
                let order = holding.merging.prepare_last(&mut runs)?;
                if order.is_known() && task.settings.parallel {
                    (0..BATCHES_AHEAD).for_each(|_| drop(refill.send(Ok(vec![0; BATCH_LEN]))));
                }
                let held = std::mem::take(&mut runs.held);
                let mut inputs = Inputs { buffer: None, spills: &runs.spills.spills, held };
                let progress = StepProgress::new(task, None);
                let mut records = inputs.open(&order, &progress)?;
                task.stats.merge_rounds.add(1);
                task.pool.trim();
                serve(task, &mut records, &to_fill, &to_read)
            };
            if let Err(error) = catch_panic(merge) {
                drop(to_read.send(Err(task.fail(error))));
            }
            runs.spills.remove(task);
        }))?;
        let batch = vec![0; BATCH_LEN];
        let mut delivery = Self { empty, filled, batch, unread: 0..0, is_last_batch: false };
        delivery.next(task, 0)?;
        Ok(delivery)
    }

    /// At most `most` more bytes, and none only at the end.
    pub fn next(&mut self, task: &Task, most: usize) -> Result<&[u8]> {
        if self.unread.is_empty() && !self.is_last_batch {
            // The worker may have ended with the last batch.
            drop(self.empty.send(Ok(std::mem::take(&mut self.batch))));
            (self.batch, self.unread.end) = task.wait_for(&self.filled)?;
            (self.unread.start, self.is_last_batch) = (0, self.unread.end < BATCH_LEN);
        }
        let start = self.unread.start;
        self.unread.start += most.min(self.unread.len());
        Ok(&self.batch[start..self.unread.start])
    }
}

fn serve(
    task: &Task,
    records: &mut dyn Source,
    to_fill: &Receiver<Result<Vec<u8>>>,
    to_read: &Sender<Result<Batch>>,
) -> Result<()> {
    loop {
        let mut batch = task.wait_for(to_fill)?;
        let len = task.stats.merge_nanos.time(|| records.read_fully(&mut batch))?;
        if len < BATCH_LEN {
            task.report(0.0)?;
        }
        if to_read.send(Ok((batch, len))).is_err() || len < BATCH_LEN {
            return Ok(());
        }
    }
}
