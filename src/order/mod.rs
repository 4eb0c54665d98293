//! An order sorts entries and merges runs. It is not a `compare(a, b)`, which could not carry the
//! job's comparator: that is only ever asked about a window of keys.

mod sorted_buffer;

use std::fmt;

use crate::buffer::Partitions;
use crate::key::Layout;
use crate::merge::{ComparatorMerge, LayoutMerge};
use crate::run::{Cursor, Run};
use crate::task::{Pulse, Task};
use sorted_buffer::SortedBuffer;

#[derive(Clone)]
pub enum Order {
    Known(Layout),
    /// A guess. Whatever a combiner or reducer sees must first pass the proof.
    Learned(Layout),
    Comparator,
}

impl Order {
    pub fn layout(&self) -> Option<&Layout> {
        match self {
            Self::Known(layout) | Self::Learned(layout) => Some(layout),
            Self::Comparator => None,
        }
    }

    pub fn is_guess(&self) -> bool {
        matches!(self, Self::Learned(_))
    }

    /// A run that sorts each partition as it is opened, so that it is still in cache when read.
    pub fn sort<'a>(&'a self, partitions: Partitions<'a>, pulse: &'a Pulse) -> Box<dyn Run + 'a> {
        Box::new(SortedBuffer::new(partitions, self.layout(), pulse))
    }

    pub fn merge<'a>(&'a self, inputs: Vec<Cursor<'a>>, task: &'a Task) -> Box<dyn Run + 'a> {
        match self.layout() {
            Some(layout) if !inputs.is_empty() => Box::new(LayoutMerge::new(layout, inputs)),
            _ => Box::new(ComparatorMerge::new(&*task.settings.comparator, inputs)),
        }
    }
}

impl fmt::Display for Order {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Known(_) => out.write_str("native"),
            Self::Learned(layout) => write!(out, "learned ({layout})"),
            Self::Comparator => out.write_str("the job's comparator"),
        }
    }
}
