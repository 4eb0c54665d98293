//! Asks the job's comparator which inputs of a merge to draw from next.

use crate::comparator::{Comparator, KeyWindow, Offered, WINDOW_BYTES, WINDOW_KEYS};
use crate::error::Result;

#[derive(Default)]
pub struct Picker {
    window: KeyWindow,
    offers: Vec<Offered>,
    picks: Vec<u32>,
}

/// One input's share of the window. It always takes one key.
pub struct Share<'a> {
    window: &'a mut KeyWindow,
    key_limit: usize,
    byte_limit: usize,
}

impl Share<'_> {
    /// Says whether there was room.
    #[inline]
    pub fn offer(&mut self, key: &[u8]) -> Result<bool> {
        let has_room =
            self.window.key_count() < self.key_limit && self.window.bytes().len() < self.byte_limit;
        if has_room {
            self.window.push(key)?;
        }
        Ok(has_room)
    }
}

impl Picker {
    /// `offer` fills an input's share with its next keys, and says whether those are all it has.
    /// Afterwards `picks` is empty only if every input has ended.
    pub fn pick(
        &mut self,
        comparator: &dyn Comparator,
        inputs: usize,
        mut offer: impl FnMut(usize, &mut Share) -> Result<bool>,
    ) -> Result<()> {
        // Half of the window is shared evenly, and half as the inputs were drawn from last time,
        // which suits both shuffled and presorted records.
        let mut weights = vec![self.picks.len() / inputs.max(1) + 1; inputs];
        for &input in self.picks.iter().filter(|&&input| (input as usize) < inputs) {
            weights[input as usize] += 1;
        }
        let total: usize = weights.iter().sum();
        self.window.clear();
        self.offers.clear();
        for (input, weight) in weights.into_iter().enumerate() {
            let before = self.window.key_count();
            let key_limit = before + 1 + WINDOW_KEYS * weight / total;
            let byte_limit = self.window.bytes().len() + 1 + WINDOW_BYTES * weight / total;
            let is_all =
                offer(input, &mut Share { window: &mut self.window, key_limit, byte_limit })?;
            let keys = (self.window.key_count() - before) as u32;
            self.offers.push(Offered { keys, has_more: u32::from(!is_all) });
        }
        self.picks.resize(self.window.key_count(), 0);
        if !self.picks.is_empty() {
            let count = comparator.merge(&self.window, &self.offers, &mut self.picks)?;
            self.picks.truncate(count);
        }
        Ok(())
    }

    pub fn picks(&self) -> &[u32] {
        &self.picks
    }
}
