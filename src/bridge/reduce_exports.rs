//! The reduce side: the native methods of `io.spillway.bridge.NativeShuffle`, and its upcalls.

use jni::EnvUnowned;
use jni::objects::{JByteArray, JClass, JLongArray, JObject};
use jni::sys::{jboolean, jint, jlong};

use super::handle::{self, guard};
use super::java::{Java, call, new_string, upcall};
use super::summary::hand_over;
use crate::base::error::{Error, Result};
use crate::base::stream::Source;
use crate::shuffle::{Header, Shuffle};

/// What `fetch` returns for a segment that is to be fetched again. Zero is the task's own failure.
const REJECTED: jlong = -1;

/// An `Upcalls.Wire`.
struct Wire {
    java: Java,
}

impl Source for Wire {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let wanted = out.len().min(i32::MAX as usize) as i32;
        upcall("fetching", |env| {
            let count = call!(self.java, env, "read", "(I)I", wanted)?.i()? as usize;
            let array =
                env.get_field(self.java.0.as_obj(), jni::jni_str!("piece"), jni::jni_sig!("[B"))?;
            // SAFETY: see the signature.
            let array = unsafe { JByteArray::from_raw(env, array.l()?.into_raw()) };
            array.get_region(env, 0, bytemuck::cast_slice_mut(&mut out[..count])).map(|()| count)
        })
        // The wire keeps what its stream threw, and throws that in the end.
        .map_err(|_| Error::Damaged("the stream failed"))
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_NativeShuffle_open<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    settings: JObject<'local>,
) -> jlong {
    handle::open(env, &settings, |task, fields| {
        Ok(Shuffle::new(task, fields.order()?, fields.codec()?))
    })
}

/// A negative `stored_len` is none.
#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_NativeShuffle_fetch(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    wire: JObject,
    stored_len: jlong,
    raw_len: jlong,
) -> jlong {
    guard(env, handle, |env, shuffle: &Shuffle| {
        let mut wire = Wire { java: Java::keep(env, &wire)? };
        let header =
            Header { stored_len: stored_len.try_into().ok(), raw_len: raw_len.max(0) as u64 };
        match shuffle.fetch(&mut wire, header) {
            Err(Error::Damaged(finding)) => upcall("fetching", |env| {
                let finding = new_string(env, finding)?;
                call!(wire.java, env, "reject", "(Ljava/lang/String;)V", &finding).map(|_| REJECTED)
            }),
            ticket => Ok(ticket? as jlong),
        }
    })
    .unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_NativeShuffle_settle(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    ticket: jlong,
    commits: jboolean,
) -> jboolean {
    guard(env, handle, |_, shuffle: &Shuffle| {
        if commits {
            return shuffle.commit(ticket as u64);
        }
        shuffle.abort(ticket as u64);
        Ok(())
    })
    .is_some()
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_NativeShuffle_finish(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) -> jboolean {
    guard(env, handle, |_, shuffle: &Shuffle| shuffle.finish()).is_some()
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_NativeShuffle_read(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    bytes: JByteArray,
    offset: jint,
    len: jint,
) -> jint {
    guard(env, handle, |env, shuffle: &Shuffle| {
        shuffle.read(len as usize, |piece| {
            Ok(bytes.set_region(env, offset, bytemuck::cast_slice(piece))?)
        })
    })
    .map_or(-1, |count| count as jint)
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_NativeShuffle_summarize<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    handle: jlong,
    figures: JLongArray,
) -> JObject<'local> {
    guard(env, handle, |env, shuffle: &Shuffle| hand_over(env, &shuffle.summary(), &figures))
        .unwrap_or_default()
}
