//! A host, a disk and a job for running the core without a JVM.
#![allow(dead_code)] // Each test uses its own part.

pub mod disk;
pub mod job;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use disk::Disk;
use job::JobComparator;
use spillway::collector::{Collector, Summary};
use spillway::error::Result;
use spillway::host::{Host, Progress, Work};
use spillway::key::Layout;
use spillway::record;
use spillway::settings::Settings;

pub const OUTPUT: &str = "file.out";
pub const INDEX: &str = "file.out.index";
const BATCH_LEN: usize = 4 << 10;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record {
    pub partition: u32,
    pub key: Vec<u8>,
    pub value: Vec<u8>,
}

#[derive(Default)]
pub struct Threads(Mutex<Vec<JoinHandle<()>>>);

impl Threads {
    pub fn join_all(&self) {
        self.0.lock().unwrap().drain(..).for_each(|thread| thread.join().unwrap());
    }
}

impl Host for Threads {
    fn spill_path(&self, number: u32, _size: u64) -> Result<PathBuf> {
        Ok(format!("spill{number}.out").into())
    }

    fn output_paths(&self, _size: u64) -> Result<[PathBuf; 2]> {
        Ok([OUTPUT.into(), INDEX.into()])
    }

    fn spawn(&self, work: Work<'static>) -> Result<()> {
        self.0.lock().unwrap().push(thread::spawn(work));
        Ok(())
    }

    fn run_beside(&self, helper: Work<'_>, main: &mut dyn FnMut()) -> Result<()> {
        thread::scope(|scope| {
            scope.spawn(helper);
            main();
        });
        Ok(())
    }

    fn interrupt_workers(&self) {}

    fn report(&self, _progress: Progress) -> Result<()> {
        Ok(())
    }

    fn check_interrupt(&self) -> Result<()> {
        Ok(())
    }
}

/// Keys in the order of their bytes.
pub fn settings(partitions: usize, pool_len: usize) -> Settings {
    Settings {
        partitions,
        pool_len,
        spill_share: 0.8,
        merge_factor: usize::MAX,
        index_cache_len: 1 << 20,
        parallel: true,
        layout: Layout::named("bytes"),
        comparator: Arc::new(JobComparator::new(<[u8]>::cmp)),
        combiner: None,
        codec: None,
        plain_spill_len: 0,
        cipher: None,
        output_mode: 0o640,
        write_limit: u64::MAX,
    }
}

/// Feeds the records as the Java side does, and returns when every thread has ended.
pub fn run(settings: Settings, disk: &Disk, records: &[Record]) -> Result<Summary> {
    let threads = Arc::new(Threads::default());
    let collector = Collector::new(settings, Arc::clone(&threads) as _, Arc::new(disk.clone()))?;
    let result = feed(&collector, records).and_then(|()| collector.finish(true));
    if let Err(first) = &result {
        assert_eq!(collector.finish(true).err().unwrap().to_string(), first.to_string());
    }
    drop(collector);
    threads.join_all();
    result
}

fn feed(collector: &Collector, records: &[Record]) -> Result<()> {
    let (mut batch, mut partitions) = (Vec::new(), Vec::new());
    for (index, Record { partition, key, value }) in records.iter().enumerate() {
        if key.len() + value.len() > BATCH_LEN {
            for piece in [key, value].into_iter().flat_map(|part| part.chunks(5 * BATCH_LEN)) {
                collector.append_piece(&mut &*piece, piece.len(), key.len())?;
            }
            collector.end_pieces(*partition, key.len(), value.len())?;
        } else {
            batch.extend(frame(key, value));
            partitions.push(*partition);
        }
        if batch.len() + 20 * partitions.len() > BATCH_LEN || index + 1 == records.len() {
            collector.append(&mut &batch[..], batch.len(), &partitions)?;
            batch.clear();
            partitions.clear();
        }
    }
    Ok(())
}

pub fn frame(key: &[u8], value: &[u8]) -> Vec<u8> {
    [&record::header(key.len(), value.len()), key, value].concat()
}

pub fn unframe(mut bytes: &[u8], partition: u32) -> Vec<Record> {
    let mut records = Vec::new();
    while !bytes.is_empty() {
        let frame = record::Frame::parse(bytes).unwrap();
        let (key, value) = (bytes[frame.key()].to_vec(), bytes[frame.key_end..frame.end].to_vec());
        records.push(Record { partition, key, value });
        bytes = &bytes[frame.end..];
    }
    records
}

/// Reads a plain `file.out` without our own reader, and checks that nothing else is left.
pub fn read_output(disk: &Disk) -> Vec<Record> {
    assert_eq!(disk.names(), [OUTPUT, INDEX]);
    let (data, index) = (disk.contents(OUTPUT), disk.contents(INDEX));
    let numbers: Vec<u64> =
        index.as_chunks().0.iter().map(|&bytes| u64::from_be_bytes(bytes)).collect();
    let (checksum, entries) = numbers.split_last().unwrap();
    assert_eq!(*checksum, u64::from(crc32fast::hash(&index[..index.len() - 8])));
    let (mut records, mut position) = (Vec::new(), 0);
    for (partition, &[start, raw_len, stored_len]) in entries.as_chunks().0.iter().enumerate() {
        assert_eq!((start, stored_len), (position, raw_len + 4));
        let (raw, checksum) =
            data[start as usize..][..stored_len as usize].split_last_chunk().unwrap();
        assert_eq!(u32::from_be_bytes(*checksum), crc32fast::hash(raw));
        records.extend(unframe(raw.strip_suffix(&[0xFF, 0xFF]).unwrap(), partition as u32));
        position += stored_len;
    }
    assert_eq!(position, data.len() as u64);
    records
}
