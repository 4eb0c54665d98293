//! Every file goes through `Storage`, so that tests can make any call fail.

use std::fs;
use std::io;
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::fs::{FileExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{Error, Result};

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

impl Handle for io::Sink {
    fn read_at(&self, _bytes: &mut [u8], _offset: u64) -> io::Result<usize> {
        Ok(0)
    }

    fn write_at(&self, bytes: &[u8], _offset: u64) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn close(self: Box<Self>) -> io::Result<()> {
        Ok(())
    }

    fn free_space(&self) -> u64 {
        0
    }
}

/// A file of ours, which is removed when this is dropped unless it was kept.
pub struct OwnedFile {
    storage: Arc<dyn Storage>,
    path: PathBuf,
    kept: bool,
}

impl OwnedFile {
    pub fn create(
        storage: &Arc<dyn Storage>,
        path: PathBuf,
        mode: u32,
    ) -> Result<(Self, OpenFile)> {
        let owned = Self { storage: Arc::clone(storage), path, kept: false };
        let open = owned.opened("create", storage.create(&owned.path, mode))?;
        Ok((owned, open))
    }

    pub fn open(&self) -> Result<OpenFile> {
        self.opened("open", self.storage.open(&self.path))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn keep(mut self) {
        self.kept = true;
    }

    fn opened(
        &self,
        operation: &'static str,
        handle: io::Result<Box<dyn Handle>>,
    ) -> Result<OpenFile> {
        let handle = handle.map_err(|cause| Error::io(operation, &self.path, cause))?;
        Ok(OpenFile { handle: Arc::new(handle), path: self.path.as_path().into() })
    }
}

impl Drop for OwnedFile {
    fn drop(&mut self) {
        if !self.kept
            && let Err(cause) = self.storage.remove(&self.path)
            && cause.kind() != io::ErrorKind::NotFound
        {
            log::warn!("{}", Error::io("remove", &self.path, cause));
        }
    }
}

/// An open file whose transfers are whole and whose errors name it. Clones share a descriptor.
#[derive(Clone)]
pub struct OpenFile {
    handle: Arc<Box<dyn Handle>>,
    path: Arc<Path>,
}

impl OpenFile {
    /// A file that forgets what is written to it.
    pub fn null() -> Self {
        Self { handle: Arc::new(Box::new(io::sink())), path: Path::new("nothing").into() }
    }

    /// What was written counts only after this. No clone may be left.
    pub fn close(self) -> Result<()> {
        let handle = Arc::into_inner(self.handle).expect("every writer has ended");
        handle.close().map_err(|cause| Error::io("close", &self.path, cause))
    }

    pub fn free_space(&self) -> u64 {
        self.handle.free_space()
    }

    pub fn read_exact_at(&self, bytes: &mut [u8], offset: u64) -> Result<()> {
        let stalled = (io::ErrorKind::UnexpectedEof, "the file is truncated");
        self.transfer("read", bytes.len(), stalled, |done| {
            self.handle.read_at(&mut bytes[done..], offset + done as u64)
        })
    }

    pub fn write_all_at(&self, bytes: &[u8], offset: u64) -> Result<()> {
        let stalled = (io::ErrorKind::WriteZero, "the disk accepts no more bytes");
        self.transfer("write", bytes.len(), stalled, |done| {
            self.handle.write_at(&bytes[done..], offset + done as u64)
        })
    }

    pub fn expect_len(&self, len: u64) {
        self.handle.expect_len(len);
    }

    pub fn corrupt(&self, finding: &str) -> Error {
        Error::corrupt(&self.path, finding)
    }

    fn transfer(
        &self,
        operation: &'static str,
        len: usize,
        (kind, stalled): (io::ErrorKind, &str),
        mut step: impl FnMut(usize) -> io::Result<usize>,
    ) -> Result<()> {
        let mut done = 0;
        while done < len {
            match step(done) {
                Ok(0) => {
                    return Err(Error::io(operation, &self.path, io::Error::new(kind, stalled)));
                }
                Ok(count) => done += count,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(Error::io(operation, &self.path, cause)),
            }
        }
        Ok(())
    }
}
