//! The map side: from the mapper's records to `file.out`.
//!
//! ```text
//! batches --> intake --> buffer --> spiller --> spills --> output --> file.out
//!           (map thread)           (worker)              (at finish)
//! ```

pub mod collector;
mod hadoop_buffer;
mod intake;
mod output;
mod prefault;
mod recover;
mod schedule;
pub mod settings;
mod spiller;
mod write_limit;
