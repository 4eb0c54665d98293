//! The native sort: by first word, then each group of ties by its next word, and so on.

use std::ops::Range;

use super::Beat;
use super::radix::RadixSorter;
use crate::buffer::{Entry, PREFETCH_DISTANCE};
use crate::error::Result;
use crate::key::{Depth, Layout};

pub struct LayoutSorter<'a> {
    layout: &'a Layout,
    radix: RadixSorter,
    /// Ranges that are sorted by the word at some depth, and may still hold ties. A list, so that
    /// long equal keys do not deepen the stack.
    unchecked: Vec<(Range<usize>, Depth)>,
}

impl<'a> LayoutSorter<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        Self { layout, radix: RadixSorter::default(), unchecked: Vec::new() }
    }

    /// The entries hold their keys' first words.
    pub fn sort(
        &mut self,
        records: &[u8],
        entries: &mut [Entry],
        scratch: &mut [Entry],
        beat: Beat,
    ) -> Result<()> {
        self.radix.sort(entries, scratch, beat)?;
        self.unchecked.push((0..entries.len(), Depth::default()));
        while let Some((range, depth)) = self.unchecked.pop() {
            let Some((ties, next)) = self.first_ties(&entries[..range.end], range.start, depth)
            else {
                continue;
            };
            if ties.end < range.end {
                self.unchecked.push((ties.end..range.end, depth));
            }
            if let Some(depth) =
                self.load_differing_words(records, &mut entries[ties.start..], ties.len(), next)
            {
                self.radix.sort(&mut entries[ties.clone()], scratch, beat)?;
                self.unchecked.push((ties, depth));
            }
        }
        Ok(())
    }

    /// The first group from `start` on whose keys share a word and go on, and where they go on.
    #[inline]
    fn first_ties(
        &self,
        entries: &[Entry],
        mut start: usize,
        depth: Depth,
    ) -> Option<(Range<usize>, Depth)> {
        if !self.layout.may_go_on(depth) {
            return None;
        }
        loop {
            start += entries[start..].windows(2).position(|pair| pair[0].word == pair[1].word)?;
            let word = entries[start].word;
            let end =
                start + entries[start..].iter().take_while(|entry| entry.word == word).count();
            match self.layout.after(word, depth) {
                Some(next) => return Some((start..end, next)),
                None => start = end,
            }
        }
    }

    /// Gives the first `len` entries the first words from `depth` on that are not all the same,
    /// and says where those are. `None` if the keys are equal.
    fn load_differing_words(
        &self,
        records: &[u8],
        entries: &mut [Entry],
        len: usize,
        mut depth: Depth,
    ) -> Option<Depth> {
        loop {
            let first = self.layout.word(entries[0].key(records), depth);
            let mut differences = 0;
            for index in 0..len {
                // Beyond the ties this fetches records that are needed soon anyway.
                if let Some(ahead) = entries.get(index + PREFETCH_DISTANCE) {
                    ahead.prefetch(records);
                }
                let entry = &mut entries[index];
                entry.word = self.layout.word(entry.key(records), depth);
                differences |= entry.word ^ first;
            }
            if differences != 0 {
                return Some(depth);
            }
            let others = entries[1..len].iter().map(|entry| entry.key(records));
            depth = self.layout.skip_shared(
                entries[0].key(records),
                others,
                self.layout.after(first, depth)?,
            );
        }
    }
}
