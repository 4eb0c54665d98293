//! An order sorts entries and merges runs. It is not a `compare(a, b)`, which could not carry the
//! job's comparator: that is only ever asked about a window of keys.

pub mod buffer;
mod choice;
pub mod comparator;
pub mod key;
pub mod learn;
mod merge;
pub mod partition_sizes;
pub mod run;
mod sort;
mod sorted_buffer;

use std::fmt;
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::order::buffer::{Buffer, Partitions, Placed};
use crate::order::comparator::{Comparator, KeyWindow, Merger, Offer};
use crate::order::key::{BytesKey, Depth, IntKey, Layout, LongKey, TextKey, Words};
use crate::order::merge::{ComparatorMerge, WordMerge};
use crate::order::run::{Cursor, Run};
use crate::order::sort::{ComparatorSorter, Sorter, WordSorter};
use crate::task::StepProgress;
pub use choice::{JobOrder, OrderChoice};
use sorted_buffer::SortedBuffer;

pub struct Order {
    method: Box<dyn Method>,
    kind: Kind,
    /// The job's comparator, which has the last word on every guess.
    pub authority: Arc<dyn Comparator>,
}

#[derive(Clone)]
enum Kind {
    Known(Layout),
    /// A guess: a layout that fits the comparator's answers so far.
    Learned(Layout),
    /// A guess: the job's comparator on keys that are deserialized once, and not for each pair.
    Deserialized(Arc<dyn Comparator>),
    Comparator,
}

trait Method: Send + Sync {
    fn place(&self, buffer: Buffer) -> Result<Placed>;
    fn sorter(&self, longest_key: usize) -> Box<dyn Sorter + '_>;
    fn merge<'a>(&'a self, inputs: Vec<Cursor<'a>>) -> Result<Box<dyn Run + 'a>>;
}

impl Order {
    fn new(kind: Kind, authority: &Arc<dyn Comparator>) -> Self {
        let method = match &kind {
            Kind::Known(layout) | Kind::Learned(layout) => native(layout),
            Kind::Deserialized(comparator) => {
                Box::new(Arc::new(Guessing(Arc::clone(comparator))) as Arc<dyn Comparator>)
            }
            Kind::Comparator => Box::new(Arc::clone(authority)),
        };
        Self { method, kind, authority: Arc::clone(authority) }
    }

    /// Whatever a combiner or reducer sees of a guess must first pass the proof.
    pub fn is_guess(&self) -> bool {
        matches!(self.kind, Kind::Learned(_) | Kind::Deserialized(_))
    }

    /// Whether it never calls the job's code.
    pub fn is_known(&self) -> bool {
        matches!(self.kind, Kind::Known(_))
    }

    /// The order to merge with once a merge of the same inputs has passed the proof. A layout
    /// gives the same sequence again. The job's code might not, so there the authority merges.
    pub fn after_proof(&self) -> Self {
        let is_layout = matches!(self.kind, Kind::Known(_) | Kind::Learned(_));
        Self::new(if is_layout { self.kind.clone() } else { Kind::Comparator }, &self.authority)
    }

    pub fn place(&self, buffer: Buffer) -> Result<Placed> {
        self.method.place(buffer)
    }

    /// A run that sorts each partition as it is opened, so that it is still in cache when read.
    pub fn sort<'a>(
        &'a self,
        partitions: Partitions<'a>,
        progress: &'a StepProgress,
    ) -> Box<dyn Run + 'a> {
        let sorter = self.method.sorter(partitions.longest_key);
        Box::new(SortedBuffer::new(partitions, sorter, progress))
    }

    pub fn merge<'a>(&'a self, inputs: Vec<Cursor<'a>>) -> Result<Box<dyn Run + 'a>> {
        self.method.merge(inputs)
    }
}

impl fmt::Display for Order {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.kind {
            Kind::Known(_) => out.write_str("native"),
            Kind::Learned(layout) => write!(out, "learned ({layout})"),
            Kind::Deserialized(_) => out.write_str("the job's comparator on keys read once"),
            Kind::Comparator => out.write_str("the job's comparator"),
        }
    }
}

/// A comparator, or a merger of it, whose failure only refutes the guess.
struct Guessing<T>(T);

impl Comparator for Guessing<Arc<dyn Comparator>> {
    fn sort(&self, keys: &KeyWindow, order: &mut [u32]) -> Result<()> {
        self.0.sort(keys, order).map_err(Error::under_guess)
    }

    fn merger(&self, inputs: usize) -> Result<Box<dyn Merger>> {
        Ok(Box::new(Guessing(self.0.merger(inputs).map_err(Error::under_guess)?)))
    }

    fn compare_neighbours(&self, keys: &KeyWindow, signs: &mut [i32]) -> Result<()> {
        self.0.compare_neighbours(keys, signs).map_err(Error::under_guess)
    }
}

impl Merger for Guessing<Box<dyn Merger>> {
    fn pick(
        &mut self,
        restart: bool,
        offers: &[Offer],
        keys: &KeyWindow,
        picks: &mut [u32],
    ) -> Result<usize> {
        self.0.pick(restart, offers, keys, picks).map_err(Error::under_guess)
    }
}

fn native(layout: &Layout) -> Box<dyn Method> {
    fn if_same(words: impl Words + 'static, layout: &Layout) -> Option<Box<dyn Method>> {
        (words.steps() == layout.steps()).then(|| Box::new(Native(words)) as _)
    }
    if_same(TextKey, layout)
        .or_else(|| if_same(BytesKey, layout))
        .or_else(|| if_same(LongKey, layout))
        .or_else(|| if_same(IntKey, layout))
        .unwrap_or_else(|| Box::new(Native(layout.clone())))
}

struct Native<W>(W);

impl<W: Words> Method for Native<W> {
    fn place(&self, buffer: Buffer) -> Result<Placed> {
        buffer.place(
            #[inline(always)]
            |key| self.0.word(key, Depth::default()),
        )
    }

    fn sorter(&self, _longest_key: usize) -> Box<dyn Sorter + '_> {
        Box::new(WordSorter::new(&self.0))
    }

    fn merge<'a>(&'a self, inputs: Vec<Cursor<'a>>) -> Result<Box<dyn Run + 'a>> {
        Ok(Box::new(WordMerge::new(&self.0, inputs)))
    }
}

impl Method for Arc<dyn Comparator> {
    fn place(&self, buffer: Buffer) -> Result<Placed> {
        buffer.place(|_| 0)
    }

    fn sorter(&self, longest_key: usize) -> Box<dyn Sorter + '_> {
        Box::new(ComparatorSorter::new(&**self, longest_key))
    }

    fn merge<'a>(&'a self, inputs: Vec<Cursor<'a>>) -> Result<Box<dyn Run + 'a>> {
        Ok(Box::new(ComparatorMerge::new(&**self, inputs)?))
    }
}
