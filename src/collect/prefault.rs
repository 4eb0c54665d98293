//! Page faults are a third of the cost of filling a buffer for the first time, and the worker has
//! nothing to do yet. So it touches the pool a little ahead of the mapper.

use std::ops::Range;
use std::sync::Arc;

use crate::base::error::Result;
use crate::task::Task;

/// A multiple of any page size. A task that never fills this much touches nothing ahead.
const STEP: usize = 2 << 20;

#[derive(Default)]
pub struct Prefault {
    /// How far into the pool it has gone.
    reached: usize,
}

impl Prefault {
    /// `unclaimed` is the part of the pool that the mapper fills next.
    pub fn stay_ahead(&mut self, unclaimed: Range<usize>, task: &Task) -> Result<()> {
        let start = self.reached.max(unclaimed.start / STEP * STEP);
        let end = (unclaimed.start / STEP + 3).min(unclaimed.end / STEP) * STEP;
        if unclaimed.start < STEP || start >= end {
            return Ok(());
        }
        self.reached = end;
        let pool = Arc::clone(&task.pool);
        let populate = move || pool.populate(start..end);
        if task.settings.parallel {
            return task.host.spawn(Box::new(populate));
        }
        populate();
        Ok(())
    }
}
