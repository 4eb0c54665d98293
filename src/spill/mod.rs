//! Runs on disk. A spill removes its files when it is dropped.

mod lone;
mod reader;

pub use lone::LoneRecord;
pub use reader::OpenSpill;

use crate::error::Result;
use crate::ifile::{IndexRecord, SegmentReader, index};
use crate::profile::Profile;
use crate::storage::{OwnedFile, PRIVATE_MODE};
use crate::task::Task;

/// Less than this for each input would make a merge's reads too small.
const LEAST_READ_SPACE: usize = 32 << 10;

pub struct Spill {
    file: OwnedFile,
    file_len: u64,
    index: Index,
    /// In `SPILL_CODEC`.
    is_compressed: bool,
    pub records: u64,
    pub profile: Profile,
    /// Sorted by a learned layout, and not proven.
    pub is_guessed: bool,
}

enum Index {
    Cached(Vec<IndexRecord>),
    File(OwnedFile),
    /// The file is one segment with the key and value of one record. Its header came too late.
    Lone {
        partition: usize,
        segment: IndexRecord,
        header: Vec<u8>,
    },
}

/// An IFile that has been written whole.
pub struct Written {
    pub index: Vec<IndexRecord>,
    pub records: u64,
    pub profile: Profile,
}

impl Spill {
    pub fn new(file: OwnedFile, written: Written, is_compressed: bool, is_guessed: bool) -> Self {
        let Written { index, records, profile } = written;
        let file_len = index.last().map_or(0, IndexRecord::end);
        Self {
            file,
            file_len,
            index: Index::Cached(index),
            is_compressed,
            records,
            profile,
            is_guessed,
        }
    }

    pub fn cached_index_len(&self) -> usize {
        match &self.index {
            Index::Cached(records) => records.len() * index::RECORD_LEN,
            _ => 0,
        }
    }

    pub fn move_index_to_file(&mut self, task: &Task) -> Result<()> {
        if let Index::Cached(records) = &self.index {
            let path = self.file.path().with_added_extension("index");
            let (owned, file) = OwnedFile::create(&task.storage, path, PRIVATE_MODE)?;
            index::write(&file, records)?;
            self.index = Index::File(owned);
        }
        Ok(())
    }

    /// The memory that each input of a merge needs at least, if these spills are among them.
    pub fn least_read_space(spills: &[Self]) -> usize {
        let any_compressed = spills.iter().any(|spill| spill.is_compressed);
        LEAST_READ_SPACE + if any_compressed { SegmentReader::BLOCK_SPACE } else { 0 }
    }
}
