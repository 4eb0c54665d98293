//! The reduce side: from fetched segments to the reducer's records. It is the map side without its
//! sort, since each segment is a run already.
//!
//! ```text
//! wire --> fetch --> holding --> merging --> spills --> delivery --> reducer
//!     (fetcher threads)          (worker)         (reducer or worker)
//! ```
//!
//! A segment that is damaged is `Error::Damaged`, and harms nothing: it can be fetched again. Any
//! other failure is the task's own, and sticks.

mod delivery;
mod fetch;
mod holding;
mod merging;

use std::sync::{Arc, Mutex, PoisonError};

use crate::base::error::{Error, Result};
use crate::base::stream::Source;
use crate::format::codec::Codec;
use crate::order::JobOrder;
use crate::task::Task;
use crate::task::stats::Summary;
use delivery::Delivery;
pub use fetch::Header;
use holding::Holding;

/// The task must have one partition. Any thread may call at any time.
pub struct Shuffle {
    holding: Arc<Holding>,
    delivery: Mutex<Option<Delivery>>,
}

impl Shuffle {
    /// Without a `codec`, segments are plain or the host decodes them.
    pub fn new(task: Arc<Task>, order: JobOrder, codec: Option<Codec>) -> Self {
        Self { holding: Arc::new(Holding::new(task, order, codec)), delivery: Mutex::new(None) }
    }

    /// Waits for room, and reads one segment and no more. Returns the ticket to commit or abort.
    pub fn fetch(&self, wire: &mut dyn Source, header: Header) -> Result<u64> {
        let mut admission = self.holding.admit(header.raw_len)?;
        let fetched = fetch::read(&self.holding.task, &mut admission, wire, header)?;
        Ok(self.holding.stage(fetched))
    }

    pub fn commit(&self, ticket: u64) -> Result<()> {
        self.holding.commit(ticket)
    }

    pub fn abort(&self, ticket: u64) {
        self.holding.abort(ticket);
    }

    /// Ends the fetching, and returns when the last merge is ready for `read`.
    pub fn finish(&self) -> Result<()> {
        let delivery = Delivery::start(&self.holding)?;
        *self.delivery.lock().unwrap_or_else(PoisonError::into_inner) = Some(delivery);
        Ok(())
    }

    /// Shows `take` at most `most` more bytes of the merged records, and says how many. Zero is the
    /// end. The job's comparator runs only during this call.
    pub fn read(&self, most: usize, take: impl FnOnce(&[u8]) -> Result<()>) -> Result<usize> {
        let mut delivery = self.delivery.lock().unwrap_or_else(PoisonError::into_inner);
        let delivery =
            delivery.as_mut().ok_or_else(|| Error::invalid("the fetching has not ended"))?;
        let bytes = delivery.next(&self.holding.task, most)?;
        take(bytes).map(|()| bytes.len())
    }

    pub fn summary(&self) -> Summary {
        let Holding { task, merging, .. } = &*self.holding;
        let (stats, order) = (Arc::clone(&task.stats), merging.order_name());
        Summary {
            output_len: stats.buffered_bytes.get(),
            order,
            peak_memory: task.pool.peak(),
            stats,
        }
    }
}
