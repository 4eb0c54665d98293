//! Spillway's core: it collects a map task's records off the Java heap, sorts, spills and merges
//! them, and writes Hadoop's IFile and index.
//!
//! ```text
//! batches --> intake --> buffer --> drain --> spills --> drain --> file.out
//!           (map thread)          (worker)             (at finish)
//! ```
//!
//! Each module below imports only from its own group and those above it. Only `bridge` knows the
//! JVM, so everything else builds and tests without one.

// Foundations.
pub mod error;
pub mod memory;
pub mod record;
pub mod storage;
pub mod stream;
pub mod vint;

// Formats.
pub mod cipher;
pub mod codec;
pub mod ifile;
pub mod key;

// The job and its host.
pub mod comparator;
pub mod host;
mod profile;
pub mod settings;
pub mod stats;
pub mod task;

// Records in order.
pub mod buffer;
pub mod learn;
mod merge;
pub mod order;
pub mod run;
mod sort;
mod spill;

// The pipeline.
mod backlog;
mod bufferfuls;
pub mod collector;
mod drain;
mod intake;
pub mod map_settings;
mod output;
mod prefault;
mod recover;
mod rounds;
mod schedule;
mod write_limit;

// The JVM.
#[allow(unsafe_code)]
mod bridge;
