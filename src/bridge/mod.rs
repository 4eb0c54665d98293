//! The only code that knows the JVM. Its Java half is the package `io.spillway.bridge`.
//!
//! Every thread that runs here was started by Java and is inside a native method, so it is attached.
//!
//! All of it must work with the heap or the stack exhausted. So nothing here throws, or looks a
//! class up: both run Java code, and the jni crate then loses the exception or recurses. A native
//! method only says whether it succeeded, and Java asks for the reason afterwards.

mod exports;
mod handle;
mod host;
mod java;
mod job_code;
mod loan;
mod logger;
mod map_exports;
mod reduce_exports;
mod settings;
mod summary;
mod workers;
