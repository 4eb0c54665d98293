//! Errors and panics become `IOException`s here, and Java's exceptions become errors.

use std::sync::Arc;

use jni::objects::{JObject, JThrowable};
use jni::refs::Global;
use jni::{Env, EnvUnowned, JavaVM, jni_sig, jni_str};

use crate::error::{Error, Result, catch_panic};

const LOCAL_REFERENCES: usize = 16;

type Thrown = Global<JThrowable<'static>>;

impl From<jni::errors::Error> for Error {
    fn from(error: jni::errors::Error) -> Self {
        Self::Invalid(format!("JNI call failed: {error}"))
    }
}

/// The body of every native method.
pub fn guard<'local, T: Default>(
    mut env: EnvUnowned<'local>,
    body: impl FnOnce(&mut Env<'local>) -> Result<T>,
) -> T {
    let mut result = None;
    // Only throwing is left to fail, and then the JVM has an exception of its own pending.
    let _ = env.with_env(|env| {
        match catch_panic(|| body(env)) {
            Ok(value) => result = Some(value),
            Err(error) if !env.exception_check() => throw(env, &error)?,
            Err(_) => {}
        }
        Ok::<_, jni::errors::Error>(())
    });
    result.unwrap_or_default()
}

fn throw(env: &mut Env, error: &Error) -> jni::errors::Result<()> {
    let none = JObject::null();
    let cause = match error {
        Error::Host { cause, .. } => {
            cause.downcast_ref::<Thrown>().map_or(&none, |thrown| thrown.as_obj())
        }
        _ => &none,
    };
    let message = env.new_string(error.to_string())?;
    env.call_static_method(
        jni_str!("io/spillway/bridge/Natives"),
        jni_str!("fail"),
        jni_sig!("(Ljava/lang/String;Ljava/lang/Throwable;)V"),
        &[(&message).into(), cause.into()],
    )
    .map(drop)
}

/// Calls Java. What it throws is cleared, and kept as the cause of the error.
pub fn upcall<T>(
    operation: &'static str,
    call: impl FnOnce(&mut Env) -> jni::errors::Result<T>,
) -> Result<T> {
    JavaVM::singleton()?.with_local_frame(LOCAL_REFERENCES, |env| {
        let result = call(env);
        match env.exception_occurred() {
            Some(thrown) => {
                env.exception_clear();
                let cause: Thrown = env.new_global_ref(thrown)?;
                Err(Error::Host { operation, cause: Arc::new(cause) })
            }
            None => Ok(result?),
        }
    })
}
