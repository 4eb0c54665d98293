//! A codec or combiner makes the first lane's size unknown, so the second lane writes a file of
//! its own, the tail, which is then appended.

use crate::base::error::Result;
use crate::base::storage::OwnedFile;
use crate::base::stream::{Sink, Source};
use crate::format::ifile::{IndexRecord, StoredWriter};
use crate::task::StepProgress;

const PIECE_LEN: usize = 256 << 10;

/// Copies segment by segment, because an encrypted one cannot move without a new keystream.
/// Checksums are copied as they are, so the reader of `out` notices a damaged tail.
pub fn append(
    tail: &OwnedFile,
    index: &mut [IndexRecord],
    mut out: StoredWriter,
    progress: &StepProgress,
) -> Result<()> {
    let task = progress.task;
    let file_len = index.last().map_or(0, IndexRecord::end);
    let mut reader =
        task.stored_reader(&tail.open()?, file_len, task.pool.lease_beside(PIECE_LEN / 4)?);
    let mut piece = task.pool.lease_beside(PIECE_LEN)?;
    let mut next_report = out.position();
    for segment in index {
        reader.begin_segment(segment)?;
        segment.start = out.position();
        out.begin_segment()?;
        while let count @ 1.. = reader.read(&mut piece)? {
            out.write(&piece[..count])?;
            if out.position() > next_report {
                next_report += 4 * PIECE_LEN as u64;
                progress.advance(0)?;
            }
        }
    }
    out.flush()
}
