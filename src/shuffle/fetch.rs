//! Reads one segment from another machine, and trusts none of it: its lengths, checksum and every
//! record's header are checked before it counts.

use super::holding::Admission;
use crate::base::error::{Error, Result};
use crate::base::stream::{Sink, Source};
use crate::format::ifile::SegmentReader;
use crate::format::record::{Contents, Frame, MAX_HEADER_LEN};
use crate::order::comparator::KeyWindow;
use crate::order::learn::LONGEST_EXAMPLE;
use crate::order::run::HeldRun;
use crate::spill::{SegmentFile, Spill};
use crate::task::Task;

/// Each piece is checked while it is still in the cache.
const PIECE_LEN: usize = 128 << 10;
const SAMPLE_KEYS: usize = 2048;
pub const SAMPLE_BYTES: usize = 256 << 10;
const MALFORMED: Error = Error::Damaged("a segment's records are malformed");

/// What the sender says of a segment, without the cipher's header.
#[derive(Clone, Copy)]
pub struct Header {
    /// `None` if the host has decoded the segment, and checks its checksum.
    pub stored_len: Option<u64>,
    pub raw_len: u64,
}

pub enum Segment {
    Empty,
    Held(HeldRun),
    Spilled(Box<Spill>),
}

pub struct Fetched {
    pub segment: Segment,
    /// Some of its keys, if they were asked for.
    pub sample: KeyWindow,
}

pub fn read(
    task: &Task,
    admission: &mut Admission,
    wire: &mut dyn Source,
    header: Header,
) -> Result<Fetched> {
    let reader = SegmentReader::new(wire, admission.decoder.take());
    let mut records = Records::new(reader, admission.wants_sample);
    let segment = store(task, admission, &mut records, header);
    admission.decoder = records.reader.decoder;
    Ok(Fetched { segment: segment?, sample: records.sample })
}

fn store(
    task: &Task,
    admission: &mut Admission,
    records: &mut Records,
    header: Header,
) -> Result<Segment> {
    if !records.reader.begin(header.stored_len, header.raw_len)? {
        return Ok(Segment::Empty);
    }
    if let Some(mut lease) = admission.lease.take() {
        // The lease also has room for the end marker, so this reads to the end.
        let len = records.read_fully(&mut lease)?;
        return Ok(Segment::Held(HeldRun { lease, len, contents: records.contents }));
    }
    let mut file = SegmentFile::create(task, header.raw_len)?;
    file.copy_from(records)?;
    task.stats.spills.add(1);
    Ok(Segment::Spilled(Box::new(file.into_spill(task, records.contents)?)))
}

/// Passes a segment's records through, and follows their headers.
struct Records<'a> {
    reader: SegmentReader<&'a mut dyn Source>,
    contents: Contents,
    /// What is still to come of the last record whose header was seen.
    body_left: usize,
    /// The start of a header that the last piece cut off.
    partial: Vec<u8>,
    wants_sample: bool,
    sample: KeyWindow,
}

impl<'a> Records<'a> {
    fn new(reader: SegmentReader<&'a mut dyn Source>, wants_sample: bool) -> Self {
        let (contents, partial, sample) = Default::default();
        Self { reader, contents, body_left: 0, partial, wants_sample, sample }
    }

    fn follow(&mut self, mut piece: &[u8]) -> Result<()> {
        while !self.partial.is_empty() {
            let Some(&byte) = piece.split_off_first() else { return Ok(()) };
            self.partial.push(byte);
            if let Some(frame) = frame_of(&self.partial)? {
                self.contents = self.contents.and(one(frame));
                self.body_left = frame.end - frame.key_start;
                self.partial.clear();
            }
        }
        let (mut at, mut contents) = (self.body_left, self.contents);
        while at < piece.len() {
            let Some(frame) = frame_of(&piece[at..])? else {
                self.partial.extend_from_slice(&piece[at..]);
                at = piece.len();
                break;
            };
            if self.wants_sample {
                self.take_sample(piece[at..].get(frame.key()))?;
            }
            contents = contents.and(one(frame));
            at += frame.end;
        }
        (self.body_left, self.contents) = (at - piece.len(), contents);
        Ok(())
    }

    #[cold]
    fn take_sample(&mut self, key: Option<&[u8]>) -> Result<()> {
        key.filter(|key| key.len() <= LONGEST_EXAMPLE)
            .map_or(Ok(()), |key| self.sample.push(key))?;
        self.wants_sample =
            self.sample.key_count() < SAMPLE_KEYS && self.sample.bytes().len() < SAMPLE_BYTES;
        Ok(())
    }
}

impl Source for Records<'_> {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let wanted = out.len().min(PIECE_LEN);
        let count = self.reader.read(&mut out[..wanted])?;
        self.follow(&out[..count])?;
        if count == 0 && (self.body_left > 0 || !self.partial.is_empty()) {
            return Err(MALFORMED);
        }
        Ok(count)
    }
}

/// `None` if the header may go on after these bytes.
#[inline(always)]
fn frame_of(bytes: &[u8]) -> Result<Option<Frame>> {
    match Frame::parse(bytes) {
        Some(frame) if frame.key_start <= MAX_HEADER_LEN => Ok(Some(frame)),
        None if bytes.len() < MAX_HEADER_LEN => Ok(None),
        _ => Err(MALFORMED),
    }
}

#[inline(always)]
fn one(frame: Frame) -> Contents {
    Contents { records: 1, longest_key: frame.key_len() }
}
