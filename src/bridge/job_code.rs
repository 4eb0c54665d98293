//! The job's comparator, keys, combiner and codec, by way of the interfaces in `Upcalls`.

use super::java::{Java, call, elements, upcall, view, view_mut};
use super::loan::{LentSink, LentSource};
use crate::base::error::Result;
use crate::base::stream::{Sink, Source};
use crate::format::codec::{Compressor, JobCodec};
use crate::format::record::Contents;
use crate::order::comparator::{Comparator, KeyWindow, Merger, Offer};
use crate::order::learn::{Call, Tracer};
use crate::spill::write::Combiner;

const COMPARATOR: &str = "the job's comparator";
const CODEC: &str = "the job's codec";

impl Comparator for Java {
    fn sort(&self, keys: &KeyWindow, order: &mut [u32]) -> Result<()> {
        upcall(COMPARATOR, |env| {
            let (bytes, ends, order) =
                (view(env, keys.bytes())?, view(env, keys.ends())?, view_mut(env, order)?);
            call!(
                self,
                env,
                "sort",
                "(Ljava/nio/ByteBuffer;Ljava/nio/ByteBuffer;Ljava/nio/ByteBuffer;)V",
                &bytes,
                &ends,
                &order
            )
            .map(drop)
        })
    }

    fn merger(&self, inputs: usize) -> Result<Box<dyn Merger>> {
        upcall(COMPARATOR, |env| {
            let merger = call!(
                self,
                env,
                "merger",
                "(I)Lio/spillway/bridge/Upcalls$Merger;",
                inputs as i32
            )?;
            Ok(Box::new(Self::keep(env, &merger.l()?)?) as _)
        })
    }

    fn compare_neighbours(&self, keys: &KeyWindow, signs: &mut [i32]) -> Result<()> {
        upcall(COMPARATOR, |env| {
            let (bytes, ends, signs) =
                (view(env, keys.bytes())?, view(env, keys.ends())?, view_mut(env, signs)?);
            call!(
                self,
                env,
                "compareNeighbours",
                "(Ljava/nio/ByteBuffer;Ljava/nio/ByteBuffer;Ljava/nio/ByteBuffer;)V",
                &bytes,
                &ends,
                &signs
            )
            .map(drop)
        })
    }
}

impl Merger for Java {
    fn pick(
        &mut self,
        restart: bool,
        offers: &[Offer],
        keys: &KeyWindow,
        picks: &mut [u32],
    ) -> Result<usize> {
        upcall(COMPARATOR, |env| {
            let (bytes, ends) = (view(env, keys.bytes())?, view(env, keys.ends())?);
            let (offers, picks) = (view(env, offers)?, view_mut(env, picks)?);
            let count = call!(
                self,
                env,
                "pick",
                "(ZLjava/nio/ByteBuffer;Ljava/nio/ByteBuffer;Ljava/nio/ByteBuffer;Ljava/nio/ByteBuffer;)I",
                restart,
                &offers,
                &bytes,
                &ends,
                &picks
            )?;
            Ok(count.i()? as usize)
        })
    }
}

impl Tracer for Java {
    fn show(&self, key: &[u8]) -> Result<()> {
        upcall("tracing keys", |env| {
            let key = view(env, key)?;
            call!(self, env, "show", "(Ljava/nio/ByteBuffer;)V", &key).map(drop)
        })
    }

    fn traces(&self) -> Result<Vec<Vec<Call>>> {
        let numbers: Vec<i32> = upcall("tracing keys", |env| {
            let array = call!(self, env, "traces", "()[I")?;
            // SAFETY: see the signature.
            unsafe { elements(env, array) }
        })?;
        let calls: Vec<_> =
            numbers.as_chunks().0.iter().map(|&[kind, value]| call_of(kind, value)).collect();
        let keys = calls.split_inclusive(Option::is_none);
        Ok(keys.map(|key| key.iter().flatten().copied().collect()).collect())
    }
}

/// The numbering of `Upcalls.Call`. `None` ends a key.
fn call_of(kind: i32, value: i32) -> Option<Call> {
    Some(match kind {
        1 => Call::Boolean,
        2 => Call::Byte(value as u8),
        3 => Call::Short(value as u16),
        4 => Call::Int(value as u32),
        5 => Call::Long,
        6 => Call::Float,
        7 => Call::Double,
        8 => Call::Bytes(value as u32),
        _ => return None,
    })
}

impl Combiner for Java {
    fn combine(
        &self,
        input: &mut (dyn Source + Send),
        output: &mut (dyn Sink + Send),
    ) -> Result<Contents> {
        let (mut input, mut output) = (LentSource::new(input), LentSink::new(output));
        let figures = upcall("the job's combiner", |env| {
            let figures = call!(self, env, "combine", "(JJ)[J", input.address(), output.address())?;
            // SAFETY: see the signature.
            unsafe { elements::<i64>(env, figures) }
        });
        let figures = input.end().and(output.end()).and(figures)?;
        Ok(Contents { records: figures[0] as u64, longest_key: figures[1] as usize })
    }
}

impl JobCodec for Java {
    fn compressor(&self) -> Result<Box<dyn Compressor>> {
        Ok(Box::new(JavaCompressor { codec: self.clone(), segment: None }))
    }
}

struct JavaCompressor {
    codec: Java,
    /// An object of its own for each, so that one that is abandoned shares nothing with the next.
    segment: Option<Java>,
}

impl Compressor for JavaCompressor {
    fn compress(&mut self, raw: &[u8], last: bool, out: &mut Vec<u8>) -> Result<()> {
        upcall(CODEC, |env| {
            let segment = match self.segment.take() {
                Some(segment) => segment,
                None => {
                    let segment = call!(
                        self.codec,
                        env,
                        "compressor",
                        "()Lio/spillway/bridge/Upcalls$Compressor;"
                    )?;
                    Java::keep(env, &segment.l()?)?
                }
            };
            let raw = view(env, raw)?;
            let packed = call!(segment, env, "compress", "(Ljava/nio/ByteBuffer;Z)[B", &raw, last)?;
            // SAFETY: see the signature.
            out.extend(bytemuck::cast_slice::<i8, u8>(&unsafe { elements(env, packed) }?));
            self.segment = (!last).then_some(segment);
            Ok(())
        })
    }
}
