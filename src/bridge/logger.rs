//! Sends the `log` crate's records to SLF4J.

use jni::{jni_sig, jni_str};
use log::{Level, LevelFilter, Log, Metadata, Record};

use super::guard::upcall;

struct JavaLogger;

pub fn install() {
    if log::set_logger(&JavaLogger).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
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
                let line = env.new_string(record.args().to_string())?;
                env.call_static_method(
                    jni_str!("io/spillway/bridge/Natives"),
                    jni_str!("log"),
                    jni_sig!("(ZLjava/lang/String;)V"),
                    &[(record.level() <= Level::Warn).into(), (&line).into()],
                )
                .map(drop)
            }));
        }
    }

    fn flush(&self) {}
}
