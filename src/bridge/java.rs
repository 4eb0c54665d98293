//! Calls to Java, and the values that cross in them.
//!
//! The jni crate's own ways to make or cast an object look classes up, so these few go round it.

use std::ops::Range;
use std::sync::Arc;

use jni::objects::{JByteArray, JObject, JPrimitiveArray, JString, JThrowable, TypeArray};
use jni::refs::Global;
use jni::strings::JNIString;
use jni::{Env, JValueOwned, JavaVM};

use crate::base::error::{Error, Result};
use crate::base::stream::Source;

const LOCAL_REFERENCES: usize = 16;

pub type JniResult<T> = jni::errors::Result<T>;
pub type Thrown = Global<JThrowable<'static>>;

/// An object that implements one of the interfaces in `io.spillway.bridge.Upcalls`.
#[derive(Clone)]
pub struct Java(pub Arc<Global<JObject<'static>>>);

impl Java {
    pub fn keep(env: &Env, object: &JObject) -> JniResult<Self> {
        Ok(Self(Arc::new(env.new_global_ref(object)?)))
    }
}

/// `call!(java, env, "method", "(signature)", arguments...)`
macro_rules! call {
    ($java:expr, $env:expr, $name:literal, $signature:literal $(, $argument:expr)*) => {
        $env.call_method(
            $java.0.as_obj(),
            jni::jni_str!($name),
            jni::jni_sig!($signature),
            &[$($argument.into()),*],
        )
    };
}
pub(super) use call;

impl From<jni::errors::Error> for Error {
    fn from(error: jni::errors::Error) -> Self {
        Self::Invalid(format!("JNI call failed: {error}"))
    }
}

/// Calls Java. What it throws is cleared, and kept as the cause of the error.
pub fn upcall<T>(
    operation: &'static str,
    call: impl FnOnce(&mut Env) -> JniResult<T>,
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

/// A `ByteBuffer` for Java to read, during the upcall that it is passed to.
pub fn view<'local, T: bytemuck::Pod>(
    env: &mut Env<'local>,
    items: &[T],
) -> JniResult<JObject<'local>> {
    // SAFETY: `Upcalls` promises not to keep the buffer, nor to write to this kind.
    unsafe { direct_buffer(env, items.as_ptr().cast_mut().cast(), size_of_val(items)) }
}

/// A `ByteBuffer` for Java to fill, during the upcall that it is passed to.
pub fn view_mut<'local, T: bytemuck::Pod>(
    env: &mut Env<'local>,
    items: &mut [T],
) -> JniResult<JObject<'local>> {
    // SAFETY: `Upcalls` promises not to keep the buffer, and any bytes are valid for `T`.
    unsafe { direct_buffer(env, items.as_mut_ptr().cast(), size_of_val(items)) }
}

/// # Safety
/// Java uses the buffer only while these bytes are valid.
unsafe fn direct_buffer<'local>(
    env: &mut Env<'local>,
    start: *mut u8,
    len: usize,
) -> JniResult<JObject<'local>> {
    let raw = env.get_raw();
    // SAFETY: this thread's environment has no exception pending, since each one ends its upcall.
    let buffer = unsafe { ((**raw).v1_4.NewDirectByteBuffer)(raw, start.cast(), len as i64) };
    made(env, buffer)
}

pub fn new_string<'local>(env: &mut Env<'local>, text: &str) -> JniResult<JObject<'local>> {
    let (raw, text) = (env.get_raw(), JNIString::new(text));
    // SAFETY: as in `direct_buffer`, and the text is terminated and in modified UTF-8.
    let string = unsafe { ((**raw).v1_1.NewStringUTF)(raw, text.as_ptr()) };
    made(env, string)
}

fn made<'local>(env: &mut Env<'local>, object: jni::sys::jobject) -> JniResult<JObject<'local>> {
    if env.exception_check() || object.is_null() {
        return Err(jni::errors::Error::JavaException);
    }
    // SAFETY: a JNI function has just returned this local reference.
    Ok(unsafe { JObject::from_raw(env, object) })
}

/// # Safety
/// The value's signature is that of `String`.
pub unsafe fn string(env: &mut Env, value: JValueOwned) -> JniResult<String> {
    // SAFETY: the caller's promise.
    unsafe { JString::from_raw(env, value.l()?.into_raw()) }.try_to_string(env)
}

/// # Safety
/// The value's signature is that of an array of `T`.
pub unsafe fn elements<T: TypeArray + Default>(
    env: &mut Env,
    value: JValueOwned,
) -> JniResult<Vec<T>> {
    // SAFETY: the caller's promise.
    let array = unsafe { JPrimitiveArray::<T>::from_raw(env, value.l()?.into_raw()) };
    let mut elements = vec![T::default(); array.len(env)?];
    array.get_region(env, 0, &mut elements).map(|()| elements)
}

/// A part of a Java array, copied straight to where it is read to.
pub struct ArraySource<'a> {
    array: &'a JByteArray<'a>,
    unread: Range<usize>,
}

impl<'a> ArraySource<'a> {
    pub fn new(array: &'a JByteArray<'a>, offset: i32, len: i32) -> Self {
        Self { array, unread: offset as usize..offset as usize + len as usize }
    }
}

impl Source for ArraySource<'_> {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let count = self.unread.len().min(out.len());
        if count > 0 {
            let (start, out) =
                (self.unread.start as i32, bytemuck::cast_slice_mut(&mut out[..count]));
            upcall("copying records", |env| self.array.get_region(env, start, out))?;
            self.unread.start += count;
        }
        Ok(count)
    }
}
