//! A disk in memory, with a hook on every call.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};

use spillway::base::storage::{Handle, Storage};

type Contents = Arc<Mutex<Vec<u8>>>;
/// Gets the disk, the operation and the file's name. Returns the most bytes to transfer.
type Hook = dyn Fn(&Disk, &str, &str) -> io::Result<usize> + Send + Sync;

#[derive(Clone)]
pub struct Disk {
    files: Arc<Mutex<BTreeMap<String, Contents>>>,
    hook: Arc<Hook>,
    pub free_space: u64,
}

struct File {
    disk: Disk,
    name: String,
    contents: Contents,
}

impl Disk {
    pub fn sound() -> Self {
        Self::with_hook(|_, _, _| Ok(usize::MAX))
    }

    pub fn with_hook(
        hook: impl Fn(&Disk, &str, &str) -> io::Result<usize> + Send + Sync + 'static,
    ) -> Self {
        Self { files: Arc::default(), hook: Arc::new(hook), free_space: u64::MAX }
    }

    pub fn names(&self) -> Vec<String> {
        self.files.lock().unwrap().keys().cloned().collect()
    }

    pub fn contents(&self, name: &str) -> Vec<u8> {
        self.files.lock().unwrap()[name].lock().unwrap().clone()
    }

    pub fn change(&self, name: &str, change: impl FnOnce(&mut Vec<u8>)) {
        change(&mut self.files.lock().unwrap()[name].lock().unwrap());
    }

    fn file(&self, operation: &str, path: &Path) -> io::Result<Box<dyn Handle>> {
        let name = path.display().to_string();
        (self.hook)(self, operation, &name)?;
        let mut files = self.files.lock().unwrap();
        if operation == "create" {
            files.insert(name.clone(), Contents::default());
        }
        let contents = Arc::clone(files.get(&name).ok_or(io::ErrorKind::NotFound)?);
        Ok(Box::new(File { disk: self.clone(), name, contents }))
    }
}

impl Storage for Disk {
    fn create(&self, path: &Path, _mode: u32) -> io::Result<Box<dyn Handle>> {
        self.file("create", path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Handle>> {
        self.file("open", path)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        let name = path.display().to_string();
        (self.hook)(self, "remove", &name)?;
        self.files.lock().unwrap().remove(&name).map(drop).ok_or(io::ErrorKind::NotFound.into())
    }

    fn open_file_budget(&self) -> usize {
        usize::MAX
    }
}

impl Handle for File {
    fn close(self: Box<Self>) -> io::Result<()> {
        (self.disk.hook)(&self.disk, "close", &self.name).map(drop)
    }

    fn free_space(&self) -> u64 {
        self.disk.free_space
    }

    fn read_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<usize> {
        let most = (self.disk.hook)(&self.disk, "read", &self.name)?;
        let contents = self.contents.lock().unwrap();
        let rest = contents.get(offset as usize..).unwrap_or_default();
        let count = rest.len().min(bytes.len()).min(most);
        bytes[..count].copy_from_slice(&rest[..count]);
        Ok(count)
    }

    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<usize> {
        let count = bytes.len().min((self.disk.hook)(&self.disk, "write", &self.name)?);
        let mut contents = self.contents.lock().unwrap();
        let len = contents.len().max(offset as usize + count);
        contents.resize(len, 0);
        contents[offset as usize..][..count].copy_from_slice(&bytes[..count]);
        Ok(count)
    }
}
