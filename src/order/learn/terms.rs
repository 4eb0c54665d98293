//! Finds by elimination which fields count, in what encoding, direction and priority.
//!
//! The first term is one that explains the comparator's answer to every example that differs in
//! its field. The examples that tie on it give the next term, and so on. A field in which none of
//! them differs takes its place as written, ascending.

use std::cmp::Ordering;
use std::sync::Arc;

use super::fields::Field;
use crate::order::key::{Depth, Encoding, Key, Layout, Shape, Term, Words};

/// Two real keys, and how the comparator ordered them.
pub struct Example {
    pub keys: [Arc<[u8]>; 2],
    pub answer: Ordering,
}

pub struct Finding {
    pub term: Term,
    /// How many examples it decided.
    pub evidence: usize,
}

/// `None` if no terms explain all the examples.
pub fn explain(fields: &[Field], examples: &[Example]) -> Option<Vec<Finding>> {
    let mut undecided: Vec<&Example> = examples.iter().collect();
    let mut unused: Vec<usize> = (0..fields.len()).collect();
    let mut findings = Vec::new();
    loop {
        let mut terms = unused.iter().flat_map(|&field| candidates(fields, field));
        let fitting = terms.find_map(|term| {
            let alone = layout(fields, &[term]);
            let fits = |example: &&Example| {
                let order = compare(&alone, &example.keys[0], &example.keys[1]);
                order.is_eq() || order == example.answer
            };
            undecided.iter().all(fits).then_some((term, alone))
        });
        let Some((term, alone)) = fitting else { break };
        let before = undecided.len();
        undecided.retain(|example| compare(&alone, &example.keys[0], &example.keys[1]).is_eq());
        unused.retain(|&field| field != term.field);
        findings.push(Finding { term, evidence: before - undecided.len() });
    }
    let is_explained = undecided.iter().all(|example| example.answer.is_eq());
    (is_explained && !findings.is_empty()).then_some(findings)
}

pub fn layout(fields: &[Field], terms: &[Term]) -> Layout {
    Layout::new(fields.iter().map(|field| field.shape).collect(), terms)
}

pub fn compare(layout: &Layout, left: &[u8], right: &[u8]) -> Ordering {
    layout.compare_from(Key::new(left), Key::new(right), Depth::default())
}

/// The likeliest first, since the examples may not tell them apart.
fn candidates(fields: &[Field], field: usize) -> impl Iterator<Item = Term> {
    use Encoding::{Float, Payload, Serialized, Signed, Unsigned, VInt};
    let encodings: &[Encoding] = match fields[field].shape {
        Shape::Fixed(_) if fields[field].is_float => &[Float, Signed, Unsigned],
        Shape::Fixed(4 | 8) => &[Signed, Unsigned, Float],
        Shape::Fixed(1 | 2) => &[Signed, Unsigned],
        Shape::VInt => &[VInt, Serialized],
        Shape::Counted(_) | Shape::VCounted => &[Payload, Serialized],
        Shape::Fixed(_) | Shape::Rest => &[Serialized],
    };
    encodings.iter().flat_map(move |&encoding| {
        [false, true].map(|descending| Term { field, encoding, descending })
    })
}
