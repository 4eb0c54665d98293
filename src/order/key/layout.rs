//! A key's fields, and the terms that order it.

use std::fmt;

use super::words::Step;
use super::{Encoding, Shape, Words};

/// One field that counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    pub field: usize,
    pub encoding: Encoding,
    pub descending: bool,
}

#[derive(Clone, Debug)]
pub struct Layout {
    shapes: Vec<Shape>,
    steps: Vec<Step>,
}

impl Layout {
    /// Panics without terms, or if one names a field that is missing or cannot hold its encoding.
    pub fn new(shapes: Vec<Shape>, terms: &[Term]) -> Self {
        assert!(!terms.is_empty());
        let steps = terms.iter().map(|&Term { field, encoding, descending }| {
            let shape = shapes[field];
            assert!(match encoding {
                Encoding::Payload | Encoding::Serialized => true,
                Encoding::VInt => shape == Shape::VInt,
                _ => matches!(shape, Shape::Fixed(1..=8)),
            });
            Step { field, shape, encoding, flip: if descending { u64::MAX } else { 0 } }
        });
        Self { steps: steps.collect(), shapes }
    }
}

impl Words for Layout {
    #[inline(always)]
    fn steps(&self) -> &[Step] {
        &self.steps
    }

    #[inline(always)]
    fn shapes(&self) -> &[Shape] {
        &self.shapes
    }
}

/// As in the task's log: `field 1 int32 up, field 2 string down`.
impl fmt::Display for Layout {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, step) in self.steps.iter().enumerate() {
            write!(out, "{}field {} ", if index > 0 { ", " } else { "" }, step.field + 1)?;
            match (step.encoding, step.shape) {
                (Encoding::Signed, Shape::Fixed(len)) => write!(out, "int{}", 8 * len),
                (Encoding::Unsigned, Shape::Fixed(len)) => write!(out, "uint{}", 8 * len),
                (Encoding::Float, Shape::Fixed(len)) => write!(out, "float{}", 8 * len),
                (Encoding::VInt, _) => write!(out, "vint"),
                (Encoding::Payload, _) => write!(out, "string"),
                _ => write!(out, "bytes"),
            }?;
            out.write_str(if step.flip == 0 { " up" } else { " down" })?;
        }
        Ok(())
    }
}
