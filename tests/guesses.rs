//! Learned and other guessed orders: what they show the comparator, and what a wrong one costs.

mod support;

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fastrand::Rng;
use spillway::order::learn::Call;
use support::job::{JobCombiner, Traced, order_by};
use support::{Job, Record, assert_sorts, for_seeds};

/// A random job whose order is to be learned, and whose combiner, if any, insists on it.
fn learning_job(random: &mut Rng, compare: fn(&[u8], &[u8]) -> Ordering, calls: &[Call]) -> Job {
    let mut job = Job::random(random);
    (job.task.partitions, job.map.spill_share) = (3, 0.8);
    job.map.order = order_by(compare);
    job.map.order.tracer = Some(Arc::new(Traced(calls.to_vec())));
    let combiner = JobCombiner(move |records: &mut Vec<Record>| {
        assert!(records.is_sorted_by(|one, next| compare(&one.key, &next.key).is_le()));
    });
    job.map.combiner = random.bool().then(|| Arc::new(combiner) as _);
    job
}

fn records(mut key: impl FnMut(u32) -> Vec<u8>) -> Vec<Record> {
    let record = |number: u32| {
        let value = vec![1; if number % 9000 == 8999 { 400_000 } else { 60 }];
        Record { partition: number % 3, key: key(number), value }
    };
    (0..40_000).map(record).collect()
}

fn pair(first: u32, second: u32) -> Vec<u8> {
    [first.to_be_bytes(), second.to_be_bytes()].concat()
}

#[test]
fn a_wrong_guess_is_recovered_from_wherever_it_shows() {
    // In the order of its bytes, but for one key that comes first.
    const ODD: [u8; 4] = [0x55, 1, 2, 3];
    let compare: fn(&[u8], &[u8]) -> Ordering =
        |one, other| (one != ODD, one).cmp(&(other != ODD, other));
    for_seeds(24, |random| {
        let mut job = learning_job(random, compare, &[Call::Int(1)]);
        // The next guess is wrong too.
        job.map.order.deserialized = random.bool().then(|| order_by(<[u8]>::cmp).comparator);
        let mut records = records(|_| random.u32(..).to_be_bytes().into());
        assert_eq!(
            assert_sorts(job.clone(), records.clone(), compare),
            "learned (field 1 uint32 up)"
        );
        records[[1, 20_000, 39_999][random.usize(..3)]].key = ODD.into();
        let order = assert_sorts(job, records, compare);
        assert_eq!(order, "the job's comparator");
    });
}

#[test]
fn a_field_that_varies_only_late_refines_the_layout() {
    let compare: fn(&[u8], &[u8]) -> Ordering =
        |one, other| other[..4].cmp(&one[..4]).then(one[4..].cmp(&other[4..]));
    for_seeds(12, |random| {
        let job = learning_job(random, compare, &[Call::Int(1), Call::Int(1)]);
        let records = records(|number| pair(number / 39_990, random.u32(..)));
        let order = assert_sorts(job, records, compare);
        assert_eq!(order, "learned (field 1 int32 down, field 2 uint32 up)");
    });
}

#[test]
fn learning_compares_only_real_keys_of_one_partition() {
    let compare: fn(&[u8], &[u8]) -> Ordering =
        |one, other| one[4..].cmp(&other[4..]).then(other[..4].cmp(&one[..4]));
    for_seeds(6, |random| {
        let mut job = learning_job(random, compare, &[Call::Int(1), Call::Int(1)]);
        let records = records(|_| pair(random.u32(..), random.u32(..20_000)));
        let partitions: HashMap<_, _> =
            records.iter().map(|record| (record.key.clone(), record.partition)).collect();
        let is_breached = Arc::new(AtomicBool::new(false));
        let breach = Arc::clone(&is_breached);
        let watchful = order_by(move |one, other| {
            let partition = partitions.get(one);
            breach.fetch_or(partition.is_none() || partition != partitions.get(other), Relaxed);
            compare(one, other)
        });
        job.map.order.comparator = watchful.comparator;
        let order = assert_sorts(job, records, compare);
        assert_eq!(order, "learned (field 2 int32 up, field 1 uint32 down)");
        assert!(!is_breached.load(Relaxed));
    });
}
