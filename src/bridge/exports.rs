//! The native methods of `io.spillway.bridge.Natives`, which serve either side of a task.

use jni::EnvUnowned;
use jni::objects::{JByteArray, JClass, JObject};
use jni::sys::{jboolean, jint, jlong};

use super::handle::{self, in_env};
use super::java::{ArraySource, Thrown, new_string};
use super::loan::{LentSink, LentSource};
use super::logger;
use crate::base::error::Error;

const PULL_LEN: usize = 16 << 10;

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_start<'local>(
    env: EnvUnowned<'local>,
    class: JClass,
) -> JObject<'local> {
    let version = in_env(env, |env| {
        logger::install(env, &class)?;
        Ok(new_string(env, env!("CARGO_PKG_VERSION"))?)
    });
    version.unwrap_or_default()
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_isHealthy(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) -> jboolean {
    in_env(env, |_| Ok(handle::failure(handle).is_none())).unwrap_or(false)
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_failureMessage<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    handle: jlong,
) -> JObject<'local> {
    let message = in_env(env, |env| {
        Ok(new_string(env, &handle::failure(handle).unwrap_or(Error::Cancelled).to_string())?)
    });
    message.unwrap_or_default()
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_failureCause<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    handle: jlong,
) -> JObject<'local> {
    let cause = in_env(env, |env| {
        let Some(Error::Host { cause, .. }) = handle::failure(handle) else { return Ok(None) };
        let thrown = cause.downcast_ref::<Thrown>();
        Ok(thrown.map(|thrown| env.new_local_ref(thrown.as_obj())).transpose()?)
    });
    cause.ok().flatten().unwrap_or_default()
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_close(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) {
    drop(in_env(env, |_| {
        handle::close(handle);
        Ok(())
    }));
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_isFreed(
    _: EnvUnowned,
    _: JClass,
    handle: jlong,
) -> jboolean {
    handle::is_freed(handle)
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_forget(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) {
    drop(in_env(env, |_| {
        handle::forget(handle);
        Ok(())
    }));
}

/// Returns once the task has failed or ended.
#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_work(env: EnvUnowned, _: JClass, handle: jlong) {
    drop(in_env(env, |_| {
        let opened = handle::find(handle)?;
        while let Some(work) = opened.host.workers.next() {
            work();
            opened.task.check()?;
        }
        Ok(())
    }));
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_workOnce(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) {
    drop(in_env(env, |_| {
        handle::find(handle)?.host.workers.next_if_any().into_iter().for_each(|work| work());
        Ok(())
    }));
}

/// Returns -1 on a failure, which the loan keeps.
#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_pull(
    env: EnvUnowned,
    _: JClass,
    source: jlong,
    bytes: JByteArray,
    offset: jint,
    len: jint,
) -> jint {
    // SAFETY: the channel holds its loan, and lets one thread use it at a time.
    let count = in_env(env, |env| unsafe {
        LentSource::with(source, |source| {
            let piece = &mut [0; PULL_LEN][..(len as usize).min(PULL_LEN)];
            let count = source.read(piece)?;
            bytes.set_region(env, offset, bytemuck::cast_slice(&piece[..count]))?;
            Ok(count as jint)
        })
    });
    count.unwrap_or(-1)
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_push(
    env: EnvUnowned,
    _: JClass,
    sink: jlong,
    bytes: JByteArray,
    len: jint,
) -> jboolean {
    let mut bytes = ArraySource::new(&bytes, 0, len);
    // SAFETY: the channel holds its loan, and lets one thread use it at a time.
    in_env(env, |_| unsafe { LentSink::with(sink, |sink| sink.copy_from(&mut bytes)) }).is_ok()
}
