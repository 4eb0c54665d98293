//! Spillway's core: it collects a map task's records off the Java heap, sorts, spills and merges
//! them, and writes Hadoop's IFile and index. For a reduce task it holds and merges what is fetched.
//!
//! The folders are the layers, and each imports only from those above it in this list. Only `bridge`
//! knows the JVM, so everything else builds and tests without one.

// Errors, memory, files and streams.
pub mod base;
// Hadoop's bytes.
pub mod format;
// What the threads of one task share.
pub mod task;
// Records in order.
pub mod order;
// Records on disk.
pub mod spill;
// The map side.
pub mod collect;
// The reduce side.
pub mod shuffle;
// The JVM.
#[allow(unsafe_code)]
mod bridge;
