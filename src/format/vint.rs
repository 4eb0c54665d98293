//! Hadoop's variable-length integers, as `WritableUtils` writes them.
//!
//! ```text
//! -112..=127   one byte
//! larger       lead byte -112 - n, then n big-endian bytes      300 = 8E 01 2C
//! smaller      lead byte -120 - n, then n bytes, complemented  -300 = 86 01 2B
//! ```

/// The length of the vint that starts with `lead`.
#[inline(always)]
pub fn len(lead: u8) -> usize {
    match lead {
        0x80..=0x87 => usize::from(0x89 - lead),
        0x88..=0x8F => usize::from(0x91 - lead),
        _ => 1,
    }
}

/// The value and length of the vint at the start of `bytes`, if all of it is there.
#[inline(always)]
pub fn read(bytes: &[u8]) -> Option<(i64, usize)> {
    let lead = *bytes.first()?;
    if lead as i8 >= -112 {
        return Some((i64::from(lead as i8), 1));
    }
    let len = len(lead);
    let magnitude = bytes.get(1..len)?.iter().fold(0, |sum, &byte| sum << 8 | i64::from(byte));
    Some((if lead < 0x88 { !magnitude } else { magnitude }, len))
}

/// Appends the shortest form of `value`.
pub fn write(value: i64, out: &mut Vec<u8>) {
    if (-112..=127).contains(&value) {
        return out.push(value as u8);
    }
    let (magnitude, base) = if value < 0 { (!value, 0x88) } else { (value, 0x90) };
    let unused = magnitude.leading_zeros() as usize / 8;
    out.push(base - (8 - unused) as u8);
    out.extend_from_slice(&magnitude.to_be_bytes()[unused..]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_hadoops_bytes() {
        let cases: [(i64, &[u8]); 7] = [
            (-112, &[0x90]),
            (127, &[0x7F]),
            (128, &[0x8F, 0x80]),
            (-113, &[0x87, 0x70]),
            (300, &[0x8E, 0x01, 0x2C]),
            (-300, &[0x86, 0x01, 0x2B]),
            (i64::MIN, &[0x80, 0x7F, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF]),
        ];
        for (value, bytes) in cases {
            let mut written = Vec::new();
            write(value, &mut written);
            assert_eq!(written, bytes);
            assert_eq!(read(bytes), Some((value, bytes.len())));
            assert_eq!(read(&bytes[..bytes.len() - 1]), None);
        }
    }
}
