//! The real files.

use std::fs;
use std::io;
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::fs::{FileExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use super::{Handle, Storage};

pub struct LocalDisk;

impl Storage for LocalDisk {
    fn create(&self, path: &Path, mode: u32) -> io::Result<Box<dyn Handle>> {
        let file =
            fs::File::options().write(true).create(true).truncate(true).mode(mode).open(path)?;
        if file.metadata()?.permissions().mode() & 0o777 != mode {
            file.set_permissions(fs::Permissions::from_mode(mode))?;
        }
        Ok(Box::new(file))
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Handle>> {
        Ok(Box::new(fs::File::open(path)?))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    #[allow(unsafe_code)]
    fn open_file_budget(&self) -> usize {
        // SAFETY: sysconf has no preconditions.
        let limit = unsafe { libc::sysconf(libc::_SC_OPEN_MAX) };
        // A JVM holds a descriptor for each jar. Half of the rest stays for the job.
        let in_use = fs::read_dir("/dev/fd").map_or(0, Iterator::count);
        usize::try_from(limit).map_or(usize::MAX, |limit| limit.saturating_sub(in_use) / 2)
    }
}

impl Handle for fs::File {
    fn read_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<usize> {
        FileExt::read_at(self, bytes, offset)
    }

    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<usize> {
        FileExt::write_at(self, bytes, offset)
    }

    #[allow(unsafe_code)]
    fn close(self: Box<Self>) -> io::Result<()> {
        // SAFETY: the descriptor is ours alone, and is not used again.
        match unsafe { libc::close(self.into_raw_fd()) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }

    #[allow(unsafe_code, clippy::unnecessary_cast)] // The fields' widths differ between systems.
    fn free_space(&self) -> u64 {
        // SAFETY: the struct is plain numbers, which the call fills for an open descriptor. If it
        // fails they stay zero, and so does the result.
        let disk = unsafe {
            let mut disk: libc::statvfs = std::mem::zeroed();
            libc::fstatvfs(self.as_raw_fd(), &mut disk);
            disk
        };
        (disk.f_bavail as u64).saturating_mul(disk.f_frsize as u64)
    }

    /// With its blocks allocated at once, each write holds the file's lock for less time.
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code)]
    fn expect_len(&self, len: u64) {
        let descriptor = self.as_raw_fd();
        // SAFETY: the descriptor is open, and the call touches no memory.
        unsafe { libc::fallocate(descriptor, libc::FALLOC_FL_KEEP_SIZE, 0, len as libc::off_t) };
    }
}
