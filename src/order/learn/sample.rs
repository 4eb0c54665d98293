//! Samples of real keys.

use super::LONGEST_EXAMPLE;

const SAMPLE_KEYS: usize = 512;
const SAMPLE_BYTES: usize = 256 << 10;
/// Among this many, keys with up to a hundred million values still tie a few times.
const CROWD_KEYS: usize = 64 << 10;
const MOST_KEYS_PER_TIE: usize = 32;

/// A key and its partition.
pub type Sampled<'a> = (u32, &'a [u8]);

pub struct Sample<'a> {
    /// A few from all over.
    spread: Vec<Sampled<'a>>,
    /// Many from a few partitions, since only keys of one partition may be compared.
    crowd: Vec<Sampled<'a>>,
}

impl<'a> Sample<'a> {
    /// `keys` has `count` items.
    pub fn of(count: usize, keys: impl Iterator<Item = Sampled<'a>>) -> Self {
        let (mut spread, mut crowd) = (Vec::new(), Vec::<Sampled>::new());
        let (step, mut until_next) = (count / SAMPLE_KEYS, 0usize);
        // Partitions that agree in these bits make up the crowd.
        let mask = (count / CROWD_KEYS).next_power_of_two() as u32 - 1;
        keys.filter(|(_, key)| key.len() <= LONGEST_EXAMPLE).for_each(|sampled| {
            if until_next == 0 {
                spread.push(sampled);
            }
            until_next = until_next.checked_sub(1).unwrap_or(step);
            let is_chosen = crowd.first().is_none_or(|first| (first.0 ^ sampled.0) & mask == 0);
            if crowd.len() < CROWD_KEYS && is_chosen {
                crowd.push(sampled);
            }
        });
        Self { spread, crowd }
    }

    pub fn typical(&self) -> Vec<Sampled<'a>> {
        let step = 1 + self.crowd.len() / SAMPLE_KEYS;
        let mut keys = first_few(self.spread.iter().copied());
        keys.extend(first_few(self.crowd.iter().copied().step_by(step)));
        keys
    }

    /// Keys that share their `hash` with another.
    pub fn ties(&self, hash: impl Fn(Sampled) -> u64) -> Vec<Sampled<'a>> {
        let mut hashed: Vec<_> = self.crowd.iter().map(|&sampled| hash(sampled)).zip(0..).collect();
        hashed.sort_unstable();
        let ties = hashed.chunk_by(|one, next| one.0 == next.0).filter(|tie| tie.len() > 1);
        let members = ties.flat_map(|tie| tie.iter().take(MOST_KEYS_PER_TIE));
        first_few(members.map(|&(_, index): &(u64, usize)| self.crowd[index]))
    }
}

fn first_few<'a>(keys: impl Iterator<Item = Sampled<'a>>) -> Vec<Sampled<'a>> {
    let mut bytes = 0;
    let fits = |(_, key): &Sampled| {
        bytes += key.len();
        bytes <= SAMPLE_BYTES
    };
    keys.take(SAMPLE_KEYS).take_while(fits).collect()
}
