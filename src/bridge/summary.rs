//! Hands a task's figures to `io.spillway.bridge.Summary`.

use jni::Env;
use jni::objects::{JLongArray, JObject};

use super::java::new_string;
use crate::base::error::Result;
use crate::task::stats::Summary;

/// Fills `figures` in the order that Java reads them, and returns the order's name.
pub fn hand_over<'local>(
    env: &mut Env<'local>,
    summary: &Summary,
    figures: &JLongArray,
) -> Result<JObject<'local>> {
    let stats = &summary.stats;
    let numbers = [
        summary.output_len,
        summary.peak_memory as u64,
        stats.spilled_records.get(),
        stats.spills.get(),
        stats.merge_rounds.get(),
        stats.buffered_bytes.get(),
        stats.wait_nanos.get(),
        stats.sort_nanos.get(),
        stats.merge_nanos.get(),
    ];
    figures.set_region(env, 0, bytemuck::cast_slice(&numbers))?;
    Ok(new_string(env, &summary.order)?)
}
