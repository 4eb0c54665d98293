//! Finds which fields count, in what encoding, direction and priority, by asking the comparator
//! about keys spliced from sampled fields. Real keys seldom tie on their leading field, so they
//! alone would say nothing about the others.

use std::cmp::Ordering;

use super::Refusal;
use crate::comparator::{Comparator, KeyWindow};
use crate::key::{Depth, Encoding, Key, Layout, Shape, Term, Words};

const PAIRS_PER_FIELD: usize = 64;

/// A key, cut into its fields.
type Fields<'a> = Vec<&'a [u8]>;

/// A term, with a value of its field that it puts first and one that it puts second.
struct Finding {
    term: Term,
    values: [Vec<u8>; 2],
}

struct Prober<'a> {
    comparator: &'a dyn Comparator,
    shapes: &'a [Shape],
    keys: Vec<Fields<'a>>,
}

/// Two values of one field, and what the comparator said of keys that differ only in them.
struct Probe {
    values: [Vec<u8>; 2],
    answer: Ordering,
}

pub fn infer(
    comparator: &dyn Comparator,
    shapes: &[Shape],
    sample: &[&[u8]],
) -> Result<Vec<Term>, Refusal> {
    if sample.is_empty() {
        return Err("the keys are too long to sample");
    }
    let prober =
        Prober { comparator, shapes, keys: sample.iter().map(|key| cut(shapes, key)).collect() };
    let mut ranked: Vec<Finding> = Vec::new();
    for field in 0..shapes.len() {
        if let Some(finding) = prober.examine(field)? {
            let mut rank = 0;
            while rank < ranked.len() && prober.outranks(&ranked[rank], &finding)? {
                rank += 1;
            }
            ranked.insert(rank, finding);
        }
    }
    if ranked.is_empty() {
        return Err("no field of the key seems to count");
    }
    Ok(ranked.into_iter().map(|finding| finding.term).collect())
}

pub fn check_on_sample(
    comparator: &dyn Comparator,
    layout: &Layout,
    mut sample: Vec<&[u8]>,
) -> Result<(), Refusal> {
    sample.sort_by(|left, right| compare(layout, left, right));
    if ask(comparator, &sample)?.contains(&Ordering::Greater) {
        return Err("it does not order the keys field by field");
    }
    Ok(())
}

impl Prober<'_> {
    /// `None` if the field does not count.
    fn examine(&self, field: usize) -> Result<Option<Finding>, Refusal> {
        let values = || self.keys.iter().map(|key| key[field]);
        let differing = values().zip(values().rev()).chain(values().zip(values().skip(1)));
        let real = differing.filter(|(one, other)| one != other).take(PAIRS_PER_FIELD);
        let mut probes =
            self.probe(field, real.map(|(one, other)| [one.to_vec(), other.to_vec()]))?;
        // Invented values may be ones that the job never meant, so they only fill gaps.
        let invented = self.probe(field, self.invent(field)).unwrap_or_default();
        let from_real = probes.len();
        probes.extend(invented);
        let trusted = &probes[..if from_real > 0 { from_real } else { probes.len().min(1) }];
        let Some(telling) = trusted.iter().find(|probe| probe.answer.is_ne()) else {
            return Ok(None);
        };

        let explains = |term: &Term, probes: &[Probe]| {
            let alone = Layout::new(vec![self.shapes[field]], &[Term { field: 0, ..*term }]);
            probes
                .iter()
                .all(|Probe { values, answer }| compare(&alone, &values[0], &values[1]) == *answer)
        };
        let candidates = || {
            let encodings = encodings(self.shapes[field]).iter();
            encodings.flat_map(|&encoding| {
                [false, true].map(|descending| Term { field, encoding, descending })
            })
        };
        let term = (candidates().find(|term| explains(term, &probes)))
            .or_else(|| candidates().find(|term| explains(term, trusted)))
            .ok_or("it orders a field in a way that has no native form")?;
        let mut values = telling.values.clone();
        if telling.answer.is_gt() {
            values.reverse();
        }
        Ok(Some(Finding { term, values }))
    }

    /// A sampled value beside itself with the lowest bit flipped, which shows a field that is
    /// constant in the sample. For numbers also with the highest, which shows their encoding.
    fn invent(&self, field: usize) -> impl Iterator<Item = [Vec<u8>; 2]> {
        let (shape, value) = (self.shapes[field], self.keys[0][field]);
        let bits: &[[(u8, u8); 2]] = match shape {
            Shape::Fixed(1..=8) => &[[(0, 0), (0, 1)], [(0, 0), (0x80, 0)], [(0x80, 0), (0x80, 1)]],
            Shape::Rest => &[],
            _ if shape.locate(Key::new(value), 0).payload == value.len() => &[],
            _ => &[[(0, 0), (0, 1)]],
        };
        bits.iter().map(|pair| {
            pair.map(|(in_first_byte, in_last_byte)| {
                let mut flipped = value.to_vec();
                flipped[0] ^= in_first_byte;
                flipped[value.len() - 1] ^= in_last_byte;
                flipped
            })
        })
    }

    fn probe(
        &self,
        field: usize,
        pairs: impl Iterator<Item = [Vec<u8>; 2]>,
    ) -> Result<Vec<Probe>, Refusal> {
        let pairs: Vec<_> = pairs.collect();
        let keys: Vec<_> = (pairs.iter().zip(self.keys.iter().cycle()))
            .flat_map(|(values, base)| {
                values.each_ref().map(|value| splice(base, &[(field, value)]))
            })
            .collect();
        let answers = ask(self.comparator, &keys)?.into_iter().step_by(2);
        Ok(pairs
            .into_iter()
            .zip(answers)
            .map(|(values, answer)| Probe { values, answer })
            .collect())
    }

    /// Sets the two fields against each other, and sees which one gets its way.
    fn outranks(&self, one: &Finding, other: &Finding) -> Result<bool, Refusal> {
        let keys = [(0, 1), (1, 0)].map(|(of_one, of_other)| {
            let changes = [
                (one.term.field, &one.values[of_one]),
                (other.term.field, &other.values[of_other]),
            ];
            splice(&self.keys[0], &changes)
        });
        Ok(ask(self.comparator, &keys)?[0].is_lt())
    }
}

fn encodings(shape: Shape) -> &'static [Encoding] {
    match shape {
        Shape::Fixed(4 | 8) => &[Encoding::Signed, Encoding::Unsigned, Encoding::Float],
        Shape::Fixed(1..8) => &[Encoding::Signed, Encoding::Unsigned],
        Shape::VInt => &[Encoding::VInt, Encoding::Serialized],
        Shape::Counted(_) | Shape::VCounted => &[Encoding::Payload, Encoding::Serialized],
        Shape::Fixed(_) | Shape::Rest => &[Encoding::Serialized],
    }
}

fn cut<'a>(shapes: &[Shape], key: &'a [u8]) -> Fields<'a> {
    let mut start = 0;
    let fields = shapes.iter().map(|shape| {
        let field = start..shape.locate(Key::new(key), start).end;
        start = field.end;
        &key[field]
    });
    fields.collect()
}

fn splice(base: &Fields, changes: &[(usize, &Vec<u8>)]) -> Vec<u8> {
    let mut fields = base.clone();
    for &(field, value) in changes {
        fields[field] = value;
    }
    fields.concat()
}

fn compare(layout: &Layout, left: &[u8], right: &[u8]) -> Ordering {
    layout.compare_from(Key::new(left), Key::new(right), Depth::default())
}

/// How each key compares to the next.
fn ask(comparator: &dyn Comparator, keys: &[impl AsRef<[u8]>]) -> Result<Vec<Ordering>, Refusal> {
    let mut signs = vec![0; keys.len().saturating_sub(1)];
    if !signs.is_empty() {
        KeyWindow::of(keys.iter().map(AsRef::as_ref))
            .and_then(|window| comparator.compare_neighbours(&window, &mut signs))
            .map_err(|_| "it threw when probed")?;
    }
    Ok(signs.into_iter().map(|sign| sign.cmp(&0)).collect())
}
