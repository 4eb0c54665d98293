//! The framing of one record, the same in a batch, in the buffer and in an IFile.
//!
//! ```text
//! vint key length | vint value length | key | value
//! ```

use std::ops::Range;

use crate::format::vint;

/// Two vints of an `int` each.
pub const MAX_HEADER_LEN: usize = 10;

/// Where the parts of a record are, counted from its first byte.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    pub key_start: usize,
    pub key_end: usize,
    pub end: usize,
}

impl Frame {
    /// Reads the header at the start of `bytes`. `None` if it is incomplete or impossible.
    #[inline(always)]
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        match *bytes {
            [key @ 0..0x80, value @ 0..0x80, ..] => Some(Self::new(2, key.into(), value.into())),
            [key @ 0..0x80, 0x8F, value, ..] => Some(Self::new(3, key.into(), value.into())),
            _ => Self::parse_long(bytes),
        }
    }

    #[inline(never)]
    fn parse_long(bytes: &[u8]) -> Option<Self> {
        let (key, first) = vint::read(bytes)?;
        let (value, second) = vint::read(&bytes[first..])?;
        let length = |number: i64| usize::try_from(i32::try_from(number).ok()?).ok();
        Some(Self::new(first + second, length(key)?, length(value)?))
    }

    #[inline(always)]
    fn new(header: usize, key: usize, value: usize) -> Self {
        Self { key_start: header, key_end: header + key, end: header + key + value }
    }

    #[inline(always)]
    pub fn key(&self) -> Range<usize> {
        self.key_start..self.key_end
    }

    #[inline(always)]
    pub fn key_len(&self) -> usize {
        self.key_end - self.key_start
    }
}

pub fn header(key_len: usize, value_len: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(MAX_HEADER_LEN);
    vint::write(key_len as i64, &mut bytes);
    vint::write(value_len as i64, &mut bytes);
    bytes
}

/// Copies the first `len` bytes of `from`, and up to 16 in all if they are fewer. Two overlapping
/// copies of fixed size are a few instructions, where one of exact size is a call.
#[inline(always)]
pub fn copy_at_least(from: &[u8], to: &mut [u8], len: usize) {
    #[inline(always)]
    fn both_ends<const N: usize>(from: &[u8], to: &mut [u8], len: usize) {
        let (from, to) = (&from[..len], &mut to[..len]);
        to[..N].copy_from_slice(&from[..N]);
        to[len - N..].copy_from_slice(&from[len - N..]);
    }
    match len {
        ..=32 if from.len().min(to.len()) >= 32 => both_ends::<16>(from, to, len.max(16)),
        33..=64 => both_ends::<32>(from, to, len),
        65..=128 => both_ends::<64>(from, to, len),
        _ => to[..len].copy_from_slice(&from[..len]),
    }
}

/// What is known of some records without reading them.
#[derive(Clone, Copy, Default)]
pub struct Contents {
    pub records: u64,
    /// No key is longer.
    pub longest_key: usize,
}

impl Contents {
    pub fn and(self, other: Self) -> Self {
        Self {
            records: self.records + other.records,
            longest_key: self.longest_key.max(other.longest_key),
        }
    }
}
