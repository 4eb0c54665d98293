//! What knows nothing of Hadoop: errors, off-heap memory, files and byte streams.

pub mod error;
pub mod memory;
pub mod storage;
pub mod stream;
