//! After a wrong guess: feeds a spill back to the intake, as records in no order.

use crate::error::Result;
use crate::intake::Intake;
use crate::run::Cursor;
use crate::spill::Spill;
use crate::stream::Source;
use crate::task::Task;

const READ_SPACE: usize = 256 << 10;
/// Small enough for the smallest pool.
const BATCH_LEN: usize = 16 << 10;

pub fn feed_back(spill: &Spill, task: &Task, intake: &mut Intake) -> Result<()> {
    let mut space = task.pool.lease_beside(READ_SPACE)?;
    let mut cursor = Cursor::new(spill.open(task)?.run(&mut space), space);
    let mut batch = vec![0; BATCH_LEN];
    for partition in 0..task.settings.partitions {
        let mut has_record = cursor.open(partition)?;
        while has_record {
            let (mut len, mut count) = (0, 0);
            while has_record && cursor.frame().end <= BATCH_LEN - len {
                len += cursor.read_fully(&mut batch[len..len + cursor.frame().end])?;
                count += 1;
                has_record = cursor.advance()?;
            }
            if count > 0 {
                intake.append(&mut &batch[..len], len, &vec![partition as u32; count])?;
            } else {
                let frame = cursor.frame();
                let len = frame.end - frame.key_start;
                cursor.read_fully(&mut batch[..frame.key_start])?;
                intake.append_piece(&mut cursor, len, len)?;
                intake.end_pieces(partition as u32, frame.key_len(), len - frame.key_len())?;
                has_record = cursor.advance()?;
            }
        }
    }
    Ok(())
}
