//! Runs on disk. A spill removes its files when it is dropped.

mod reader;
pub mod rounds;
mod segment_file;
mod single_record;
pub mod write;

pub use reader::OpenSpill;
pub use segment_file::SegmentFile;
pub use single_record::SingleRecord;

use crate::base::error::Result;
use crate::base::storage::{OpenFile, OwnedFile, PRIVATE_MODE};
use crate::format::ifile::{IndexRecord, SPILL_CODEC, index};
use crate::format::record::Contents;
use crate::order::partition_sizes::PartitionSizes;
use crate::task::Task;

/// Less than this for each input would make a merge's reads too small.
const LEAST_READ_SPACE: usize = 32 << 10;

pub struct Spill {
    file: OwnedFile,
    file_len: u64,
    index: Index,
    /// In `SPILL_CODEC`.
    is_compressed: bool,
    pub contents: Contents,
    pub sizes: PartitionSizes,
    pub standing: Standing,
}

/// How far the order of a spill's records can be trusted.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    /// They are in the order in which the job's comparator, or its combiner, wants them.
    Sure,
    /// They are in the order of the current guess, which has not been proven on them.
    Guessed,
    /// They are in the order of a dropped guess, and must be sorted again.
    Refuted,
}

enum Index {
    Cached(Vec<IndexRecord>),
    File(OwnedFile),
    /// The file is one segment with the key and value of one record. The record's header is kept
    /// here, because its lengths were known only after its bytes had been written.
    SingleRecord {
        partition: usize,
        segment: IndexRecord,
        header: Vec<u8>,
    },
}

/// An IFile that has been written whole.
pub struct Written {
    pub index: Vec<IndexRecord>,
    pub contents: Contents,
    pub sizes: PartitionSizes,
}

impl Written {
    pub fn file_len(&self) -> u64 {
        self.index.last().map_or(0, IndexRecord::end)
    }
}

impl Spill {
    pub fn new(
        task: &Task,
        file: OwnedFile,
        written: Written,
        is_compressed: bool,
        standing: Standing,
    ) -> Result<Self> {
        let file_len = written.file_len();
        let Written { index, contents, sizes } = written;
        let index = if task.may_cache_index(index.len() * index::RECORD_LEN) {
            Index::Cached(index)
        } else {
            let path = file.path().with_added_extension("index");
            let (owned, open) = OwnedFile::create(&task.storage, path, PRIVATE_MODE)?;
            index::write(open, &index)?;
            Index::File(owned)
        };
        task.stats.spilled_records.add(contents.records);
        Ok(Self { file, file_len, index, is_compressed, contents, sizes, standing })
    }

    /// The memory that each input of a merge needs at least, if these spills are among them.
    pub fn least_read_space(spills: &[Self]) -> usize {
        let any_compressed = spills.iter().any(|spill| spill.is_compressed);
        LEAST_READ_SPACE + if any_compressed { SPILL_CODEC.decoder_len() } else { 0 }
    }
}

/// Creates the file for a spill of `size` raw bytes, and says whether to compress it.
pub fn create(task: &Task, size: u64) -> Result<(OwnedFile, OpenFile, bool)> {
    let (owned, open) = task.create_spill_file(size)?;
    let is_plain = task.stats.bytes_written.get() + size <= task.settings.plain_spill_len
        && task.has_disk_to_spare(&open, size);
    Ok((owned, open, !is_plain))
}
