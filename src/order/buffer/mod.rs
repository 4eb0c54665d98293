//! A buffer of records, in one lease.
//!
//! ```text
//! filling   records -->                          <-- partition numbers (4 bytes each)
//! placed    records | entries (16 bytes each) | scratch for sorting
//! ```
//!
//! The room for entries is kept free while the buffer fills, so sorting never needs more memory.

mod entry;
mod filling;
mod placed;

pub use entry::{Entry, PREFETCH_DISTANCE};
pub use filling::{Buffer, malformed};
pub use placed::{Partitions, Placed, Sorting};
