//! The keys that a merge's inputs have offered, and picking among them by a layout.

use super::loser_tree::{LoserTree, Player};
use crate::base::error::{Error, Result};
use crate::order::comparator::{KeyWindow, Offer, WINDOW_BYTES};
use crate::order::key::{Depth, Key, Layout, Words};
use crate::order::learn::LONGEST_EXAMPLE;

#[derive(Default)]
struct Input {
    keys: KeyWindow,
    next: usize,
    has_more: bool,
}

impl Input {
    #[inline(always)]
    fn key(&self, index: usize) -> Option<&[u8]> {
        (index < self.keys.key_count()).then(|| self.keys.key(index))
    }
}

/// What a `Merger` keeps between calls.
pub struct Offered {
    inputs: Vec<Input>,
    tree: LoserTree,
}

impl Offered {
    pub fn new(inputs: usize) -> Self {
        Self { inputs: (0..inputs).map(|_| Input::default()).collect(), tree: LoserTree::default() }
    }

    pub fn take(&mut self, offers: &[Offer], keys: &KeyWindow) {
        let mut first = 0;
        for offer in offers {
            let input = &mut self.inputs[offer.input as usize];
            input.keys.copy_from(keys, first..first + offer.keys as usize);
            (input.next, input.has_more) = (0, offer.has_more == 1);
            first += offer.keys as usize;
        }
    }

    /// The offers that restart another merger where this one stands.
    pub fn offer_again(&self) -> Result<(Vec<Offer>, KeyWindow)> {
        let (mut offers, mut keys) = (Vec::new(), KeyWindow::default());
        for (number, input) in (0..).zip(&self.inputs) {
            input.keys.keys().skip(input.next).try_for_each(|key| keys.push(key))?;
            let count = (input.keys.key_count() - input.next) as u32;
            offers.push(Offer { input: number, keys: count, has_more: input.has_more.into() });
        }
        Ok((offers, keys))
    }

    /// As `Merger::pick`, but it draws no key.
    pub fn propose(&mut self, layout: &Layout, picks: &mut [u32]) -> usize {
        let inputs = &self.inputs[..];
        let mut next: Vec<_> = inputs.iter().map(|input| input.next).collect();
        let head = |next: &[usize], input: usize| inputs[input].key(next[input]).map(Key::new);
        let player = |next: &[usize], input| Player {
            word: head(next, input).map_or(u64::MAX, |key| layout.word(key, Depth::default())),
            input,
        };
        let wins_tie = |next: &[usize], one: Player, other: Player| match (
            head(next, one.input),
            head(next, other.input),
        ) {
            (Some(left), Some(right)) => {
                let order = layout.compare_from(left, right, Depth::default());
                order.then(one.input.cmp(&other.input)).is_lt()
            }
            (left, _) => left.is_some(),
        };
        let players = (0..inputs.len()).map(|input| player(&next, input));
        self.tree.start(players, |one, other| wins_tie(&next, one, other));
        let mut input = self.tree.winner().input;
        for (count, pick) in (1..).zip(&mut *picks) {
            *pick = input as u32;
            next[input] += 1;
            if next[input] == inputs[input].keys.key_count() && inputs[input].has_more {
                return count;
            }
            let moved = player(&next, input);
            input = self.tree.replay(moved, |one, other| wins_tie(&next, one, other)).input;
        }
        picks.len()
    }

    /// Fills `picked` with the keys of `picks`, and `rivals` with the last of them and an input's
    /// next key in turn. If `judge` accepts those, the keys are drawn.
    pub fn draw(
        &mut self,
        picks: &[u32],
        [picked, rivals]: &mut [KeyWindow; 2],
        judge: impl Fn(&KeyWindow, &KeyWindow) -> Result<()>,
    ) -> Result<()> {
        let mut next: Vec<_> = self.inputs.iter().map(|input| input.next).collect();
        picked.clear();
        for &input in picks {
            let index = &mut next[input as usize];
            picked.push_unless_repeated(self.inputs[input as usize].keys.key(*index))?;
            *index += 1;
        }
        rivals.clear();
        let last = picked.key(picked.key_count() - 1);
        // Long keys make short batches, and the last of each is copied once for every input.
        let copied = last.len() * self.inputs.len();
        if copied > WINDOW_BYTES
            || (last.len() > LONGEST_EXAMPLE && picks.len() < self.inputs.len())
        {
            return Err(Error::Disorder(None));
        }
        for head in self.inputs.iter().zip(&next).filter_map(|(input, &next)| input.key(next)) {
            if head != last {
                rivals.push(last)?;
                rivals.push(head)?;
            }
        }
        judge(picked, rivals)?;
        self.inputs.iter_mut().zip(next).for_each(|(input, next)| input.next = next);
        Ok(())
    }
}
