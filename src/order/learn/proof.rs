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
    signs: Vec<i32>,
}

impl<'a> Proof<'a> {
    pub fn new(comparator: &'a dyn Comparator, input: Cursor<'a>) -> Self {
        Self { comparator, input, keys: KeyWindow::default(), signs: Vec::new() }
    }

    #[inline(always)]
    fn note_key(&mut self) -> Result<()> {
        if self.input.has_record() {
            let (key, count) = (self.input.key().as_slice(), self.keys.key_count());
            // A key that repeats the last one is in order whatever the comparator is.
            if count == 0 || self.keys.key(count - 1) != key {
                self.keys.push(key)?;
            }
        }
        if self.keys.is_full() || !self.input.has_record() {
            self.check()?;
        }
        Ok(())
    }

    fn check(&mut self) -> Result<()> {
        if self.keys.key_count() > 1 {
            self.signs.resize(self.keys.key_count() - 1, 0);
            self.comparator
                .compare_neighbours(&self.keys, &mut self.signs)
                .map_err(Error::under_guess)?;
            if let Some(index) = self.signs.iter().position(|&sign| sign > 0) {
                let pair = [index, index + 1].map(|index| self.keys.key(index));
                let is_short = pair.iter().all(|key| key.len() <= LONGEST_EXAMPLE);
                return Err(Error::Disorder(is_short.then(|| Arc::new(pair.map(Vec::from)))));
            }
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
