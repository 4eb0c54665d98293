//! Off-heap memory: one mapping, leased out in pieces.

#[allow(unsafe_code)]
mod allocator;
mod pool;
#[allow(unsafe_code)]
mod region;

pub use pool::{Lease, Pool};
pub use region::prefetch;
