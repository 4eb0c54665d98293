//! Learns a native order from the job's comparator, and proves it on every record.
//!
//! `fields` guesses how a key is laid out, and `terms` which fields count and how. Both go by real
//! keys alone, and only keys of one partition are ever compared, as under Hadoop's collector.
//! `proof` has the comparator check each adjacent pair. A sequence whose neighbours are all in
//! order is sorted, whatever the guess was, so a wrong guess costs only time.

mod fields;
mod learner;
mod proof;
mod sample;
mod terms;

pub use fields::{Call, Tracer};
pub use learner::Learner;
pub use proof::{Proof, confirm};
pub use sample::Sample;

/// Longer keys teach nothing more, and would cost memory.
pub const LONGEST_EXAMPLE: usize = 1024;
