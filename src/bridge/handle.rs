//! What crosses to Java besides numbers: values behind a `long`, and views of memory.

use jni::Env;
use jni::objects::{JByteArray, JByteBuffer};
use jni::sys::jlong;

use super::guard::upcall;
use crate::error::{Error, Result};
use crate::stream::Source;

pub fn give<T>(value: T) -> jlong {
    Box::into_raw(Box::new(value)) as jlong
}

/// # Safety
/// `handle` came from `give::<T>`, and nothing else uses it now or later.
pub unsafe fn take<T>(handle: jlong) -> T {
    // SAFETY: the caller's promise.
    *unsafe { Box::from_raw(handle as *mut T) }
}

/// Something lent to Java for the length of one upcall. It keeps its first error, which the job's
/// code might otherwise swallow.
pub struct Loan<'a, T: ?Sized> {
    value: &'a mut T,
    error: Option<Error>,
}

impl<'a, T: ?Sized> Loan<'a, T> {
    pub fn new(value: &'a mut T) -> Self {
        Self { value, error: None }
    }

    pub fn handle(&mut self) -> jlong {
        std::ptr::from_mut(self) as jlong
    }

    /// # Safety
    /// `handle` is that of a live loan of this type, and no other thread is using it.
    pub unsafe fn with<R>(handle: jlong, call: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        // SAFETY: the caller's promise.
        let loan = unsafe { &mut *(handle as *mut Loan<T>) };
        loan.error.clone().map_or(Ok(()), Err)?;
        crate::error::catch_panic(|| call(loan.value))
            .inspect_err(|error| loan.error = Some(error.clone()))
    }

    pub fn end(self) -> Result<()> {
        self.error.map_or(Ok(()), Err)
    }
}

/// A view for Java to read, during the upcall that it is passed to.
pub fn view<'local, T: bytemuck::Pod>(
    env: &mut Env<'local>,
    items: &[T],
) -> jni::errors::Result<JByteBuffer<'local>> {
    // SAFETY: `Upcalls` promises not to keep the buffer, nor to write to this kind.
    unsafe { env.new_direct_byte_buffer(items.as_ptr().cast_mut().cast(), size_of_val(items)) }
}

/// A view for Java to fill, during the upcall that it is passed to.
pub fn view_mut<'local, T: bytemuck::Pod>(
    env: &mut Env<'local>,
    items: &mut [T],
) -> jni::errors::Result<JByteBuffer<'local>> {
    // SAFETY: `Upcalls` promises not to keep the buffer, and any bytes are valid for `T`.
    unsafe { env.new_direct_byte_buffer(items.as_mut_ptr().cast(), size_of_val(items)) }
}

/// A part of a Java array, copied straight to where it is read to.
pub struct ArraySource<'a> {
    pub array: &'a JByteArray<'a>,
    pub unread: std::ops::Range<usize>,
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
