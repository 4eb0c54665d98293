//! Guesses a key's fields from the `DataOutput` calls that wrote some keys.

use crate::comparator::Call;
use crate::key::{Key, Shape};
use crate::vint;

const MOST_FIELDS: usize = 16;

/// The fields that all traces and sampled keys have in common. `Shape::Rest` stands for whatever
/// follows them, if that varies.
pub fn infer(traces: &[Vec<Call>], sample: &[&[u8]]) -> Vec<Shape> {
    // A small number is the same as a vint and as a byte; the larger sample may tell them apart.
    let [with_vints, without] = [true, false].map(|prefer_vints| {
        let mut shapes = common_fields(traces, prefer_vints);
        while !sample.iter().all(|key| end_of(&shapes, key) <= key.len()) {
            shapes.pop();
        }
        if sample.iter().any(|key| end_of(&shapes, key) < key.len()) {
            shapes.push(Shape::Rest);
        }
        shapes
    });
    let is_whole = |shapes: &[Shape]| !shapes.contains(&Shape::Rest);
    if is_whole(&without) && !is_whole(&with_vints) { without } else { with_vints }
}

fn end_of(shapes: &[Shape], key: &[u8]) -> usize {
    shapes.iter().fold(0, |start, shape| shape.locate(Key::new(key), start).end)
}

fn common_fields(traces: &[Vec<Call>], prefer_vints: bool) -> Vec<Shape> {
    let mut rests: Vec<&[Call]> = traces.iter().map(Vec::as_slice).collect();
    let mut shapes = Vec::new();
    while shapes.len() < MOST_FIELDS
        && let Some(first) = rests[0].first()
    {
        let mut candidates = match *first {
            Call::Byte(_) => vec![Shape::VCounted, Shape::Counted(1), Shape::VInt, Shape::Fixed(1)],
            Call::Boolean => vec![Shape::Fixed(1)],
            Call::Short(_) => vec![Shape::Counted(2), Shape::Fixed(2)],
            Call::Int(_) => vec![Shape::Counted(4), Shape::Fixed(4)],
            Call::Float => vec![Shape::Fixed(4)],
            Call::Long | Call::Double => vec![Shape::Fixed(8)],
            Call::Utf => vec![Shape::Counted(2)],
            Call::Bytes(len) => vec![Shape::Fixed(len as usize)],
        };
        if !prefer_vints && candidates.len() == 4 {
            candidates.swap(2, 3);
        }
        let found = candidates.into_iter().find_map(|shape| {
            let after =
                rests.iter().map(|calls| consume(shape, calls)).collect::<Option<Vec<_>>>()?;
            Some((shape, after))
        });
        let Some((shape, after)) = found else { break };
        shapes.push(shape);
        rests = after;
    }
    shapes
}

/// The calls that are left if the first ones wrote a field of this shape.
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
        (Shape::Counted(2), Call::Utf)
        | (Shape::Fixed(1), Call::Boolean | Call::Byte(_))
        | (Shape::Fixed(2), Call::Short(_))
        | (Shape::Fixed(4), Call::Int(_) | Call::Float)
        | (Shape::Fixed(8), Call::Long | Call::Double) => Some(rest),
        (Shape::Fixed(len), Call::Bytes(_)) => consume_payload(len as i64, calls),
        _ => None,
    }
}

fn consume_payload(len: i64, calls: &[Call]) -> Option<&[Call]> {
    calls.strip_prefix(&[Call::Bytes(u32::try_from(len).ok()?)])
}

fn consume_vint(calls: &[Call]) -> Option<(i64, &[Call])> {
    let bytes = calls.iter().take(9).map_while(|call| match call {
        Call::Byte(byte) => Some(*byte),
        _ => None,
    });
    let (value, len) = vint::read(&bytes.collect::<Vec<_>>())?;
    Some((value, &calls[len..]))
}
