//! The map side: from the mapper's records to `file.out`.
//!
//! ```text
//! batches --> intake --> buffer --> backlog --> spills --> output --> file.out
//!           (map thread)           (worker)              (at finish)
//! ```

mod backlog;
mod bufferfuls;
pub mod collector;
mod intake;
mod output;
mod prefault;
mod recover;
mod schedule;
pub mod settings;
mod write_limit;
