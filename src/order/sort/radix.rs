//! Sorts entries by word alone: most significant digit first, over the range that the words
//! really use.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::Report;
use crate::base::error::Result;
use crate::order::buffer::Entry;

const INSERTION_LIMIT: usize = 24;
const MOST_DIGIT_BITS: u32 = 16;
const IN_PLACE_BITS: u32 = 8;
const IN_PLACE_MINIMUM: usize = 1024;
const ENTRIES_PER_REPORT: usize = 4 << 20;

#[derive(Default)]
pub struct RadixSorter {
    counts: Vec<u32>,
    /// Buckets that still need sorting.
    work: Vec<Range<usize>>,
    since_report: usize,
}

/// Maps the words of one range onto buckets, in order.
#[derive(Clone, Copy)]
struct Digit {
    least: u64,
    shift: u32,
    buckets: usize,
}

impl Digit {
    /// `None` if all words are equal.
    fn over(entries: &[Entry], bits: u32) -> Option<Self> {
        let (least, most) = (entries.iter()).fold((u64::MAX, 0), |(least, most), entry| {
            (entry.word.min(least), entry.word.max(most))
        });
        let shift = ((most - least).checked_ilog2()? + 1).saturating_sub(bits);
        Some(Self { least, shift, buckets: ((most - least) >> shift) as usize + 1 })
    }

    #[inline(always)]
    fn of(self, entry: &Entry) -> usize {
        ((entry.word - self.least) >> self.shift) as usize
    }
}

impl RadixSorter {
    #[inline]
    pub fn sort(
        &mut self,
        entries: &mut [Entry],
        scratch: &mut [Entry],
        report: Report,
    ) -> Result<()> {
        if entries.len() <= INSERTION_LIMIT {
            insertion_sort(entries);
            return Ok(());
        }
        self.work.clear();
        self.work.push(0..entries.len());
        while let Some(range) = self.work.pop() {
            let bucket = &mut entries[range.clone()];
            if let Some(scratch) = scratch.get_mut(..range.len()) {
                self.distribute_through(bucket, scratch, range.start);
            } else if range.len() >= IN_PLACE_MINIMUM {
                self.distribute_in_place(bucket, range.start);
            } else {
                bucket.sort_unstable_by_key(|entry| entry.word);
            }
            self.since_report += range.len();
            if self.since_report >= ENTRIES_PER_REPORT {
                self.since_report = 0;
                report()?;
            }
        }
        Ok(())
    }

    /// With about one bucket for each entry, one pass of insertion finishes nearly all of them.
    fn distribute_through(&mut self, entries: &mut [Entry], scratch: &mut [Entry], base: usize) {
        let bits = (entries.len().ilog2() + 1).min(MOST_DIGIT_BITS);
        let Some(digit) = Digit::over(entries, bits) else { return };
        self.counts.clear();
        self.counts.resize(digit.buckets, 0);
        let counts = &mut self.counts[..];
        for entry in entries.iter() {
            counts[digit.of(entry)] += 1;
        }
        let first_large = self.work.len();
        let mut start = 0;
        for count in counts.iter_mut() {
            let len = std::mem::replace(count, start as u32) as usize;
            if len > INSERTION_LIMIT && digit.shift > 0 {
                self.work.push(base + start..base + start + len);
            }
            start += len;
        }
        for entry in entries.iter() {
            let next = &mut counts[digit.of(entry)];
            scratch[*next as usize] = *entry;
            *next += 1;
        }
        entries.copy_from_slice(scratch);
        if digit.shift > 0 {
            let mut small_start = 0;
            for large in &self.work[first_large..] {
                insertion_sort(&mut entries[small_start..large.start - base]);
                small_start = large.end - base;
            }
            insertion_sort(&mut entries[small_start..]);
        }
    }

    /// For more entries than the scratch holds. Each swap sends one entry home, and the swaps of a
    /// sweep do not wait for one another.
    fn distribute_in_place(&mut self, entries: &mut [Entry], base: usize) {
        let Some(digit) = Digit::over(entries, IN_PLACE_BITS) else { return };
        let mut unfilled = vec![0..0; digit.buckets];
        for entry in entries.iter() {
            unfilled[digit.of(entry)].end += 1;
        }
        let mut start = 0;
        for bucket in &mut unfilled {
            *bucket = start..start + bucket.end;
            start = bucket.end;
            if bucket.len() > 1 && digit.shift > 0 {
                self.work.push(base + bucket.start..base + bucket.end);
            }
        }
        while unfilled.iter().any(|bucket| !bucket.is_empty()) {
            for bucket in 0..digit.buckets {
                for index in unfilled[bucket].clone() {
                    let home = &mut unfilled[digit.of(&entries[index])].start;
                    entries.swap(index, *home);
                    *home += 1;
                }
            }
        }
    }
}

/// Carries the greatest entry along without a branch, so that only an entry that must move two
/// places or more costs a misprediction.
#[inline]
fn insertion_sort(entries: &mut [Entry]) {
    let Some(&(mut greatest)) = entries.first() else { return };
    let mut previous = 0;
    for index in 1..entries.len() {
        let next = entries[index];
        let is_less = next.word < greatest.word;
        let pick = |one: Entry, other: Entry| Entry {
            word: select_unpredictable(is_less, one.word, other.word),
            place: select_unpredictable(is_less, one.place, other.place),
        };
        let lesser = pick(next, greatest);
        greatest = pick(greatest, next);
        let mut hole = index - 1;
        if lesser.word < previous {
            while hole > 0 && lesser.word < entries[hole - 1].word {
                entries[hole] = entries[hole - 1];
                hole -= 1;
            }
        } else {
            previous = lesser.word;
        }
        entries[hole] = lesser;
    }
    entries[entries.len() - 1] = greatest;
}
