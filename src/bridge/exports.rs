//! The native methods of `io.spillway.bridge.Natives`. They only convert and delegate.
//!
//! The Java package keeps the promises that the `unsafe` here relies on: `NativeSorter` destroys a
//! collector only after its last call, `NativeWork` runs once, and `CombinerChannel` gives up its
//! loans before `combine` returns.

use std::sync::Arc;

use jni::EnvUnowned;
use jni::objects::{JByteArray, JClass, JIntArray, JLongArray, JObject, JString};
use jni::sys::{jboolean, jint, jlong};

use super::guard::guard;
use super::handle::{self, ArraySource};
use super::job_code::{CombinerInput, CombinerOutput};
use super::upcalls::Java;
use super::{logger, settings};
use crate::collector::Collector;
use crate::host::Work;
use crate::storage::LocalDisk;

fn collector<'a>(handle: jlong) -> &'a Collector {
    // SAFETY: the handle came from `create`, and is not destroyed during this native call.
    unsafe { &*(handle as *const Collector) }
}

fn slice<'a>(array: &'a JByteArray<'a>, offset: jint, len: jint) -> ArraySource<'a> {
    ArraySource { array, unread: offset as usize..offset as usize + len as usize }
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_version<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
) -> JString<'local> {
    guard(env, |env| Ok(env.new_string(env!("CARGO_PKG_VERSION"))?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_create<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    settings: JObject<'local>,
    upcalls: JObject,
) -> jlong {
    guard(env, |env| {
        logger::install();
        let java = Java(Arc::new(env.new_global_ref(&upcalls)?));
        let settings = settings::read(env, &settings, &java)?;
        Ok(handle::give(Collector::new(settings, Arc::new(java), Arc::new(LocalDisk))?))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_append(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    records: JByteArray,
    len: jint,
    partitions: JIntArray,
    count: jint,
) {
    guard(env, |env| {
        let mut numbers = vec![0; count as usize];
        partitions.get_region(env, 0, &mut numbers)?;
        collector(handle).append(
            &mut slice(&records, 0, len),
            len as usize,
            bytemuck::cast_slice(&numbers),
        )
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_appendPiece(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    bytes: JByteArray,
    offset: jint,
    len: jint,
    least_total: jlong,
) {
    guard(env, |_| {
        collector(handle).append_piece(
            &mut slice(&bytes, offset, len),
            len as usize,
            least_total as usize,
        )
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_endPieces(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    partition: jint,
    key_len: jint,
    value_len: jint,
) {
    guard(env, |_| {
        collector(handle).end_pieces(partition as u32, key_len as usize, value_len as usize)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_dropPieces(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) {
    guard(env, |_| collector(handle).drop_pieces())
}

/// Fills `figures` in the order that `Summary.java` reads them, and returns the order's name.
#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_finish<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    handle: jlong,
    combine_at_merge: jboolean,
    figures: JLongArray,
) -> JString<'local> {
    guard(env, |env| {
        let summary = collector(handle).finish(combine_at_merge)?;
        let stats = &summary.stats;
        let numbers = [
            summary.output_len,
            summary.peak_memory as u64,
            stats.spilled_records.get(),
            stats.spills.get(),
            stats.merge_rounds.get(),
            stats.buffered_bytes.get(),
            stats.wait_nanos.get(),
            stats.sort_nanos.get(),
            stats.merge_nanos.get(),
        ];
        figures.set_region(env, 0, bytemuck::cast_slice(&numbers))?;
        Ok(env.new_string(summary.order)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_check(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) {
    guard(env, |_| collector(handle).check())
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_cancel(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) {
    guard(env, |_| {
        collector(handle).cancel();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_destroy(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) {
    guard(env, |_| {
        // SAFETY: the handle came from `create`, and this is its last use.
        drop(unsafe { handle::take::<Collector>(handle) });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_consumeWork(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    run: jboolean,
) {
    guard(env, |_| {
        // SAFETY: the handle came from `spawn`, and this is its only use.
        let work = unsafe { handle::take::<Work>(handle) };
        if run {
            work();
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_pull(
    env: EnvUnowned,
    _: JClass,
    input: jlong,
    bytes: JByteArray,
    offset: jint,
    len: jint,
) -> jint {
    guard(env, |env| {
        let mut piece = [0; 16 << 10];
        let piece = &mut piece[..(len as usize).min(16 << 10)];
        // SAFETY: the channel holds its loan, and lets one thread use it at a time.
        let count = unsafe { CombinerInput::with(input, |source| source.read(piece)) }?;
        bytes.set_region(env, offset, bytemuck::cast_slice(&piece[..count]))?;
        Ok(count as jint)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_Natives_push(
    env: EnvUnowned,
    _: JClass,
    output: jlong,
    bytes: JByteArray,
    len: jint,
) {
    // SAFETY: the channel holds its loan, and lets one thread use it at a time.
    guard(env, |_| unsafe {
        CombinerOutput::with(output, |sink| sink.copy_from(&mut slice(&bytes, 0, len)))
    })
}
