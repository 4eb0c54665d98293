//! Files that remove themselves, and whose errors name them.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Handle, Storage};
use crate::base::error::{Error, Result};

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
