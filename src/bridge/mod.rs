//! The only code that knows the JVM. Its Java half is the package `io.spillway.bridge`.
//!
//! Every thread that runs here was started by Java and is inside a native method, so it is
//! attached, and finds classes through our own loader.

mod exports;
mod guard;
mod handle;
mod job_code;
mod logger;
mod settings;
mod upcalls;
