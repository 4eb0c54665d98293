//! The `Host`, by way of `io.spillway.bridge.Upcalls`.

use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use jni::objects::{JObject, JString};
use jni::refs::Global;
use jni::{Env, JValueOwned, jni_sig, jni_str};

use super::guard::upcall;
use super::handle;
use crate::error::Result;
use crate::host::{Host, Progress, Work};

/// The Java object that implements `Upcalls`.
#[derive(Clone)]
pub struct Java(pub Arc<Global<JObject<'static>>>);

/// `call!(java, env, "method", "(signature)", arguments...)`
macro_rules! call {
    ($java:expr, $env:expr, $name:literal, $signature:literal $(, $argument:expr)*) => {
        $env.call_method($java.0.as_obj(), jni_str!($name), jni_sig!($signature), &[$($argument.into()),*])
    };
}
pub(super) use call;

impl Host for Java {
    fn spill_path(&self, number: u32, size: u64) -> Result<PathBuf> {
        upcall("finding a disk for a spill", |env| {
            let path = call!(
                self,
                env,
                "spillPath",
                "(IJ)Ljava/lang/String;",
                number as i32,
                size as i64
            )?;
            Ok(string(env, path)?.into())
        })
    }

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
            Ok([string(env, data)?.into(), string(env, index)?.into()])
        })
    }

    fn spawn(&self, work: Work<'static>) -> Result<()> {
        let work = handle::give(work);
        upcall("starting a worker", |env| call!(self, env, "execute", "(J)V", work).map(drop))
            .inspect_err(|_| {
                // SAFETY: if `execute` throws, Java has not kept the handle.
                drop(unsafe { handle::take::<Work>(work) });
            })
    }

    fn run_beside(&self, helper: Work<'_>, main: &mut dyn FnMut()) -> Result<()> {
        /// Fields drop in order, so the sender goes only after the work and all that it borrows.
        struct Signalling<'a>(Option<Work<'a>>, #[allow(dead_code)] mpsc::Sender<()>);
        /// Waits for that, even while unwinding.
        struct Joiner(mpsc::Receiver<()>);
        impl Drop for Joiner {
            fn drop(&mut self) {
                let _disconnected = self.0.recv();
            }
        }

        let (sender, receiver) = mpsc::channel();
        let _joiner = Joiner(receiver);
        let signalling = Signalling(Some(helper), sender);
        let work: Work<'_> = Box::new(move || {
            let mut signalling = signalling;
            signalling.0.take().into_iter().for_each(|helper| helper());
        });
        // SAFETY: only the lifetime changes, and `_joiner` keeps this call from ending before the
        // work has been run or dropped.
        self.spawn(unsafe { std::mem::transmute::<Work<'_>, Work<'static>>(work) })?;
        main();
        Ok(())
    }

    fn interrupt_workers(&self) {
        // The failure that led here is the one to report.
        drop(upcall("stopping workers", |env| {
            call!(self, env, "interruptWorkers", "()V").map(drop)
        }));
    }

    fn report(&self, progress: Progress) -> Result<()> {
        let (read, written) = (progress.bytes_read as i64, progress.bytes_written as i64);
        upcall("sorting or merging", |env| {
            call!(self, env, "report", "(JJF)V", read, written, progress.output_done).map(drop)
        })
    }

    fn check_interrupt(&self) -> Result<()> {
        upcall("waiting for a spill", |env| call!(self, env, "checkInterrupt", "()V").map(drop))
    }
}

pub fn string(env: &mut Env, value: JValueOwned) -> jni::errors::Result<String> {
    env.cast_local::<JString>(value.l()?)?.try_to_string(env)
}
