//! The map thread's side: fills buffers, and hands each full one to a worker.
//!
//! The first buffer is the spill share of the pool, and the second what is left of it. From then
//! on the mapper fills one half while the worker spills the other. The backlog travels to the
//! worker with the buffer and comes back when that is spilled, so the two share no lock. The map
//! thread never runs the job's comparator or combiner before `finish`.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crate::backlog::Backlog;
use crate::buffer::Buffer;
use crate::error::{Error, Result, catch_panic};
use crate::prefault::Prefault;
use crate::record::{self, MAX_HEADER_LEN};
use crate::spill::{LoneRecord, Spill};
use crate::stream::{Sink, Source};
use crate::task::Task;

/// Lone records wait here for the backlog, but not in any number.
const MOST_WAITING_SPILLS: usize = 256;
/// A mapper that fills buffers more slowly than this leaves a single worker time enough.
const FAST_MAPPER_BYTES_PER_SECOND: f64 = 200e6;

enum Whereabouts {
    Here(Backlog),
    WithWorker(Receiver<Result<Backlog>>),
    /// Only after a failure.
    Lost,
}

/// Where a large record's pieces are going.
enum Large {
    InBuffer,
    InFile(Box<LoneRecord>),
}

pub struct Intake {
    task: Arc<Task>,
    buffer: Option<Buffer>,
    buffer_started: Instant,
    backlog: Whereabouts,
    has_spilled: bool,
    lone_records: Vec<Spill>,
    large: Option<Large>,
    last_large_len: usize,
    prefault: Prefault,
}

impl Intake {
    pub fn new(task: Arc<Task>) -> Self {
        Self {
            backlog: Whereabouts::Here(Backlog::new(Arc::clone(&task))),
            task,
            buffer: None,
            buffer_started: Instant::now(),
            has_spilled: false,
            lone_records: Vec::new(),
            large: None,
            last_large_len: 0,
            prefault: Prefault::default(),
        }
    }

    /// Takes `len` bytes of whole records.
    pub fn append(
        &mut self,
        records: &mut dyn Source,
        len: usize,
        partitions: &[u32],
    ) -> Result<()> {
        self.buffer_with_room(Buffer::cost(len, partitions.len()))?.append(records, len, partitions)
    }

    /// Takes the next `len` bytes of a large record's key and value, which will have at least
    /// `least_total` in all.
    pub fn append_piece(
        &mut self,
        piece: &mut dyn Source,
        len: usize,
        least_total: usize,
    ) -> Result<()> {
        let cost = |len| Buffer::cost(MAX_HEADER_LEN + len, 1);
        if self.large.is_none() {
            let most_room = self.next_buffer_len().saturating_sub(Buffer::lease_len(0));
            if cost(least_total) <= most_room {
                self.buffer_with_room(
                    cost(least_total).max(self.last_large_len.min(most_room / 4)),
                )?;
            }
            self.large = Some(Large::InBuffer);
        }
        if let Some(Large::InFile(lone)) = &mut self.large {
            lone.copy_from(piece)?;
            return self.task.report(0.0);
        }
        match &mut self.buffer {
            Some(buffer) if cost(len) <= buffer.room() => buffer.extend_open(piece, len),
            buffer => {
                let mut lone = LoneRecord::begin(&self.task, least_total as u64)?;
                lone.write(buffer.as_mut().map_or(&[], Buffer::take_open))?;
                self.large = Some(Large::InFile(Box::new(lone)));
                self.append_piece(piece, len, least_total)
            }
        }
    }

    pub fn end_pieces(&mut self, partition: u32, key_len: usize, value_len: usize) -> Result<()> {
        let header = record::header(key_len, value_len);
        self.last_large_len = key_len + value_len;
        match (self.large.take(), &mut self.buffer) {
            (Some(Large::InBuffer), Some(buffer)) => buffer.close_open(&header, partition),
            (Some(Large::InFile(lone)), _) => {
                log::info!("Record too large for in-memory buffer: {} bytes", self.last_large_len);
                self.lone_records.push(lone.end(&self.task, header, partition as usize)?);
                if self.lone_records.len() >= MOST_WAITING_SPILLS {
                    self.start_spill()?;
                }
                Ok(())
            }
            _ => Err(Error::invalid("a large record ended before it began")),
        }
    }

    /// Forgets the pieces of a record that its serializer did not finish.
    pub fn drop_pieces(&mut self) {
        self.large = None;
        self.buffer.as_mut().map(Buffer::take_open);
    }

    /// Waits for the worker, and gives up the backlog and the last records.
    pub fn take_all(&mut self) -> Result<(Backlog, Option<Buffer>)> {
        let mut backlog = self.take_backlog()?;
        backlog.adopt(std::mem::take(&mut self.lone_records));
        Ok((backlog, self.buffer.take().filter(|buffer| buffer.record_count() > 0)))
    }

    /// Undoes `take_all`, to take more records.
    pub fn resume(&mut self, backlog: Backlog) {
        self.backlog = Whereabouts::Here(backlog);
    }

    fn take_backlog(&mut self) -> Result<Backlog> {
        match std::mem::replace(&mut self.backlog, Whereabouts::Lost) {
            Whereabouts::Here(backlog) => Ok(backlog),
            Whereabouts::WithWorker(result) => {
                self.task.stats.wait_nanos.time(|| self.task.wait_for(&result))
            }
            Whereabouts::Lost => Err(Error::Cancelled),
        }
    }

    fn next_buffer_len(&self) -> usize {
        let is_first = !self.has_spilled && self.buffer.is_none();
        let share = self.task.settings.spill_share.min(if is_first { 1.0 } else { 0.5 });
        (self.task.settings.pool_len as f64 * share) as usize / 64 * 64
    }

    fn buffer_with_room(&mut self, room: usize) -> Result<&mut Buffer> {
        if self
            .buffer
            .as_ref()
            .is_some_and(|buffer| buffer.room() < room && buffer.record_count() > 0)
        {
            self.start_spill()?;
        }
        if self.buffer.as_ref().is_none_or(|buffer| buffer.room() < room) {
            self.buffer = None;
            let backlog = self.take_backlog()?;
            self.resume(backlog);
            self.lease_buffer(Buffer::lease_len(room));
        }
        let buffer = self
            .buffer
            .as_mut()
            .ok_or_else(|| Error::invalid("a batch is larger than the buffer"))?;
        self.prefault.stay_ahead(buffer.unclaimed(), &self.task)?;
        Ok(buffer)
    }

    /// Called only while no worker runs, so that where spills begin does not depend on timing.
    fn lease_buffer(&mut self, least_len: usize) {
        let wanted = self.next_buffer_len().max(least_len);
        let lease = self
            .task
            .pool
            .lease_up_to(wanted)
            .filter(|lease| lease.len() >= least_len.max(wanted / 4));
        self.buffer = lease.map(|lease| Buffer::new(lease, self.task.settings.partitions));
        self.buffer_started = Instant::now();
    }

    fn start_spill(&mut self) -> Result<()> {
        let leisurely =
            Duration::from_secs_f64(self.next_buffer_len() as f64 / FAST_MAPPER_BYTES_PER_SECOND);
        let is_mapper_fast = self.buffer_started.elapsed() < leisurely;
        let waited_before = self.task.stats.wait_nanos.get();
        let (mut backlog, buffer) = self.take_all()?;
        let has_waited = self.task.stats.wait_nanos.get() - waited_before > 1_000_000;

        self.has_spilled = true;
        self.lease_buffer(0);

        let (sender, receiver) = mpsc::channel();
        let task = Arc::clone(&self.task);
        let spill = move || {
            if let Some(buffer) = buffer {
                let placed = backlog.place(buffer)?;
                backlog.spill(placed, is_mapper_fast || has_waited)?;
            }
            backlog.limit_spill_count()?;
            Ok(backlog)
        };
        self.task.host.spawn(Box::new(move || {
            drop(sender.send(catch_panic(spill).map_err(|error| task.fail(error))));
        }))?;
        self.backlog = Whereabouts::WithWorker(receiver);
        Ok(())
    }
}
