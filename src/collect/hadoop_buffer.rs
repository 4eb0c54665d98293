//! Follows where Hadoop's collector would spill, without holding a byte. The records of one of its
//! spills are a *bufferful*. The combiner's schedule and the job's limits go by those, so that our own spills change nothing for a job.
//!
//! Hadoop's buffer is a ring. A bufferful starts at an *origin*, from which its keys and values
//! grow one way, and a 16-byte slot for each record the other:
//!
//! ```text
//!   free | <-- slots | origin | keys and values --> | free
//! ```
//!
//! It ends at the first record that finds the soft limit reached, or that does not fit. Hadoop
//! does not check at each record, but only when a budget of bytes has run out. The first check after
//! a spill just frees that spill's part of the ring, so it can let one more record in. Where the result depends on timing, this is the one in which spills take no time.

const SLOT: i64 = 16;
/// What must stay free beyond a record.
const MARGIN: i64 = 2 * SLOT;

/// Where a record goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// With the records before it, if there are any.
    Same,
    /// It ends their bufferful, and begins the next.
    Next,
    /// It ends their bufferful, and is spilled by itself without the combiner.
    Alone,
}

pub struct HadoopBuffer {
    ring_len: i64,
    soft_limit: i64,
    origin: i64,
    records: i64,
    data_len: i64,
    /// Bytes until Hadoop next looks at its buffer.
    budget: i64,
    /// The room on either side of the origin, while the last bufferful is not reclaimed.
    gap: Option<Gap>,
    ended: u64,
    all_records: i64,
    all_bytes: i64,
}

#[derive(Clone, Copy)]
struct Gap {
    for_slots: i64,
    for_data: i64,
}

impl HadoopBuffer {
    pub fn new(ring_len: u64, spill_share: f32) -> Self {
        let soft_limit = (ring_len as f32 * spill_share) as i64;
        Self {
            ring_len: ring_len as i64,
            soft_limit,
            origin: 0,
            records: 0,
            data_len: 0,
            budget: soft_limit,
            gap: None,
            ended: 0,
            all_records: 0,
            all_bytes: 0,
        }
    }

    /// The spills that Hadoop's collector would have made, if the task ended now.
    pub fn spills(&self) -> u64 {
        self.ended + u64::from(self.records > 0)
    }

    #[inline]
    pub fn add(&mut self, key_len: usize, value_len: usize) -> Place {
        let (ended, payload) = (self.ended, (key_len + value_len) as i64);
        self.budget -= SLOT;
        if self.budget <= 0 {
            self.look_before_record();
        }
        // A key must be in one piece, so it skips the end of the ring if it would wrap.
        let end = self.origin + self.data_len;
        let to_wrap = if end > self.ring_len { 2 * self.ring_len } else { self.ring_len } - end;
        let len = payload + if to_wrap < key_len as i64 { to_wrap } else { 0 };
        self.budget -= len;
        (self.all_records, self.all_bytes) = (self.all_records + 1, self.all_bytes + payload);
        if self.budget <= 0 && !self.make_room(len) {
            self.all_bytes += crate::format::record::header(key_len, value_len).len() as i64;
            return Place::Alone;
        }
        (self.records, self.data_len) = (self.records + 1, self.data_len + len);
        if self.ended == ended { Place::Same } else { Place::Next }
    }

    /// With the slot of the record that is being added.
    fn slots_len(&self) -> i64 {
        self.origin % SLOT + SLOT * (self.records + 1)
    }

    fn used(&self) -> i64 {
        self.slots_len() + self.data_len
    }

    fn free(&self) -> i64 {
        self.ring_len - self.used()
    }

    #[cold]
    fn look_before_record(&mut self) {
        if self.gap.is_some() {
            self.reclaim(SLOT);
        } else if self.used() >= self.soft_limit && self.records > 0 {
            // The next origin splits what is free as the average record would use it.
            let (free, average) = (self.free(), self.all_bytes / self.all_records);
            let for_slots = (free / (SLOT + average) * SLOT).min(free / 2).max(MARGIN - 1);
            let for_data = free + SLOT - for_slots;
            self.end_bufferful(for_slots, Gap { for_slots, for_data });
            self.budget = for_slots.min(for_data).min(self.soft_limit) - MARGIN;
        }
    }

    /// Says whether `len` bytes fit a buffer at all.
    #[cold]
    fn make_room(&mut self, len: i64) -> bool {
        loop {
            if let Some(gap) = self.gap {
                let is_hemmed_in = gap.for_data <= self.data_len + len
                    || (0..MARGIN).contains(&(gap.for_slots - self.slots_len()));
                if !is_hemmed_in {
                    return true;
                }
                self.reclaim(len);
            } else if self.free() > len + MARGIN {
                return true;
            } else if self.records > 0 {
                self.end_bufferful(0, Gap { for_slots: 0, for_data: self.free() + SLOT });
            } else {
                (self.ended, self.origin) = (self.ended + 1, 0);
                return false;
            }
        }
    }

    fn end_bufferful(&mut self, skipped: i64, gap: Gap) {
        self.origin = (self.origin + self.data_len + skipped) % self.ring_len;
        (self.records, self.data_len, self.gap) = (0, 0, Some(gap));
        self.ended += 1;
    }

    fn reclaim(&mut self, spent: i64) {
        self.gap = None;
        self.budget = (self.free() - MARGIN).min(self.soft_limit - self.used()) - spent;
    }
}
