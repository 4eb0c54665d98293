//! Writes `file.out` and its index: both, or neither.

use crate::base::error::Result;
use crate::base::storage::OwnedFile;
use crate::collect::settings::MapSettings;
use crate::format::ifile::index;
use crate::spill::write::{Inputs, WriteStep};

/// Returns the length of `file.out`.
pub fn write_output(step: WriteStep, inputs: Inputs, settings: &MapSettings) -> Result<u64> {
    let task = step.task;
    let step = WriteStep { is_final_order: true, is_last: true, ..step };
    let is_merge = inputs.count() > 1;

    let [data_path, index_path] = settings.host.output_paths(step.size_hint(&inputs))?;
    let (data, data_file) = OwnedFile::create(&task.storage, data_path, settings.output_mode)?;
    let write = || step.write(inputs, data_file, settings.codec.as_ref());
    let written = task.stats.merge_nanos.time(write)?;
    let (index, index_file) = OwnedFile::create(&task.storage, index_path, settings.output_mode)?;
    index::write(index_file, &written.index)?;
    if settings.write_limit.is_some() {
        settings.host.charge(written.file_len() + index::file_len(written.index.len()))?;
    }
    task.report(1.0)?;

    task.stats.spilled_records.add(written.contents.records);
    task.stats.merge_rounds.add(is_merge.into());
    data.keep();
    index.keep();
    Ok(written.file_len())
}
