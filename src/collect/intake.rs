//! The map thread's side: fills buffers, and hands each full one to a worker.
//!
//! The first buffer takes `spill.percent` of the pool, and the second the rest of it. From then
//! on the mapper fills one half while the worker spills the other. The spiller travels to the
//! worker with the buffer and comes back when that is spilled, so the two share no lock.
//!
//! Waiting for the worker is left to `make_room`, which comes between records: a serializer may hold
//! a lock that the job's code on the worker needs.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crate::base::error::{Error, Result, catch_panic};
use crate::base::stream::{Sink, Source};
use crate::collect::hadoop_buffer::Place;
use crate::collect::prefault::Prefault;
use crate::collect::schedule::Schedule;
use crate::collect::settings::MapSettings;
use crate::collect::spiller::{Handover, Spiller};
use crate::format::record::{self, Frame, MAX_HEADER_LEN};
use crate::order::buffer::{Buffer, malformed};
use crate::spill::SingleRecord;
use crate::task::Task;

/// Single-record spills wait for the next full buffer, or until there are this many.
const MOST_WAITING_SPILLS: usize = 256;
/// A mapper that fills buffers more slowly than this leaves a single worker time enough.
const FAST_MAPPER_BYTES_PER_SECOND: f64 = 200e6;

enum SpillerLocation {
    Here(Box<Spiller>),
    WithWorker(Receiver<Result<Box<Spiller>>>),
    /// Only after a failure.
    Lost,
}

/// Where a large record's pieces are going.
enum Large {
    InBuffer,
    InFile(Box<SingleRecord>),
}

pub struct Intake {
    task: Arc<Task>,
    settings: Arc<MapSettings>,
    schedule: Schedule,
    /// Whether the combiner may run only where one of Hadoop's bufferfuls ends.
    is_strict: bool,
    /// A copy of the batch, while the schedule looks at each record.
    batch: Vec<u8>,
    buffer: Option<Buffer>,
    buffer_started: Instant,
    spiller: SpillerLocation,
    has_spilled: bool,
    /// Has the large records that wait for the next spill.
    waiting: Handover,
    large: Option<Large>,
    last_large_len: usize,
    prefault: Prefault,
}

impl Intake {
    pub fn new(task: Arc<Task>, settings: Arc<MapSettings>) -> Self {
        Self {
            spiller: SpillerLocation::Here(Box::new(Spiller::new(
                Arc::clone(&task),
                Arc::clone(&settings),
            ))),
            task,
            schedule: Schedule::new(&settings),
            is_strict: settings.combiner.is_some(),
            settings,
            batch: Vec::new(),
            buffer: None,
            buffer_started: Instant::now(),
            has_spilled: false,
            waiting: Handover::default(),
            large: None,
            last_large_len: 0,
            prefault: Prefault::default(),
        }
    }

    /// Spills if need be, so that `room` more, or another large record like the last, will fit.
    pub fn make_room(&mut self, room: usize) -> Result<()> {
        let large = std::mem::take(&mut self.last_large_len).min(self.next_buffer_len() / 2);
        self.buffer_with_room(room + large).map(drop)
    }

    /// Takes `len` bytes of whole records.
    pub fn append(
        &mut self,
        records: &mut dyn Source,
        len: usize,
        partitions: &[u32],
    ) -> Result<()> {
        if !self.schedule.is_counting() {
            return self.store(records, len, partitions);
        }
        let mut batch = std::mem::take(&mut self.batch);
        batch.resize(len, 0);
        records.read_fully(&mut batch)?;
        let (mut unstored, mut first, mut at) = (&batch[..], 0, 0);
        for index in 0..partitions.len() {
            let frame =
                Frame::parse(&unstored[at..]).filter(|frame| at + frame.end <= unstored.len());
            let frame = frame.ok_or_else(malformed)?;
            let place = self.schedule.add(frame.key_len(), frame.end - frame.key_end)?;
            if place != Place::Same && self.is_strict {
                self.store(&mut unstored, at, &partitions[first..index])?;
                self.end_bufferful()?;
                (first, at) = (index, 0);
            }
            at += frame.end;
        }
        self.store(&mut { unstored }, unstored.len(), &partitions[first..])?;
        self.batch = batch;
        Ok(())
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
            if self.buffer.is_none() {
                self.buffer_with_room(0)?;
            }
            self.large = Some(Large::InBuffer);
        }
        if let Some(Large::InFile(single)) = &mut self.large {
            return single.copy_from(piece);
        }
        match &mut self.buffer {
            Some(buffer) if cost(len) <= buffer.room() => buffer.extend_open(piece, len),
            _ => {
                self.move_pieces_to_file(least_total)?;
                self.append_piece(piece, len, least_total)
            }
        }
    }

    pub fn end_pieces(&mut self, partition: u32, key_len: usize, value_len: usize) -> Result<()> {
        self.last_large_len = key_len + value_len;
        if self.last_large_len > self.task.settings.pool_len {
            log::info!("Record too large for in-memory buffer: {} bytes", self.last_large_len);
        }
        let place = self.schedule.add(key_len, value_len)?;
        let ends_bufferful = place != Place::Same && self.is_strict;
        if ends_bufferful && matches!(self.large, Some(Large::InBuffer)) {
            self.move_pieces_to_file(self.last_large_len)?;
        }
        let spill = match (self.large.take(), &mut self.buffer) {
            (Some(Large::InBuffer), Some(buffer)) => {
                return buffer.close_open(&record::header(key_len, value_len), partition);
            }
            (Some(Large::InFile(single)), _) => {
                single.end(&self.task, partition as usize, key_len)?
            }
            _ => return Err(Error::invalid("a large record ended before it began")),
        };
        if ends_bufferful {
            self.end_bufferful()?;
        }
        let Handover { uncombined, past_combiner, .. } = &mut self.waiting;
        if self.settings.combiner.is_none() || (self.is_strict && place != Place::Alone) {
            uncombined.push(spill);
        } else {
            past_combiner.push(spill);
        }
        if uncombined.len() + past_combiner.len() >= MOST_WAITING_SPILLS {
            self.start_spill(false)?;
        }
        Ok(())
    }

    /// Forgets the pieces of a record that its serializer did not finish.
    pub fn drop_pieces(&mut self) {
        self.large = None;
        self.buffer.as_mut().map(Buffer::take_open);
    }

    /// Waits for the worker, and gives up the spiller and the records that it does not have yet.
    pub fn take_all(&mut self) -> Result<(Box<Spiller>, Handover)> {
        let records = Handover {
            buffer: self.buffer.take().filter(|buffer| buffer.record_count() > 0),
            has_merge: self.schedule.has_merge(),
            combines_at_merge: self.schedule.combines_at_merge(),
            ..std::mem::take(&mut self.waiting)
        };
        Ok((self.take_spiller()?, records))
    }

    fn store(&mut self, records: &mut dyn Source, len: usize, partitions: &[u32]) -> Result<()> {
        self.buffer_with_room(Buffer::cost(len, partitions.len()))?.append(records, len, partitions)
    }

    fn move_pieces_to_file(&mut self, least_total: usize) -> Result<()> {
        let mut single = SingleRecord::begin(&self.task, least_total)?;
        single.write(self.buffer.as_mut().map_or(&[], Buffer::take_open))?;
        self.large = Some(Large::InFile(Box::new(single)));
        Ok(())
    }

    fn end_bufferful(&mut self) -> Result<()> {
        self.start_spill(true)?;
        self.is_strict = !self.schedule.combines_at_merge();
        Ok(())
    }

    fn take_spiller(&mut self) -> Result<Box<Spiller>> {
        match std::mem::replace(&mut self.spiller, SpillerLocation::Lost) {
            SpillerLocation::Here(spiller) => Ok(spiller),
            SpillerLocation::WithWorker(result) => {
                self.task.stats.wait_nanos.time(|| self.task.wait_for(&result))
            }
            SpillerLocation::Lost => Err(Error::Cancelled),
        }
    }

    fn next_buffer_len(&self) -> usize {
        let is_first = !self.has_spilled && self.buffer.is_none();
        let share = f64::from(self.settings.spill_share).min(if is_first { 1.0 } else { 0.5 });
        (self.task.settings.pool_len as f64 * share) as usize / 64 * 64
    }

    fn buffer_with_room(&mut self, room: usize) -> Result<&mut Buffer> {
        if self
            .buffer
            .as_ref()
            .is_some_and(|buffer| buffer.room() < room && buffer.record_count() > 0)
        {
            self.start_spill(false)?;
        }
        if self.buffer.as_ref().is_none_or(|buffer| buffer.room() < room) {
            self.buffer = None;
            self.spiller = SpillerLocation::Here(self.take_spiller()?);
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

    fn start_spill(&mut self, ends_bufferful: bool) -> Result<()> {
        let combines = self.settings.combiner.is_some() && (ends_bufferful || !self.is_strict);
        let leisurely =
            Duration::from_secs_f64(self.next_buffer_len() as f64 / FAST_MAPPER_BYTES_PER_SECOND);
        let is_mapper_fast = self.buffer_started.elapsed() < leisurely;
        let waited_before = self.task.stats.wait_nanos.get();
        let (mut spiller, records) = self.take_all()?;
        let has_waited = self.task.stats.wait_nanos.get() - waited_before > 1_000_000;

        self.has_spilled = true;
        // Hadoop runs none of the job's code beside the mapper until its own first spill.
        if !records.has_merge && spiller.study(&records).asks_comparator() {
            self.task.stats.wait_nanos.time(|| spiller.spill(records, combines, true))?;
            self.spiller = SpillerLocation::Here(spiller);
            return Ok(());
        }
        self.lease_buffer(0);

        let (sender, receiver) = mpsc::channel();
        let task = Arc::clone(&self.task);
        let spill = move || {
            spiller.spill(records, combines, is_mapper_fast || has_waited).map(|()| spiller)
        };
        self.task.host.spawn(Box::new(move || {
            drop(sender.send(catch_panic(spill).map_err(|error| task.fail(error))));
        }))?;
        self.spiller = SpillerLocation::WithWorker(receiver);
        Ok(())
    }
}
