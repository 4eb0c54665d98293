//! An order sorts entries and merges runs. It is not a `compare(a, b)`, which could not carry the
//! job's comparator: that is only ever asked about a window of keys.

mod sorted_buffer;

use std::fmt;
use std::sync::Arc;

use crate::buffer::{Buffer, Partitions, Placed};
use crate::comparator::Comparator;
use crate::error::Result;
use crate::key::{Common, Depth, Layout, Words};
use crate::merge::{ComparatorMerge, WordMerge};
use crate::run::{Cursor, Run};
use crate::sort::{ComparatorSorter, Sorter, WordSorter};
use crate::task::Pulse;
use sorted_buffer::SortedBuffer;

pub struct Order {
    method: Box<dyn Method>,
    source: Source,
}

enum Source {
    Known,
    /// A guess. Whatever a combiner or reducer sees must first pass the proof.
    Learned(Layout),
    Comparator,
}

trait Method: Send + Sync {
    fn place(&self, buffer: Buffer) -> Result<Placed>;
    fn sorter(&self) -> Box<dyn Sorter + '_>;
    fn merge<'a>(&'a self, inputs: Vec<Cursor<'a>>) -> Box<dyn Run + 'a>;
}

impl Order {
    pub fn known(layout: &Layout) -> Self {
        Self { method: native(layout), source: Source::Known }
    }

    pub fn learned(layout: Layout) -> Self {
        Self { method: native(&layout), source: Source::Learned(layout) }
    }

    pub fn by(comparator: &Arc<dyn Comparator>) -> Self {
        Self { method: Box::new(Arc::clone(comparator)), source: Source::Comparator }
    }

    pub fn is_guess(&self) -> bool {
        matches!(self.source, Source::Learned(_))
    }

    /// The job's comparator can sort a buffer that any order placed.
    pub fn place(&self, buffer: Buffer) -> Result<Placed> {
        self.method.place(buffer)
    }

    /// A run that sorts each partition as it is opened, so that it is still in cache when read.
    pub fn sort<'a>(&'a self, partitions: Partitions<'a>, pulse: &'a Pulse) -> Box<dyn Run + 'a> {
        Box::new(SortedBuffer::new(partitions, self.method.sorter(), pulse))
    }

    pub fn merge<'a>(&'a self, inputs: Vec<Cursor<'a>>) -> Box<dyn Run + 'a> {
        self.method.merge(inputs)
    }
}

impl fmt::Display for Order {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.source {
            Source::Known => out.write_str("native"),
            Source::Learned(layout) => write!(out, "learned ({layout})"),
            Source::Comparator => out.write_str("the job's comparator"),
        }
    }
}

fn native(layout: &Layout) -> Box<dyn Method> {
    fn if_same(words: impl Words + 'static, layout: &Layout) -> Option<Box<dyn Method>> {
        (words.steps() == layout.steps()).then(|| Box::new(Native(words)) as _)
    }
    if_same(Common::<0>, layout)
        .or_else(|| if_same(Common::<1>, layout))
        .or_else(|| if_same(Common::<2>, layout))
        .or_else(|| if_same(Common::<3>, layout))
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

    fn sorter(&self) -> Box<dyn Sorter + '_> {
        Box::new(WordSorter::new(&self.0))
    }

    fn merge<'a>(&'a self, inputs: Vec<Cursor<'a>>) -> Box<dyn Run + 'a> {
        Box::new(WordMerge::new(&self.0, inputs))
    }
}

impl Method for Arc<dyn Comparator> {
    fn place(&self, buffer: Buffer) -> Result<Placed> {
        buffer.place(|_| 0)
    }

    fn sorter(&self) -> Box<dyn Sorter + '_> {
        Box::new(ComparatorSorter(&**self))
    }

    fn merge<'a>(&'a self, inputs: Vec<Cursor<'a>>) -> Box<dyn Run + 'a> {
        Box::new(ComparatorMerge::new(&**self, inputs))
    }
}
