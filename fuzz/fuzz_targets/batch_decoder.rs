//! Any bytes as a batch are refused as malformed, or come out as that many records.
#![no_main]

#[path = "../../tests/support/mod.rs"]
mod support;

use std::sync::Arc;

use spillway::base::error::Error;
use spillway::order::key::Layout;
use support::disk::Disk;

const LAYOUTS: [&str; 8] =
    ["text", "counted-bytes", "bytes", "int16", "-int64", "float32", "vint", "none"];

libfuzzer_sys::fuzz_target!(|input: (u8, Vec<u8>, &[u8])| {
    let (layout, partitions, batch) = input;
    let layout = Layout::named(LAYOUTS[usize::from(layout) % LAYOUTS.len()]);
    let partitions: Vec<u32> =
        partitions.into_iter().map(|number| u32::from(number / 85)).collect();
    let disk = Disk::sound();
    let mut job = support::Job::new(3, 256 << 10);
    job.map.order.layout = layout;
    // A limit has the schedule look at every record too.
    job.map.spill_limit = (batch.len() % 2 == 0).then_some(1000);
    let collector = job.collector(&Arc::default(), &disk).unwrap();
    match collector.append(&mut &*batch, batch.len(), &partitions).and_then(|()| collector.finish())
    {
        Ok(_) => assert_eq!(support::read_output(&disk).len(), partitions.len()),
        Err(error) => assert!(matches!(error, Error::Invalid(_)), "{error}"),
    }
});
