//! A job's comparator and combiner, in the plainest way.

use std::cmp::Ordering;

use spillway::comparator::{Call, Comparator, KeyWindow, Offered};
use spillway::error::Result;
use spillway::host::Combiner;
use spillway::stream::{Sink, Source};

use super::{Record, frame, unframe};

pub struct JobComparator<F> {
    compare: F,
    pub traces: Vec<Vec<Call>>,
}

impl<F: Fn(&[u8], &[u8]) -> Ordering> JobComparator<F> {
    pub fn new(compare: F) -> Self {
        Self { compare, traces: Vec::new() }
    }
}

fn keys(window: &KeyWindow) -> Vec<&[u8]> {
    let starts = [&0].into_iter().chain(window.ends());
    starts
        .zip(window.ends())
        .map(|(&start, &end)| &window.bytes()[start as usize..end as usize])
        .collect()
}

impl<F: Fn(&[u8], &[u8]) -> Ordering + Send + Sync> Comparator for JobComparator<F> {
    /// By insertion, since the library's sorts may panic on a comparator that contradicts itself.
    fn sort(&self, window: &KeyWindow, order: &mut [u32]) -> Result<()> {
        let (keys, mut sorted) = (keys(window), Vec::<u32>::new());
        for (index, key) in keys.iter().enumerate() {
            let place =
                sorted.partition_point(|&other| (self.compare)(keys[other as usize], key).is_le());
            sorted.insert(place, index as u32);
        }
        order.copy_from_slice(&sorted);
        Ok(())
    }

    fn merge(&self, window: &KeyWindow, inputs: &[Offered], picks: &mut [u32]) -> Result<usize> {
        let keys = keys(window);
        let mut rest = &keys[..];
        let mut heads: Vec<_> =
            inputs.iter().map(|input| rest.split_off(..input.keys as usize).unwrap()).collect();
        for (count, pick) in picks.iter_mut().enumerate() {
            let live = (0..heads.len()).filter(|&input| !heads[input].is_empty());
            let least =
                live.min_by(|&one, &other| (self.compare)(heads[one][0], heads[other][0])).unwrap();
            *pick = least as u32;
            heads[least] = &heads[least][1..];
            if heads[least].is_empty() && inputs[least].has_more == 1 {
                return Ok(count + 1);
            }
        }
        Ok(picks.len())
    }

    fn compare_neighbours(&self, window: &KeyWindow, signs: &mut [i32]) -> Result<()> {
        for (sign, pair) in signs.iter_mut().zip(keys(window).windows(2)) {
            *sign = (self.compare)(pair[0], pair[1]) as i32;
        }
        Ok(())
    }

    fn traces(&self) -> Result<Vec<Vec<Call>>> {
        Ok(self.traces.clone())
    }
}

/// Changes the records of a partition as a whole.
pub struct JobCombiner<F>(pub F);

impl<F: Fn(&mut Vec<Record>) + Send + Sync> Combiner for JobCombiner<F> {
    fn combine(
        &self,
        input: &mut (dyn Source + Send),
        output: &mut (dyn Sink + Send),
    ) -> Result<u64> {
        let (mut bytes, mut piece) = (Vec::new(), [0; 1000]);
        while let count @ 1.. = input.read(&mut piece)? {
            bytes.extend_from_slice(&piece[..count]);
        }
        let mut records = unframe(&bytes, 0);
        self.0(&mut records);
        records.iter().try_for_each(|record| output.write(&frame(&record.key, &record.value)))?;
        Ok(records.len() as u64)
    }
}
