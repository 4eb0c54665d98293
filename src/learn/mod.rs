//! Learns a native order from the job's comparator, and proves it on every record.
//!
//! `fields` guesses how a key is laid out, `terms` which fields count and how, and `proof` has the
//! real comparator check each adjacent pair. A sequence whose neighbours are all in order is
//! sorted, whatever the guess was, so a wrong guess costs only time.

mod fields;
mod proof;
mod terms;

pub use proof::Proof;

use crate::buffer::Buffer;
use crate::comparator::Comparator;
use crate::key::Layout;

/// With fewer records than this in the first bufferful, the comparator is quicker than learning.
const LEAST_RECORDS: usize = 1000;
const SAMPLE_KEYS: usize = 256;
/// Longer keys stay out of the sample, so that every probe fits a window.
const LONGEST_SAMPLED_KEY: usize = 1024;

/// Why there is no layout, for the log.
type Refusal = &'static str;

pub fn learn_layout(comparator: &dyn Comparator, buffer: &Buffer) -> Option<Layout> {
    let traces = comparator.traces().unwrap_or_default();
    if traces.is_empty() || buffer.record_count() < LEAST_RECORDS {
        return None;
    }
    let mut sample = buffer.sample(SAMPLE_KEYS);
    sample.retain(|key| key.len() <= LONGEST_SAMPLED_KEY);
    let shapes = fields::infer(&traces, &sample);
    match terms::infer(comparator, &shapes, &sample)
        .map(|terms| Layout::new(shapes, &terms))
        .and_then(|layout| terms::check_on_sample(comparator, &layout, sample).map(|()| layout))
    {
        Ok(layout) => {
            log::info!("Learned the key order: {layout}");
            Some(layout)
        }
        Err(refusal) => {
            log::info!("Sorting with the job's comparator, because {refusal}");
            None
        }
    }
}
