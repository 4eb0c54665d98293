//! After a refuted guess: sorts the records of a spill again.

use crate::base::error::{Error, Result};
use crate::base::stream::{Sink, Source};
use crate::format::record::MAX_HEADER_LEN;
use crate::order::Order;
use crate::order::buffer::Buffer;
use crate::order::run::Cursor;
use crate::spill::write::{Inputs, WriteStep};
use crate::spill::{SingleRecord, Spill};
use crate::task::Task;

const READ_SPACE: usize = 256 << 10;

/// Returns the spills that replace it. It uses all of the pool that is free.
pub fn sort_again(task: &Task, order: &Order, spill: &Spill) -> Result<Vec<Spill>> {
    let mut space = task.pool.lease_beside(READ_SPACE)?;
    let mut cursor = Cursor::new(spill.open(task)?.run(&mut space), space);
    let empty_buffer = || -> Result<Buffer> {
        let lease = task.pool.lease_up_to(task.settings.pool_len);
        let lease = lease.ok_or_else(|| Error::invalid("no memory is free for sorting"))?;
        Ok(Buffer::new(lease, task.settings.partitions))
    };
    let write = |buffer: Buffer| {
        let inputs =
            Inputs { buffer: Some(&mut order.place(buffer)?), spills: &[], held: Vec::new() };
        WriteStep::plain(task, order).write_spill(inputs)
    };
    let (mut buffer, mut sorted) = (empty_buffer()?, Vec::new());
    for partition in 0..task.settings.partitions {
        let mut has_record = cursor.open(partition)?;
        while has_record {
            let frame = cursor.frame();
            let cost = Buffer::cost(frame.end, 1);
            if cost > buffer.room() && buffer.record_count() > 0 {
                sorted.push(write(buffer)?);
                buffer = empty_buffer()?;
            }
            if cost <= buffer.room() {
                buffer.append(&mut cursor, frame.end, &[partition as u32])?;
            } else {
                cursor.read_fully(&mut [0; MAX_HEADER_LEN][..frame.key_start])?;
                let mut single = SingleRecord::begin(task, frame.end)?;
                single.copy_from(&mut cursor)?;
                sorted.push(single.end(task, partition, frame.key_len())?);
            }
            has_record = cursor.advance()?;
        }
    }
    if buffer.record_count() > 0 {
        sorted.push(write(buffer)?);
    }
    Ok(sorted)
}
