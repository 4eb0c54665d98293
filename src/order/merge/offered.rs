//! The keys that a merge's inputs have offered, and picking among them by a layout.

use std::cmp::Ordering;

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

/// An input's next key. Learned keys often tie on their first word, so it has the second one too.
struct Head<'a> {
    index: usize,
    key: Option<Key<'a>>,
    words: [u64; 2],
    /// Where keys that share both words go on.
    rest: Option<Depth>,
}

impl<'a> Head<'a> {
    #[inline(always)]
    fn of(layout: &Layout, input: &'a Input, index: usize) -> Self {
        if index == input.keys.key_count() {
            return Self { index, key: None, words: [u64::MAX; 2], rest: None };
        }
        let key = input.keys.padded_key(index);
        let first = layout.word(key, Depth::default());
        let (second, rest) = layout.after(first, Depth::default()).map_or((0, None), |depth| {
            let second = layout.word(key, depth);
            (second, layout.after(second, depth))
        });
        Self { index, key: Some(key), words: [first, second], rest }
    }

    /// For two with the same first word. One that has ended comes last.
    #[inline(always)]
    fn compare_tied(&self, other: &Self, layout: &Layout) -> Ordering {
        self.words[1].cmp(&other.words[1]).then_with(|| match (self.key, other.key, self.rest) {
            (Some(left), Some(right), Some(rest)) => layout.compare_from(left, right, rest),
            (left, right, _) => left.is_none().cmp(&right.is_none()),
        })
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
        let mut heads: Vec<_> =
            inputs.iter().map(|input| Head::of(layout, input, input.next)).collect();
        let player = |heads: &[Head], input: usize| Player { word: heads[input].words[0], input };
        let wins_tie = |heads: &[Head], one: Player, other: Player| {
            let order = heads[one.input].compare_tied(&heads[other.input], layout);
            order.then(one.input.cmp(&other.input)).is_lt()
        };
        let players = (0..inputs.len()).map(|input| player(&heads, input));
        self.tree.start(players, |one, other| wins_tie(&heads, one, other));
        let mut input = self.tree.winner().input;
        for (count, pick) in (1..).zip(&mut *picks) {
            *pick = input as u32;
            heads[input] = Head::of(layout, &inputs[input], heads[input].index + 1);
            if heads[input].key.is_none() && inputs[input].has_more {
                return count;
            }
            let moved = player(&heads, input);
            input = self.tree.replay(moved, |one, other| wins_tie(&heads, one, other)).input;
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
