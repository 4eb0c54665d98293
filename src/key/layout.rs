//! A key's fields, and the terms that order it.

use std::cmp::Ordering;
use std::fmt;

use super::field::{Extent, STRING_GOES_ON, STRING_STEP};
use super::{Encoding, Key, Shape};

/// One field that counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    pub field: usize,
    pub encoding: Encoding,
    pub descending: bool,
}

/// A place in a key's sequence of words. The default is the first word.
#[derive(Clone, Copy, Debug, Default)]
pub struct Depth {
    term: usize,
    /// Bytes into a string.
    offset: usize,
}

#[derive(Clone, Debug)]
pub struct Layout {
    shapes: Vec<Shape>,
    /// By priority. Never empty.
    steps: Vec<Step>,
}

/// A term, ready for the hot loops.
#[derive(Clone, Copy, Debug)]
struct Step {
    term: Term,
    shape: Shape,
    /// Every word is XORed with this, which reverses a descending term.
    flip: u64,
}

impl Layout {
    /// Panics without terms, or if one names a field that is missing or cannot hold its encoding.
    pub fn new(shapes: Vec<Shape>, terms: &[Term]) -> Self {
        assert!(!terms.is_empty());
        let steps = terms.iter().map(|&term| {
            let shape = shapes[term.field];
            assert!(match term.encoding {
                Encoding::Payload | Encoding::Serialized => true,
                Encoding::VInt => shape == Shape::VInt,
                _ => matches!(shape, Shape::Fixed(1..=8)),
            });
            Step { term, shape, flip: if term.descending { u64::MAX } else { 0 } }
        });
        Self { steps: steps.collect(), shapes }
    }

    #[inline(always)]
    pub fn word(&self, key: Key, depth: Depth) -> u64 {
        let step = &self.steps[depth.term];
        step.term.encoding.word(key, self.locate(key, step), depth.offset) ^ step.flip
    }

    /// Where keys that share `word` at `depth` go on. `None` if they are equal.
    #[inline(always)]
    pub fn after(&self, word: u64, depth: Depth) -> Option<Depth> {
        let step = &self.steps[depth.term];
        if step.term.encoding.is_string() && (word ^ step.flip) as u8 == STRING_GOES_ON {
            return Some(Depth { offset: depth.offset + STRING_STEP, ..depth });
        }
        (depth.term + 1 < self.steps.len()).then_some(Depth { term: depth.term + 1, offset: 0 })
    }

    /// Whether `after` can be `Some` at `depth`.
    #[inline(always)]
    pub fn may_go_on(&self, depth: Depth) -> bool {
        self.steps[depth.term].term.encoding.is_string() || depth.term + 1 < self.steps.len()
    }

    /// Compares keys that are equal before `depth`.
    #[inline]
    pub fn compare_from(&self, left: Key, right: Key, mut depth: Depth) -> Ordering {
        loop {
            let step = &self.steps[depth.term];
            let order = if step.term.encoding.is_string() {
                let order = self.string(left, depth).cmp(self.string(right, depth));
                if step.term.descending { order.reverse() } else { order }
            } else {
                self.word(left, depth).cmp(&self.word(right, depth))
            };
            depth = Depth { term: depth.term + 1, offset: 0 };
            if order.is_ne() || depth.term == self.steps.len() {
                return order;
            }
        }
    }

    /// Moves `depth` past the bytes of a string that `first` and all of `others` share.
    pub fn skip_shared<'a>(
        &self,
        first: Key,
        others: impl Iterator<Item = Key<'a>>,
        depth: Depth,
    ) -> Depth {
        if !self.steps[depth.term].term.encoding.is_string() {
            return depth;
        }
        let mut shared = self.string(first, depth);
        for other in others {
            let other = self.string(other, depth);
            if !other.starts_with(shared) {
                shared = &shared[..shared.iter().zip(other).take_while(|(a, b)| a == b).count()];
                if shared.is_empty() {
                    break;
                }
            }
        }
        Depth { offset: depth.offset + shared.len(), ..depth }
    }

    #[inline(always)]
    fn string<'a>(&self, key: Key<'a>, depth: Depth) -> &'a [u8] {
        let step = &self.steps[depth.term];
        &key.bytes[step.term.encoding.string(key, self.locate(key, step), depth.offset)]
    }

    #[inline(always)]
    fn locate(&self, key: Key, step: &Step) -> Extent {
        let mut start = 0;
        if step.term.field > 0 {
            for shape in &self.shapes[..step.term.field] {
                start = shape.locate(key, start).end.min(key.len);
            }
        }
        step.shape.locate(key, start)
    }
}

/// As in the task's log: `field 1 int32 up, field 2 string down`.
impl fmt::Display for Layout {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, Step { term, shape, .. }) in self.steps.iter().enumerate() {
            write!(out, "{}field {} ", if index > 0 { ", " } else { "" }, term.field + 1)?;
            match (term.encoding, shape) {
                (Encoding::Signed, Shape::Fixed(len)) => write!(out, "int{}", 8 * len),
                (Encoding::Unsigned, Shape::Fixed(len)) => write!(out, "uint{}", 8 * len),
                (Encoding::Float, Shape::Fixed(len)) => write!(out, "float{}", 8 * len),
                (Encoding::VInt, _) => write!(out, "vint"),
                (Encoding::Payload, _) => write!(out, "string"),
                _ => write!(out, "bytes"),
            }?;
            out.write_str(if term.descending { " down" } else { " up" })?;
        }
        Ok(())
    }
}
