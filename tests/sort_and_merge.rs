//! Seeded property tests of the whole pipeline against the standard library's sort.

mod support;

use std::cmp::Ordering;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fastrand::Rng;
use spillway::comparator::Call;
use spillway::settings::Settings;
use support::disk::Disk;
use support::job::{JobCombiner, JobComparator};
use support::{Record, read_output, run, settings};

/// Each seed has its own alphabet, shared prefix, lengths, skew and presortedness.
fn records(random: &mut Rng, partitions: usize) -> Vec<Record> {
    let count = [0, 1, 30, 3000, 40_000][random.usize(..5)];
    let alphabet = [1, 2, 26, 255][random.usize(..4)];
    let longest_tail = [0, 3, 8, 30][random.usize(..4)];
    let prefix = vec![0xFF; [0, 0, 6, 7, 150][random.usize(..5)]];
    let (is_skewed, has_large) = (random.bool(), random.bool());
    let mut records: Vec<_> = (0..count)
        .map(|_| {
            let mut key = prefix[..prefix.len() - random.usize(..=prefix.len().min(2))].to_vec();
            key.extend(
                (0..random.usize(..=longest_tail)).map(|_| random.u8(..alphabet).wrapping_neg()),
            );
            let mut value = vec![random.u8(..); random.usize(..200)];
            if has_large && random.usize(..count) < 6 {
                let part = if random.bool() { &mut key } else { &mut value };
                part.resize(random.usize(..600_000), random.u8(..2));
            }
            let partition =
                if is_skewed && random.u8(..10) > 0 { 0 } else { random.usize(..partitions) };
            Record { partition: partition as u32, key, value }
        })
        .collect();
    match random.u8(..4) {
        0 => records.sort(),
        1 => records.sort_by(|one, other| other.cmp(one)),
        _ => {}
    }
    records
}

fn random_settings(random: &mut Rng) -> Settings {
    Settings {
        spill_share: [0.05, 0.5, 0.8, 1.0][random.usize(..4)],
        merge_factor: [2, 3, usize::MAX][random.usize(..3)],
        index_cache_len: [0, 1 << 20][random.usize(..2)],
        parallel: random.u8(..4) > 0,
        ..settings(
            [1, 2, 7, 600][random.usize(..4)],
            [256 << 10, 1 << 20, 32 << 20][random.usize(..3)],
        )
    }
}

/// Returns the summary's name for the order, and what was written.
fn sorted_by_collector(settings: Settings, records: &[Record]) -> (String, Vec<Record>) {
    let disk = Disk::sound();
    (run(settings, &disk, records).unwrap().order, read_output(&disk))
}

fn assert_same_records(mut actual: Vec<Record>, mut expected: Vec<Record>) {
    actual.sort();
    expected.sort();
    assert!(actual == expected, "records were lost or changed");
}

fn assert_sorts(
    settings: Settings,
    records: Vec<Record>,
    compare: fn(&[u8], &[u8]) -> Ordering,
) -> String {
    let (order, output) = sorted_by_collector(settings, &records);
    assert!(output.is_sorted_by(|one, next| {
        one.partition.cmp(&next.partition).then(compare(&one.key, &next.key)).is_le()
    }));
    assert_same_records(output, records);
    order
}

fn for_seeds(count: u64, property: impl Fn(&mut Rng)) {
    for seed in 0..count {
        println!("seed {seed}");
        property(&mut Rng::with_seed(seed));
    }
}

#[test]
fn a_layout_sorts_like_the_oracle() {
    for_seeds(150, |random| {
        let settings = random_settings(random);
        let records = records(random, settings.partitions);
        assert_eq!(assert_sorts(settings, records, <[u8]>::cmp), "native");
    });
}

#[test]
fn the_jobs_comparator_sorts_like_the_oracle() {
    let compare: fn(&[u8], &[u8]) -> Ordering =
        |one, other| other.len().cmp(&one.len()).then(one.cmp(other));
    for_seeds(50, |random| {
        let comparator = Arc::new(JobComparator::new(compare));
        let settings = Settings { layout: None, comparator, ..random_settings(random) };
        let records = records(random, settings.partitions);
        assert_eq!(assert_sorts(settings, records, compare), "the job's comparator");
    });
}

#[test]
fn a_comparator_that_answers_at_random_loses_nothing() {
    for_seeds(20, |random| {
        let calls = AtomicU64::new(0);
        let comparator = JobComparator::new(move |_: &[u8], _: &[u8]| {
            Rng::with_seed(calls.fetch_add(1, Relaxed)).u8(..3).cmp(&1)
        });
        let settings =
            Settings { layout: None, comparator: Arc::new(comparator), ..random_settings(random) };
        let records = records(random, settings.partitions);
        assert_same_records(sorted_by_collector(settings, &records).1, records);
    });
}

#[test]
fn a_combiner_that_reverses_its_input_loses_nothing() {
    for_seeds(30, |random| {
        let combiner = Arc::new(JobCombiner(|records: &mut Vec<Record>| records.reverse()));
        let settings = Settings { combiner: Some(combiner), ..random_settings(random) };
        let records = records(random, settings.partitions);
        assert_same_records(sorted_by_collector(settings, &records).1, records);
    });
}

#[test]
fn the_same_records_give_the_same_file_whatever_the_timing() {
    for_seeds(20, |random| {
        let settings = random_settings(random);
        let records = records(random, settings.partitions);
        let [one, other] = [(); 2].map(|()| sorted_by_collector(settings.clone(), &records).1);
        assert!(one == other, "equal keys changed places");
    });
}

#[test]
fn one_partition_larger_than_the_scratch_is_sorted() {
    let mut random = Rng::with_seed(1);
    let record = |_| Record {
        partition: 0,
        key: (random.u64(..) >> random.u8(..64)).to_be_bytes().into(),
        value: vec![],
    };
    assert_sorts(settings(1, 64 << 20), (0..600_000).map(record).collect(), <[u8]>::cmp);
}

#[test]
fn thousands_of_spills_are_merged_as_they_come() {
    let record = |number: u32| Record {
        partition: number % 3,
        key: number.swap_bytes().to_be_bytes().into(),
        value: vec![7; 3000],
    };
    let settings = Settings { spill_share: 0.001, ..settings(3, 1 << 20) };
    let most_files = Arc::new(AtomicU64::new(0));
    let seen = Arc::clone(&most_files);
    let disk = Disk::with_hook(move |disk, operation, _| {
        if operation == "create" {
            seen.fetch_max(disk.names().len() as u64, Relaxed);
        }
        Ok(usize::MAX)
    });
    let records: Vec<_> = (0..5000).map(record).collect();
    assert!(run(settings, &disk, &records).unwrap().stats.spills.get() > 2400);
    assert!(most_files.load(Relaxed) < 2100);
    assert_same_records(read_output(&disk), records);
}

#[test]
fn a_wrong_guess_is_recovered_from_wherever_it_shows() {
    // In the order of its bytes, but for one key that comes first.
    const ODD: [u8; 4] = [0x55, 1, 2, 3];
    let compare: fn(&[u8], &[u8]) -> Ordering =
        |one, other| (one != ODD, one).cmp(&(other != ODD, other));
    for_seeds(24, |random| {
        let mut comparator = JobComparator::new(compare);
        comparator.traces = vec![vec![Call::Int(0)]];
        let combiner = JobCombiner(move |records: &mut Vec<Record>| {
            assert!(records.is_sorted_by(|one, next| compare(&one.key, &next.key).is_le()));
        });
        let settings = Settings {
            layout: None,
            comparator: Arc::new(comparator),
            combiner: random.bool().then(|| Arc::new(combiner) as _),
            partitions: 3,
            spill_share: 0.8,
            ..random_settings(random)
        };
        let record = |number: u32| {
            let value = vec![1; if number % 9000 == 8999 { 400_000 } else { 60 }];
            Record { partition: number % 3, key: random.u32(..).to_be_bytes().into(), value }
        };
        let mut records: Vec<_> = (0..40_000).map(record).collect();
        assert_eq!(
            assert_sorts(settings.clone(), records.clone(), compare),
            "learned (field 1 uint32 up)"
        );
        records[[1, 20_000, 39_999][random.usize(..3)]].key = ODD.into();
        assert_eq!(assert_sorts(settings, records, compare), "the job's comparator");
    });
}
