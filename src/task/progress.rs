//! The progress of one long step, such as a spill.

use std::sync::OnceLock;

use super::Task;
use super::stats::Tally;
use crate::base::error::{Error, Result};

/// Lets the threads of one long step report progress, and stop when one of them has failed.
pub struct StepProgress<'a> {
    pub task: &'a Task,
    failure: OnceLock<Error>,
    done: Tally,
    /// The bytes of input, if this step is the last merge.
    output_total: Option<u64>,
}

impl<'a> StepProgress<'a> {
    pub fn new(task: &'a Task, output_total: Option<u64>) -> Self {
        Self { task, failure: OnceLock::new(), done: Tally::default(), output_total }
    }

    /// `bytes` more of the input have been drawn.
    pub fn advance(&self, bytes: u64) -> Result<()> {
        if let Some(error) = self.failure.get() {
            return Err(error.clone());
        }
        let done = self.done.add(bytes) + bytes;
        self.task.report(self.output_total.map_or(0.0, |total| done as f32 / total.max(1) as f32))
    }

    /// Returns the step's first failure, which may be an earlier one.
    pub fn stop(&self, error: Error) -> Error {
        self.failure.get_or_init(|| error).clone()
    }
}
