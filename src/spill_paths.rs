//! Names spills. Hadoop checks a disk for each path that it gives, which takes longer than writing
//! a small spill, so small ones lie beside the last path that it gave.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use crate::error::Result;
use crate::host::Host;
use crate::stats::Tally;

const MOST_SHARED_BYTES: u64 = 4 << 20;

#[derive(Default)]
pub struct SpillPaths {
    numbers: Tally,
    /// The last path from the host, and the bytes that have gone there.
    last: Mutex<Option<(PathBuf, u64)>>,
}

impl SpillPaths {
    /// A new place for about `size` bytes.
    pub fn next(&self, host: &dyn Host, size: u64) -> Result<PathBuf> {
        let number = self.numbers.add(1) as u32;
        let last = || self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((path, bytes)) = &mut *last()
            && *bytes + size <= MOST_SHARED_BYTES
        {
            *bytes += size;
            return Ok(path.with_added_extension(number.to_string()));
        }
        let path = host.spill_path(number, size)?;
        *last() = Some((path.clone(), size));
        Ok(path)
    }
}
