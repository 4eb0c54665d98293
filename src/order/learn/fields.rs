//! Guesses a key's fields from the `DataInput` calls that read some keys.

use crate::base::error::Result;
use crate::format::vint;
use crate::order::key::{Key, Shape};

const MOST_FIELDS: usize = 16;

/// One call on a `java.io.DataInput`, with what it read where that may be a length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Boolean,
    Byte(u8),
    Short(u16),
    Int(u32),
    Long,
    Float,
    Double,
    /// This many bytes at once, which is never none.
    Bytes(u32),
}

pub trait Tracer: Send + Sync {
    /// Offers a key to trace, where the host has not seen the keys pass.
    fn show(&self, key: &[u8]) -> Result<()>;

    /// For some of the job's keys, the calls that deserialized them.
    fn traces(&self) -> Result<Vec<Vec<Call>>>;
}

#[derive(Clone, Copy)]
pub struct Field {
    pub shape: Shape,
    /// The job reads it as one.
    pub is_float: bool,
}

const REST: Field = Field { shape: Shape::Rest, is_float: false };

/// The fields that all traces and sampled keys have in common. `Shape::Rest` stands for whatever
/// follows them, if anything does.
pub fn infer(traces: &[Vec<Call>], sample: &[&[u8]]) -> Vec<Field> {
    // A small number is the same as a vint and as a byte; the larger sample may tell them apart.
    let [with_vints, without] = [true, false].map(|prefer_vints| {
        let mut fields = common_fields(traces, prefer_vints);
        while !sample.iter().all(|key| end_of(&fields, key) <= key.len()) {
            fields.pop();
        }
        if sample.iter().any(|key| end_of(&fields, key) < key.len()) {
            fields.push(REST);
        }
        fields
    });
    let is_whole = |fields: &[Field]| fields.iter().all(|field| field.shape != Shape::Rest);
    if is_whole(&without) && !is_whole(&with_vints) { without } else { with_vints }
}

fn end_of(fields: &[Field], key: &[u8]) -> usize {
    fields.iter().fold(0, |start, field| field.shape.locate(Key::new(key), start).end)
}

fn common_fields(traces: &[Vec<Call>], prefer_vints: bool) -> Vec<Field> {
    let mut rests: Vec<&[Call]> = traces.iter().map(Vec::as_slice).collect();
    let mut fields = Vec::new();
    while fields.len() < MOST_FIELDS
        && let Some(&first) = rests.first().and_then(|calls| calls.first())
    {
        let mut candidates = match first {
            Call::Byte(_) if prefer_vints => {
                vec![Shape::VCounted, Shape::Counted(1), Shape::VInt, Shape::Fixed(1)]
            }
            Call::Byte(_) => vec![Shape::VCounted, Shape::Counted(1), Shape::Fixed(1), Shape::VInt],
            Call::Boolean => vec![Shape::Fixed(1)],
            Call::Short(_) => vec![Shape::Counted(2), Shape::Fixed(2)],
            Call::Int(_) => vec![Shape::Counted(4), Shape::Fixed(4)],
            Call::Float => vec![Shape::Fixed(4)],
            Call::Long | Call::Double => vec![Shape::Fixed(8)],
            Call::Bytes(len) => vec![Shape::Fixed(len as usize)],
        };
        // An empty string and a zero are read alike, and a zero is the likelier.
        let is_zero =
            |calls: &&[Call]| matches!(calls, [Call::Byte(0) | Call::Short(0) | Call::Int(0), ..]);
        if rests.iter().all(is_zero) {
            candidates.retain(|shape| !matches!(shape, Shape::VCounted | Shape::Counted(_)));
        }
        let found = candidates.into_iter().find_map(|shape| {
            let after =
                rests.iter().map(|calls| consume(shape, calls)).collect::<Option<Vec<_>>>()?;
            Some((shape, after))
        });
        let Some((shape, after)) = found else { break };
        fields.push(Field { shape, is_float: matches!(first, Call::Float | Call::Double) });
        rests = after;
    }
    fields
}

/// The calls that are left if the first ones read a field of this shape.
fn consume(shape: Shape, calls: &[Call]) -> Option<&[Call]> {
    let (&first, rest) = calls.split_first()?;
    match (shape, first) {
        (Shape::VInt, _) => consume_vint(calls).map(|(_, rest)| rest),
        (Shape::VCounted, _) => {
            consume_vint(calls).and_then(|(len, rest)| consume_payload(len, rest))
        }
        (Shape::Counted(1), Call::Byte(len)) => consume_payload(len.into(), rest),
        (Shape::Counted(2), Call::Short(len)) => consume_payload(len.into(), rest),
        (Shape::Counted(4), Call::Int(len)) => consume_payload(len.into(), rest),
        (Shape::Fixed(1), Call::Boolean | Call::Byte(_))
        | (Shape::Fixed(2), Call::Short(_))
        | (Shape::Fixed(4), Call::Int(_) | Call::Float)
        | (Shape::Fixed(8), Call::Long | Call::Double) => Some(rest),
        (Shape::Fixed(len), Call::Bytes(_)) => consume_payload(len as i64, calls),
        _ => None,
    }
}

fn consume_payload(len: i64, calls: &[Call]) -> Option<&[Call]> {
    match u32::try_from(len).ok()? {
        0 => Some(calls),
        len => calls.strip_prefix(&[Call::Bytes(len)]),
    }
}

fn consume_vint(calls: &[Call]) -> Option<(i64, &[Call])> {
    let bytes = calls.iter().take(9).map_while(|call| match call {
        Call::Byte(byte) => Some(*byte),
        _ => None,
    });
    let (value, len) = vint::read(&bytes.collect::<Vec<_>>())?;
    Some((value, &calls[len..]))
}
