//! A collector's life. Its first failure sticks, and frees its memory and files at once.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::base::error::{Error, Result, catch_panic};
use crate::base::stream::Source;
use crate::collect::intake::Intake;
use crate::collect::settings::MapSettings;
use crate::format::record::MAX_HEADER_LEN;
use crate::order::buffer::Buffer;
use crate::task::Task;
use crate::task::stats::Summary;

/// Its calls must come one at a time. Failing its task cancels them.
pub struct Collector {
    task: Arc<Task>,
    /// Taken out for each call, so that no lock is held while the host runs.
    intake: Mutex<Option<Box<Intake>>>,
}

impl Collector {
    pub fn new(task: Arc<Task>, settings: MapSettings) -> Self {
        let intake = Intake::new(Arc::clone(&task), Arc::new(settings));
        Self { task, intake: Mutex::new(Some(Box::new(intake))) }
    }

    /// To be called between records, with the size of the largest batch. No other call then has to
    /// wait for a spill, unless one of Hadoop's bufferfuls ends in it.
    pub fn make_room(&self, len: usize, records: usize) -> Result<()> {
        self.with_intake(|intake| intake.make_room(Buffer::cost(len, records)))
    }

    /// Takes a batch: `len` bytes of whole records in IFile framing, and a partition for each.
    pub fn append(&self, records: &mut dyn Source, len: usize, partitions: &[u32]) -> Result<()> {
        self.task.stats.buffered_bytes.add(Buffer::cost(len, partitions.len()) as u64);
        self.with_intake(|intake| intake.append(records, len, partitions))
    }

    /// Takes the next `len` bytes of the key and value of a record too large for a batch, which
    /// will have at least `least_total` in all.
    pub fn append_piece(
        &self,
        piece: &mut dyn Source,
        len: usize,
        least_total: usize,
    ) -> Result<()> {
        self.with_intake(|intake| intake.append_piece(piece, len, least_total))
    }

    pub fn end_pieces(&self, partition: u32, key_len: usize, value_len: usize) -> Result<()> {
        self.task
            .stats
            .buffered_bytes
            .add(Buffer::cost(MAX_HEADER_LEN + key_len + value_len, 1) as u64);
        self.with_intake(|intake| intake.end_pieces(partition, key_len, value_len))
    }

    pub fn drop_pieces(&self) -> Result<()> {
        self.with_intake(|intake| {
            intake.drop_pieces();
            Ok(())
        })
    }

    /// Writes `file.out` and its index, and removes the spills. Every later call fails.
    pub fn finish(&self) -> Result<Summary> {
        let task = &*self.task;
        let summary = self.with_intake(|intake| {
            let (mut spiller, records) = intake.take_all()?;
            let output_len = spiller.finish(records)?;
            let (order, stats) = (spiller.order().to_string(), Arc::clone(&task.stats));
            Ok(Summary { output_len, order, peak_memory: task.pool.peak(), stats })
        });
        task.fail(Error::invalid("the map output has already been flushed"));
        summary
    }

    fn with_intake<T>(&self, call: impl FnOnce(&mut Intake) -> Result<T>) -> Result<T> {
        let taken = self.slot().take();
        let result = self.task.check().and_then(|()| {
            let mut intake =
                taken.ok_or_else(|| Error::invalid("the collector is already in use"))?;
            // The failure is recorded before the intake goes, so that workers stop for its sake.
            let result =
                catch_panic(|| call(&mut intake)).map_err(|error| self.task.fail(error))?;
            *self.slot() = Some(intake);
            Ok(result)
        });
        result.map_err(|error| self.task.fail(error))
    }

    fn slot(&self) -> MutexGuard<'_, Option<Box<Intake>>> {
        self.intake.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Collector {
    fn drop(&mut self) {
        self.task.fail(Error::Cancelled);
    }
}
