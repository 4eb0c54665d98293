//! Any bytes as a batch are refused as malformed, or come out as that many records.
#![no_main]

#[path = "../../tests/support/mod.rs"]
mod support;

use std::sync::Arc;

use spillway::collector::Collector;
use spillway::error::Error;
use spillway::key::Layout;
use spillway::settings::Settings;
use support::disk::Disk;

const LAYOUTS: [&str; 8] =
    ["text", "counted-bytes", "bytes", "int16", "-int64", "float32", "vint", "none"];

libfuzzer_sys::fuzz_target!(|input: (u8, Vec<u8>, &[u8])| {
    let (layout, partitions, batch) = input;
    let layout = Layout::named(LAYOUTS[usize::from(layout) % LAYOUTS.len()]);
    let partitions: Vec<u32> =
        partitions.into_iter().map(|number| u32::from(number / 85)).collect();
    let disk = Disk::sound();
    let settings = Settings { layout, ..support::settings(3, 256 << 10) };
    let collector =
        Collector::new(settings, Arc::new(support::Threads::default()), Arc::new(disk.clone()))
            .unwrap();
    match collector
        .append(&mut &*batch, batch.len(), &partitions)
        .and_then(|()| collector.finish(false))
    {
        Ok(_) => assert_eq!(support::read_output(&disk).len(), partitions.len()),
        Err(error) => assert!(matches!(error, Error::Invalid(_)), "{error}"),
    }
});
