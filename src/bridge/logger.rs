//! Sends the `log` crate's records to SLF4J, by way of `Natives.log`.

use jni::objects::JClass;
use jni::refs::Weak;
use jni::{Env, jni_sig, jni_str};
use log::{Level, LevelFilter, Log, Metadata, Record};

use super::java::{JniResult, new_string, upcall};

/// Weak, so that the class loader can go.
struct JavaLogger(Weak<JClass<'static>>);

pub fn install(env: &Env, natives: &JClass) -> JniResult<()> {
    let logger = Box::leak(Box::new(JavaLogger(env.new_weak_ref(natives)?)));
    if log::set_logger(logger).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
    Ok(())
}

impl Log for JavaLogger {
    /// The jni crate's own records could come from where no upcall is possible.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            // A line that cannot be logged is no reason to fail a task.
            drop(upcall("logging", |env| {
                let Some(natives) = self.0.upgrade_local(env)? else { return Ok(()) };
                let line = new_string(env, &record.args().to_string())?;
                let arguments = [(record.level() <= Level::Warn).into(), (&line).into()];
                let signature = jni_sig!("(ZLjava/lang/String;)V");
                env.call_static_method(&natives, jni_str!("log"), signature, &arguments).map(drop)
            }));
        }
    }

    fn flush(&self) {}
}
