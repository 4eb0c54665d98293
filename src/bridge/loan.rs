//! Streams that Java may use for the length of one upcall.

use jni::sys::jlong;

use crate::base::error::{Error, Result, catch_panic};
use crate::base::stream::{Sink, Source};

pub type LentSource<'a> = Loan<'a, dyn Source + Send + 'a>;
pub type LentSink<'a> = Loan<'a, dyn Sink + Send + 'a>;

/// It keeps its first error, which the job's code might otherwise swallow.
pub struct Loan<'a, T: ?Sized> {
    value: &'a mut T,
    error: Option<Error>,
}

impl<'a, T: ?Sized> Loan<'a, T> {
    pub fn new(value: &'a mut T) -> Self {
        Self { value, error: None }
    }

    pub fn address(&mut self) -> jlong {
        std::ptr::from_mut(self) as jlong
    }

    /// # Safety
    /// `address` is that of a live loan of this type, and no other thread is using it.
    pub unsafe fn with<R>(address: jlong, call: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        // SAFETY: the caller's promise.
        let loan = unsafe { &mut *(address as *mut Loan<T>) };
        loan.error.clone().map_or(Ok(()), Err)?;
        catch_panic(|| call(loan.value)).inspect_err(|error| loan.error = Some(error.clone()))
    }

    pub fn end(self) -> Result<()> {
        self.error.map_or(Ok(()), Err)
    }
}
