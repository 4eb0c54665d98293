//! Passes a run through, while the job's comparator checks every adjacent pair of keys.
//!
//! The check lags the records by up to a window, and is complete before a partition is seen to
//! end. So a file is finished only if it is proven, and a combiner needs a pass of its own first.

use std::sync::Arc;

use super::LONGEST_EXAMPLE;
use crate::base::error::{Error, Result};
use crate::base::stream::Source;
use crate::order::comparator::{Comparator, KeyWindow};
use crate::order::run::{Cursor, Run};

pub struct Proof<'a> {
    comparator: &'a dyn Comparator,
    input: Cursor<'a>,
    /// The last key that was checked, and those that are not.
    keys: KeyWindow,
}

impl<'a> Proof<'a> {
    pub fn new(comparator: &'a dyn Comparator, input: Cursor<'a>) -> Self {
        Self { comparator, input, keys: KeyWindow::default() }
    }

    #[inline(always)]
    fn note_key(&mut self) -> Result<()> {
        if self.input.has_record() {
            self.keys.push_unless_repeated(self.input.key().as_slice())?;
        }
        if self.keys.is_full() || !self.input.has_record() {
            self.check()?;
        }
        Ok(())
    }

    fn check(&mut self) -> Result<()> {
        if self.keys.key_count() > 1 {
            confirm(self.comparator, &self.keys, 1)?;
            self.keys.keep_last(1);
        }
        Ok(())
    }
}

impl Run for Proof<'_> {
    fn open(&mut self, partition: usize) -> Result<bool> {
        self.keys.clear();
        let has_records = self.input.open(partition)?;
        self.note_key()?;
        Ok(has_records)
    }
}

impl Source for Proof<'_> {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let mut filled = 0;
        while self.input.has_record() {
            filled += self.input.read(&mut out[filled..])?;
            if self.input.has_record() {
                break;
            }
            self.input.advance()?;
            self.note_key()?;
        }
        Ok(filled)
    }
}

/// Has the comparator confirm that every `step`th key, from the first on, is no greater than the next.
pub fn confirm(comparator: &dyn Comparator, keys: &KeyWindow, step: usize) -> Result<()> {
    let mut signs = vec![0; keys.key_count().saturating_sub(1)];
    if !signs.is_empty() {
        comparator.compare_neighbours(keys, &mut signs).map_err(Error::under_guess)?;
    }
    let Some(index) = (0..signs.len()).step_by(step).find(|&index| signs[index] > 0) else {
        return Ok(());
    };
    let pair = [index, index + 1].map(|index| keys.key(index));
    let is_short = pair.iter().all(|key| key.len() <= LONGEST_EXAMPLE);
    Err(Error::Disorder(is_short.then(|| Arc::new(pair.map(Vec::from)))))
}
