//! The native merge.

use super::loser_tree::{LoserTree, Player};
use crate::error::Result;
use crate::key::{Depth, Layout};
use crate::run::{Cursor, Run};
use crate::stream::Source;

/// The word of an input that has ended. A key may have it too, and then wins the tie.
const ENDED: u64 = u64::MAX;

pub struct LayoutMerge<'a> {
    layout: &'a Layout,
    inputs: Vec<Cursor<'a>>,
    tree: LoserTree,
}

impl<'a> LayoutMerge<'a> {
    pub fn new(layout: &'a Layout, inputs: Vec<Cursor<'a>>) -> Self {
        Self { layout, inputs, tree: LoserTree::default() }
    }
}

impl Run for LayoutMerge<'_> {
    fn open(&mut self, partition: usize) -> Result<bool> {
        let Self { layout, inputs, tree } = self;
        let mut players = Vec::with_capacity(inputs.len());
        for (input, cursor) in inputs.iter_mut().enumerate() {
            let has_key = cursor.open(partition)?;
            let word = if has_key { layout.word(cursor.key(), Depth::default()) } else { ENDED };
            players.push(Player { word, input });
        }
        tree.start(&players, |one, other| wins_tie(layout, inputs, one, other));
        Ok(inputs[tree.winner().input].has_record())
    }
}

impl Source for LayoutMerge<'_> {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let (layout, inputs, tree) = (self.layout, &mut self.inputs[..], &mut self.tree);
        let mut winner = tree.winner();
        let mut filled = 0;
        loop {
            let cursor = &mut inputs[winner.input];
            if !cursor.has_record() {
                return Ok(filled);
            }
            filled += cursor.read(&mut out[filled..])?;
            if cursor.has_record() {
                return Ok(filled);
            }
            let mut word = ENDED;
            if cursor.advance()? {
                word = layout.word(cursor.key(), Depth::default());
                if word == winner.word && layout.after(word, Depth::default()).is_none() {
                    continue;
                }
            }
            let player = Player { word, ..winner };
            winner = tree.replay(player, |one, other| wins_tie(layout, inputs, one, other));
        }
    }
}

#[inline(never)]
fn wins_tie(layout: &Layout, inputs: &[Cursor], one: Player, other: Player) -> bool {
    let (left, right) = (&inputs[one.input], &inputs[other.input]);
    if !left.has_record() || !right.has_record() {
        return left.has_record();
    }
    (layout.after(one.word, Depth::default()))
        .is_none_or(|depth| layout.compare_from(left.key(), right.key(), depth).is_le())
}
