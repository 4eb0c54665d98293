//! What all threads of one task share. The first failure sticks, and stops them all.

pub mod host;
mod metered;
mod progress;
pub mod settings;
pub mod stats;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::base::error::{Error, Result};
use crate::base::memory::{Lease, Pool};
use crate::base::storage::{OpenFile, OwnedFile, PRIVATE_MODE, Storage};
use crate::format::codec::Codec;
use crate::format::ifile::{SegmentWriter, StoredReader, StoredWriter};
use crate::task::host::{Host, Progress};
use crate::task::settings::Settings;
use crate::task::stats::{Stats, Tally};
use metered::Metered;
pub use progress::StepProgress;

const INTERRUPT_POLL: Duration = Duration::from_millis(20);
/// Shortcuts that cost disk space may take this part of what is free.
const SPARE_DISK_DIVISOR: u64 = 8;

pub struct Task {
    pub settings: Settings,
    pub host: Arc<dyn Host>,
    pub storage: Arc<dyn Storage>,
    pub pool: Arc<Pool>,
    pub stats: Arc<Stats>,
    failure: OnceLock<Error>,
    is_job_code_confined: AtomicBool,
    spill_numbers: Tally,
    index_bytes: Tally,
    reported_read: Tally,
    reported_written: Tally,
}

impl Task {
    pub fn new(settings: Settings, host: Arc<dyn Host>, storage: Arc<dyn Storage>) -> Result<Self> {
        let stats = Arc::new(Stats::default());
        Ok(Self {
            pool: Pool::new(settings.pool_len)?,
            storage: Arc::new(Metered { inner: storage, stats: Arc::clone(&stats) }),
            settings,
            host,
            stats,
            failure: OnceLock::new(),
            is_job_code_confined: false.into(),
            spill_numbers: Tally::default(),
            index_bytes: Tally::default(),
            reported_read: Tally::default(),
            reported_written: Tally::default(),
        })
    }

    /// Returns the first failure, which may be an earlier one.
    pub fn fail(&self, error: Error) -> Error {
        self.failure.get_or_init(|| error).clone()
    }

    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |error| Err(error.clone()))
    }

    /// Whether a step that calls the job's code must leave it all to the thread that runs the step.
    pub fn confine_job_code(&self, is_confined: bool) {
        self.is_job_code_confined.store(is_confined, Relaxed);
    }

    pub fn is_job_code_confined(&self) -> bool {
        self.is_job_code_confined.load(Relaxed)
    }

    /// Tells the host that work advanced, unless it should stop.
    pub fn report(&self, output_done: f32) -> Result<()> {
        self.check()?;
        self.host.report(Progress {
            bytes_read: self.reported_read.catch_up(self.stats.bytes_read.get()),
            bytes_written: self.reported_written.catch_up(self.stats.bytes_written.get()),
            output_done,
        })
    }

    /// Waits for another thread's result. Waiting is not progress.
    pub fn wait_for<T>(&self, result: &Receiver<Result<T>>) -> Result<T> {
        loop {
            match result.recv_timeout(INTERRUPT_POLL) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::invalid("a worker thread could not run"));
                }
                Err(RecvTimeoutError::Timeout) => {
                    self.check()?;
                    self.host.check_alive()?;
                }
            }
        }
    }

    pub fn create_spill_file(&self, size: u64) -> Result<(OwnedFile, OpenFile)> {
        let path = self.host.spill_path(self.spill_numbers.add(1) as u32, size)?;
        OwnedFile::create(&self.storage, path, PRIVATE_MODE)
    }

    /// Whether the disk of `file` has so much room that `size` more bytes need no thrift.
    pub fn has_disk_to_spare(&self, file: &OpenFile, size: u64) -> bool {
        let room = file.free_space().min(self.settings.disk_limit);
        self.stats.bytes_written.get() + size <= room / SPARE_DISK_DIVISOR
    }

    /// Whether another index of `len` bytes may stay in memory.
    pub fn may_cache_index(&self, len: usize) -> bool {
        self.index_bytes.add(len as u64) + len as u64 <= self.settings.index_cache_len as u64
    }

    pub fn segment_writer(
        &self,
        file: &OpenFile,
        position: u64,
        codec: Option<&Codec>,
    ) -> Result<SegmentWriter> {
        let stored =
            StoredWriter::new(file.clone(), position, self.settings.cipher.clone(), &self.pool)?;
        SegmentWriter::new(stored, codec, &self.pool)
    }

    pub fn stored_reader(&self, file: &OpenFile, file_len: u64, buffer: Lease) -> StoredReader {
        StoredReader::new(file.clone(), file_len, self.settings.cipher.clone(), buffer)
    }
}
