//! Charges the job's write limit with what Hadoop's collector would have written, and never more.
//! Our spills may be more, less compressed and less combined than its own.

use crate::base::error::Result;
use crate::base::storage::OpenFile;
use crate::collect::settings::MapSettings;
use crate::order::Order;
use crate::order::partition_sizes::PartitionSizes;
use crate::spill::Spill;
use crate::spill::write::{Inputs, WriteStep};
use crate::task::Task;

/// Measuring doubles the codec's work, so this part of the limit goes unmeasured and uncharged.
const UNMEASURED_DIVISOR: u64 = 8;

/// The least part of one of Hadoop's bufferfuls that these records are. However well that bufferful
/// combines and compresses, it takes no less than any one of our spills of it.
pub fn share_of(records: &PartitionSizes, settings: &MapSettings) -> f64 {
    records.total() as f64 / settings.configured_len as f64
}

#[derive(Default)]
pub struct WriteAccount {
    raw_len: u64,
    /// A task with one bufferful writes only its output, so spills are owed until it has more.
    owed: u64,
}

impl WriteAccount {
    /// Notes a spill of records that had not been spilled before. Hadoop's collector would write at
    /// least `share` of it.
    pub fn note(
        &mut self,
        (task, settings, order): (&Task, &MapSettings, &Order),
        spill: &Spill,
        share: f64,
    ) -> Result<()> {
        let Some(limit) = settings.write_limit else { return Ok(()) };
        self.raw_len += spill.sizes.total();
        let stored_len = match &settings.codec {
            None => spill.sizes.total(),
            Some(_) if self.raw_len <= limit / UNMEASURED_DIVISOR => 0,
            Some(codec) => {
                let inputs =
                    Inputs { buffer: None, spills: std::slice::from_ref(spill), held: Vec::new() };
                WriteStep::plain(task, order)
                    .write(inputs, OpenFile::null(), Some(codec))?
                    .file_len()
            }
        };
        self.owed += (stored_len as f64 * share.min(1.0)) as u64;
        Ok(())
    }

    pub fn pay(&mut self, settings: &MapSettings) -> Result<()> {
        match std::mem::take(&mut self.owed) {
            0 => Ok(()),
            owed => settings.host.charge(owed),
        }
    }
}
