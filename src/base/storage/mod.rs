//! Every file goes through `Storage`, so that tests can make any call fail.

mod file;
mod local_disk;

use std::io;
use std::path::Path;

pub use file::{OpenFile, OwnedFile};
pub use local_disk::LocalDisk;

/// For files that only we read.
pub const PRIVATE_MODE: u32 = 0o600;

pub trait Storage: Send + Sync {
    /// Creates or empties a file, with the permissions `mode` whatever the process's umask.
    fn create(&self, path: &Path, mode: u32) -> io::Result<Box<dyn Handle>>;
    fn open(&self, path: &Path) -> io::Result<Box<dyn Handle>>;
    fn remove(&self, path: &Path) -> io::Result<()>;
    /// How many files one merge may hold open.
    fn open_file_budget(&self) -> usize;
}

/// Either call may transfer fewer bytes than asked.
pub trait Handle: Send + Sync {
    fn read_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<usize>;
    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<usize>;
    /// NFS and quotas may report a failed write only here.
    fn close(self: Box<Self>) -> io::Result<()>;
    /// The bytes that are free on the file's disk.
    fn free_space(&self) -> u64;
    /// A hint that exactly `len` bytes will be written. If there is no room, a write will say so.
    fn expect_len(&self, _len: u64) {}
}
