//! What the core needs from the process around it. The bridge provides it by calling Java.

use std::path::PathBuf;

use crate::error::Result;
use crate::stream::{Sink, Source};

pub type Work<'a> = Box<dyn FnOnce() + Send + 'a>;

pub trait Host: Send + Sync {
    /// A place for about `size` bytes. Each `number` is asked for once.
    fn spill_path(&self, number: u32, size: u64) -> Result<PathBuf>;

    /// Places for `file.out` and its index.
    fn output_paths(&self, size: u64) -> Result<[PathBuf; 2]>;

    /// Starts `work` on a thread where the job's code may run.
    fn spawn(&self, work: Work<'static>) -> Result<()>;

    /// Runs `helper` on such a thread while `main` runs on this one, and waits for both.
    fn run_beside(&self, helper: Work<'_>, main: &mut dyn FnMut()) -> Result<()>;

    /// The task has failed: interrupts the job's code on those threads, if any is running.
    fn interrupt_workers(&self);

    /// Work has advanced.
    fn report(&self, progress: Progress) -> Result<()>;

    /// Fails if this thread has been asked to stop.
    fn check_interrupt(&self) -> Result<()>;
}

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// File traffic since the last report.
    pub bytes_read: u64,
    pub bytes_written: u64,
    /// How much of `file.out` is done, from 0 to 1.
    pub output_done: f32,
}

pub trait Combiner: Send + Sync {
    /// Combines one partition, and says how many records it wrote. It may write from any thread
    /// until it returns, and need not read all of `input`.
    fn combine(
        &self,
        input: &mut (dyn Source + Send),
        output: &mut (dyn Sink + Send),
    ) -> Result<u64>;
}
