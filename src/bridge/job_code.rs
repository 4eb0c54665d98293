//! The job's comparator, combiner and codec, by way of `io.spillway.bridge.Upcalls`.

use jni::objects::{JByteArray, JIntArray};
use jni::{jni_sig, jni_str};

use super::guard::upcall;
use super::handle::{Loan, view, view_mut};
use super::upcalls::{Java, call};
use crate::codec::{Compressor, JobCodec};
use crate::comparator::{Call, Comparator, KeyWindow, Offered};
use crate::error::Result;
use crate::host::Combiner;
use crate::stream::{Sink, Source};

pub type CombinerInput<'a> = Loan<'a, dyn Source + Send + 'a>;
pub type CombinerOutput<'a> = Loan<'a, dyn Sink + Send + 'a>;

const COMPARATOR: &str = "the job's comparator";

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

    fn merge(&self, keys: &KeyWindow, inputs: &[Offered], picks: &mut [u32]) -> Result<usize> {
        upcall(COMPARATOR, |env| {
            let (bytes, ends) = (view(env, keys.bytes())?, view(env, keys.ends())?);
            let (inputs, picks) = (view(env, inputs)?, view_mut(env, picks)?);
            let count = call!(
                self,
                env,
                "merge",
                "(Ljava/nio/ByteBuffer;Ljava/nio/ByteBuffer;Ljava/nio/ByteBuffer;Ljava/nio/ByteBuffer;)I",
                &bytes,
                &ends,
                &inputs,
                &picks
            )?;
            Ok(count.i()? as usize)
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

    fn traces(&self) -> Result<Vec<Vec<Call>>> {
        let numbers = upcall("tracing keys", |env| {
            let array = call!(self, env, "traces", "()[I")?.l()?;
            let array = env.cast_local::<JIntArray>(array)?;
            let mut numbers = vec![0; array.len(env)?];
            array.get_region(env, 0, &mut numbers).map(|()| numbers)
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
        8 => Call::Utf,
        9 => Call::Bytes(value as u32),
        _ => return None,
    })
}

impl Combiner for Java {
    fn combine(
        &self,
        input: &mut (dyn Source + Send),
        output: &mut (dyn Sink + Send),
    ) -> Result<u64> {
        let (mut input, mut output): (CombinerInput, CombinerOutput) =
            (Loan::new(input), Loan::new(output));
        let records = upcall("the job's combiner", |env| {
            call!(self, env, "combine", "(JJ)J", input.handle(), output.handle())?.j()
        });
        input.end().and(output.end()).and(records).map(|records| records as u64)
    }
}

impl JobCodec for Java {
    fn compressor(&self) -> Result<Box<dyn Compressor>> {
        Ok(Box::new(JavaCompressor { java: self.clone(), is_first: true }))
    }
}

struct JavaCompressor {
    java: Java,
    is_first: bool,
}

impl Compressor for JavaCompressor {
    fn compress(&mut self, raw: &[u8], last: bool, out: &mut Vec<u8>) -> Result<()> {
        let first = std::mem::replace(&mut self.is_first, last);
        upcall("the job's codec", |env| {
            let raw = view(env, raw)?;
            let packed = call!(
                self.java,
                env,
                "compress",
                "(Ljava/nio/ByteBuffer;ZZ)[B",
                &raw,
                first,
                last
            )?
            .l()?;
            let packed = env.cast_local::<JByteArray>(packed)?;
            out.extend(env.convert_byte_array(&packed)?);
            Ok(())
        })
    }
}
