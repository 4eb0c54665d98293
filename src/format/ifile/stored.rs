//! Segments as they lie in a file: buffered across partitions, and encrypted as Hadoop's
//! `CryptoUtils` does it. Plaintext is encrypted in the buffer, before any write.

use std::ops::Range;
use std::sync::Arc;

use super::{CIPHER_HEADER_LEN, IndexRecord};
use crate::base::error::{Error, Result};
use crate::base::memory::{Lease, Pool};
use crate::base::storage::OpenFile;
use crate::base::stream::{Sink, Source};
use crate::format::cipher::{Cipher, Iv, IvSupply, Keystream};

const WRITE_LEN: usize = 256 << 10;

pub struct StoredWriter {
    file: OpenFile,
    buffer: Lease,
    /// The part of `buffer` that is not yet in the file. It starts where a full buffer will
    /// end on a multiple of `WRITE_LEN` in the file, since the page cache takes aligned writes faster.
    unwritten: Range<usize>,
    position: u64,
    cipher: Option<Arc<Cipher>>,
    ivs: IvSupply,
    keystream: Option<Keystream>,
}

impl StoredWriter {
    pub fn new(
        file: OpenFile,
        position: u64,
        cipher: Option<Arc<Cipher>>,
        pool: &Arc<Pool>,
    ) -> Result<Self> {
        let start = (position % WRITE_LEN as u64) as usize;
        let buffer = pool.lease_beside(WRITE_LEN)?;
        let (ivs, keystream) = (IvSupply::default(), None);
        Ok(Self { file, buffer, unwritten: start..start, position, cipher, ivs, keystream })
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn is_encrypted(&self) -> bool {
        self.cipher.is_some()
    }

    pub fn begin_segment(&mut self) -> Result<()> {
        if let Some(cipher) = self.cipher.clone() {
            let iv = self.ivs.draw()?;
            self.keystream = None;
            self.write(&self.position.to_be_bytes())?;
            self.write(&iv)?;
            self.keystream = Some(cipher.keystream(&iv, self.position));
        }
        Ok(())
    }

    /// Lets `source` write straight into the buffer, and shows `inspect` the plaintext.
    pub fn copy_inspecting(
        &mut self,
        source: &mut dyn Source,
        mut inspect: impl FnMut(&[u8]),
    ) -> Result<()> {
        loop {
            if self.unwritten.end == WRITE_LEN {
                self.flush()?;
                self.unwritten = 0..0;
            }
            let space = &mut self.buffer[self.unwritten.end..];
            let count = source.read(space)?;
            if count == 0 {
                return Ok(());
            }
            inspect(&space[..count]);
            if let Some(keystream) = &mut self.keystream {
                keystream.apply_keystream(&mut space[..count]);
            }
            self.unwritten.end += count;
            self.position += count as u64;
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        let offset = self.position - self.unwritten.len() as u64;
        self.file.write_all_at(&self.buffer[self.unwritten.clone()], offset)?;
        self.unwritten.start = self.unwritten.end;
        Ok(())
    }
}

impl Sink for StoredWriter {
    fn copy_from(&mut self, source: &mut dyn Source) -> Result<()> {
        self.copy_inspecting(source, |_| {})
    }
}

pub struct StoredReader {
    file: OpenFile,
    file_len: u64,
    buffer: Lease,
    /// The part of the file that `buffer` holds.
    buffered: Range<u64>,
    /// What is left of the current segment.
    unread: Range<u64>,
    cipher: Option<Arc<Cipher>>,
    keystream: Option<Keystream>,
}

impl StoredReader {
    pub fn new(file: OpenFile, file_len: u64, cipher: Option<Arc<Cipher>>, buffer: Lease) -> Self {
        Self { file, file_len, buffer, buffered: 0..0, unread: 0..0, cipher, keystream: None }
    }

    pub fn is_encrypted(&self) -> bool {
        self.cipher.is_some()
    }

    pub fn begin_segment(&mut self, segment: &IndexRecord) -> Result<()> {
        if segment.end() > self.file_len {
            return Err(self.corrupt("the index points past the end of the file"));
        }
        self.unread = segment.start..segment.end();
        if let Some(cipher) = self.cipher.clone() {
            let (mut offset, mut iv) = ([0; 8], Iv::default());
            self.keystream = None;
            self.read_exact(&mut offset)?;
            self.read_exact(&mut iv)?;
            if u64::from_be_bytes(offset) != segment.start {
                return Err(self.corrupt("an encrypted segment is not where its header says"));
            }
            self.keystream = Some(cipher.keystream(&iv, segment.start + CIPHER_HEADER_LEN));
        }
        Ok(())
    }

    pub fn remaining(&self) -> u64 {
        self.unread.end - self.unread.start
    }

    fn read_exact(&mut self, out: &mut [u8]) -> Result<()> {
        if self.read_fully(out)? < out.len() {
            return Err(self.corrupt("a segment ends too early"));
        }
        Ok(())
    }

    pub fn corrupt(&self, finding: &str) -> Error {
        self.file.corrupt(finding)
    }
}

impl Source for StoredReader {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let position = self.unread.start;
        let mut count = self.remaining().min(out.len() as u64) as usize;
        if count == 0 {
            return Ok(0);
        }
        let is_buffered = self.buffered.contains(&position);
        if !is_buffered && count >= self.buffer.len() {
            self.file.read_exact_at(&mut out[..count], position)?;
        } else {
            if !is_buffered {
                self.buffered = position..self.file_len.min(position + self.buffer.len() as u64);
                let len = (self.buffered.end - position) as usize;
                self.file.read_exact_at(&mut self.buffer[..len], position)?;
            }
            count = count.min((self.buffered.end - position) as usize);
            let start = (position - self.buffered.start) as usize;
            out[..count].copy_from_slice(&self.buffer[start..start + count]);
        }
        if let Some(keystream) = &mut self.keystream {
            keystream.apply_keystream(&mut out[..count]);
        }
        self.unread.start += count as u64;
        Ok(count)
    }
}
