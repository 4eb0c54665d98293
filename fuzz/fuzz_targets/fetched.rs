//! Any bytes as a fetched segment are rejected, or give records of the stated length. What our own
//! compressor packs comes back.

use spillway::base::error::Error;
use spillway::format::codec::Codec;

use crate::support::disk::Disk;
use crate::support::reduce::{Reduce, Segment};
use crate::support::{Job, Record, frame};

/// `harm` changes what the compressor packed, so that the fuzzer gets past a format's header.
pub fn check(codec: Option<Codec>, raw_len: u16, bytes: &[u8], harm: (u16, u8)) {
    // Small, so that some segments go to disk.
    let mut job = Job::new(1, 4096);
    job.map.codec = codec.clone();
    let reduce = Reduce::new(job, &Disk::sound());
    let record = Record { partition: 0, key: b"key".into(), value: bytes.into() };
    let sound = Segment::of(&[record], codec.as_ref());
    let mut harmed = sound.stored[..sound.stored.len() - 4].to_vec();
    let at = usize::from(harm.0) % harmed.len();
    harmed[at] ^= harm.1;

    let mut accepted_len = 0;
    for segment in [Segment::sealed(bytes, raw_len.into()), Segment::sealed(&harmed, sound.raw_len)]
    {
        match reduce.fetch(&segment) {
            Ok(ticket) => {
                reduce.shuffle.commit(ticket).unwrap();
                accepted_len += segment.raw_len - 2;
            }
            Err(error) => assert!(matches!(error, Error::Damaged(_)), "{error}"),
        }
    }
    let records = reduce.complete(std::slice::from_ref(&sound)).unwrap();
    assert!(records.iter().any(|record| record.key == b"key" && record.value == bytes));
    // A header may be longer than it need be.
    let len: usize = records.iter().map(|record| frame(&record.key, &record.value).len()).sum();
    assert!(len as u64 <= accepted_len + sound.raw_len - 2);
}
