//! The map side: the native methods of `io.spillway.bridge.NativeCollector`, and its upcalls.

use std::path::PathBuf;
use std::sync::Arc;

use jni::objects::{JByteArray, JClass, JIntArray, JLongArray, JObject};
use jni::sys::{jboolean, jint, jlong};
use jni::{EnvUnowned, jni_sig, jni_str};

use super::handle::{self, guard};
use super::java::{ArraySource, Java, call, string, upcall};
use super::settings::Fields;
use super::summary::hand_over;
use crate::base::error::{Error, Result};
use crate::collect::collector::Collector;
use crate::collect::settings::{MapHost, MapSettings};

impl MapHost for Java {
    fn output_paths(&self, size: u64) -> Result<[PathBuf; 2]> {
        upcall("finding a disk for the map output", |env| {
            let data = call!(self, env, "outputPath", "(J)Ljava/lang/String;", size as i64)?;
            let index = call!(
                self,
                env,
                "indexPath",
                "(Ljava/lang/String;)Ljava/lang/String;",
                data.borrow()
            )?;
            // SAFETY: see the signatures.
            Ok(unsafe { [string(env, data)?.into(), string(env, index)?.into()] })
        })
    }

    fn charge(&self, bytes: u64) -> Result<()> {
        upcall("writing", |env| call!(self, env, "charge", "(J)V", bytes as i64).map(drop))
    }
}

fn map_settings(fields: &mut Fields) -> Result<MapSettings> {
    let host =
        fields.object(jni_str!("mapHost"), jni_sig!("Lio/spillway/bridge/Upcalls$MapHost;"))?;
    let combiner =
        fields.object(jni_str!("combiner"), jni_sig!("Lio/spillway/bridge/Upcalls$Combiner;"))?;
    Ok(MapSettings {
        configured_len: fields.number(jni_str!("configuredBytes"))?,
        spill_share: fields.share(jni_str!("spillShare"))?,
        min_spills: fields.number(jni_str!("minSpills"))?,
        spill_limit: fields.limit(jni_str!("spillLimit"))?,
        write_limit: fields.limit(jni_str!("writeLimitBytes"))?,
        order: fields.order()?,
        combiner: combiner.map(|java| Arc::new(java) as _),
        codec: fields.codec()?,
        output_mode: fields.number(jni_str!("outputMode"))?,
        host: Arc::new(host.ok_or_else(|| Error::invalid("a collector needs a host"))?),
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_NativeCollector_open<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    settings: JObject<'local>,
) -> jlong {
    handle::open(env, &settings, |task, fields| Ok(Collector::new(task, map_settings(fields)?)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_NativeCollector_makeRoom(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    len: jint,
    records: jint,
) -> jboolean {
    guard(env, handle, |_, collector: &Collector| {
        collector.make_room(len as usize, records as usize)
    })
    .is_some()
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_NativeCollector_append(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    records: JByteArray,
    len: jint,
    partitions: JIntArray,
    count: jint,
) -> jboolean {
    guard(env, handle, |env, collector: &Collector| {
        let mut numbers = vec![0; count as usize];
        partitions.get_region(env, 0, &mut numbers)?;
        let mut records = ArraySource::new(&records, 0, len);
        collector.append(&mut records, len as usize, bytemuck::cast_slice(&numbers))
    })
    .is_some()
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_NativeCollector_appendPiece(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    bytes: JByteArray,
    offset: jint,
    len: jint,
    least_total: jlong,
) -> jboolean {
    guard(env, handle, |_, collector: &Collector| {
        let mut piece = ArraySource::new(&bytes, offset, len);
        collector.append_piece(&mut piece, len as usize, least_total as usize)
    })
    .is_some()
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_NativeCollector_endPieces(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
    partition: jint,
    key_len: jint,
    value_len: jint,
) -> jboolean {
    guard(env, handle, |_, collector: &Collector| {
        collector.end_pieces(partition as u32, key_len as usize, value_len as usize)
    })
    .is_some()
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_NativeCollector_dropPieces(
    env: EnvUnowned,
    _: JClass,
    handle: jlong,
) -> jboolean {
    guard(env, handle, |_, collector: &Collector| collector.drop_pieces()).is_some()
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_spillway_bridge_NativeCollector_finish<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    handle: jlong,
    figures: JLongArray,
) -> JObject<'local> {
    guard(env, handle, |env, collector: &Collector| hand_over(env, &collector.finish()?, &figures))
        .unwrap_or_default()
}
