//! What a `long` in Java stands for, and the guard around every call on one.
//!
//! A handle is a number and not a pointer. Each call holds what it stands for alive, so Java may
//! close it from any thread at any time, and a call that never returned properly leaks nothing.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use jni::objects::JObject;
use jni::sys::jlong;
use jni::{Env, EnvUnowned};

use super::host::JavaHost;
use super::java::Java;
use super::settings::Fields;
use crate::base::error::{Error, Result, catch_panic};
use crate::base::storage::LocalDisk;
use crate::task::Task;

/// One side of a task, such as a collector.
pub struct Opened {
    side: Box<dyn Any + Send + Sync>,
    pub task: Arc<Task>,
    pub host: Arc<JavaHost>,
    /// Fields drop in order, so this goes when all else has.
    presence: Arc<()>,
}

enum State {
    Open(Arc<Opened>),
    /// What is left once it is closed, or if it never opened.
    Ended {
        failure: Error,
        presence: Weak<()>,
    },
}

struct Handles {
    last: jlong,
    states: BTreeMap<jlong, State>,
}

static HANDLES: Mutex<Handles> = Mutex::new(Handles { last: 0, states: BTreeMap::new() });

fn handles() -> MutexGuard<'static, Handles> {
    HANDLES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs the body of a native method, where a panic must not unwind into the JVM.
pub fn in_env<'local, T>(
    mut env: EnvUnowned<'local>,
    body: impl FnOnce(&mut Env<'local>) -> Result<T>,
) -> Result<T> {
    let mut result = Err(Error::invalid("a native method did not run"));
    // The closure neither fails nor panics.
    let _ = env.with_env(|env| {
        result = catch_panic(|| body(env));
        Ok::<_, jni::errors::Error>(())
    });
    result
}

/// Always gives a handle, so that Java can ask it for a failure.
pub fn open<'local, Side: Any + Send + Sync>(
    env: EnvUnowned<'local>,
    settings: &JObject<'local>,
    side: impl FnOnce(Arc<Task>, &mut Fields<'_, 'local>) -> Result<Side>,
) -> jlong {
    let opened = in_env(env, |env| {
        let mut fields = Fields::new(env, settings);
        let java: Java = fields.host()?;
        let host = Arc::new(JavaHost::new(java));
        let task =
            Arc::new(Task::new(fields.task()?, Arc::clone(&host) as _, Arc::new(LocalDisk))?);
        let side = Box::new(side(Arc::clone(&task), &mut fields)?);
        Ok(Arc::new(Opened { side, task, host, presence: Arc::default() }))
    });
    let ended = |failure| State::Ended { failure, presence: Weak::new() };
    let mut handles = handles();
    handles.last += 1;
    let handle = handles.last;
    handles.states.insert(handle, opened.map_or_else(ended, State::Open));
    handle
}

pub fn find(handle: jlong) -> Result<Arc<Opened>> {
    match handles().states.get(&handle) {
        Some(State::Open(opened)) => Ok(Arc::clone(opened)),
        Some(State::Ended { failure, .. }) => Err(failure.clone()),
        None => Err(Error::Cancelled),
    }
}

/// The body of every native method on a handle. `None` is a failure, which then sticks.
pub fn guard<'local, Side: Any, T>(
    env: EnvUnowned<'local>,
    handle: jlong,
    body: impl FnOnce(&mut Env<'local>, &Side) -> Result<T>,
) -> Option<T> {
    let mut result = None;
    drop(in_env(env, |env| {
        let opened = find(handle)?;
        let side = opened.side.downcast_ref().expect("each side's methods get its handles");
        result = Some(catch_panic(|| body(env, side)).map_err(|error| opened.task.fail(error))?);
        Ok(())
    }));
    result
}

/// The first failure, if there has been one.
pub fn failure(handle: jlong) -> Option<Error> {
    find(handle).and_then(|opened| opened.task.check()).err()
}

/// Makes every thread stop soon. Memory and files go with the last of them.
pub fn close(handle: jlong) {
    if let Ok(opened) = find(handle) {
        let failure = opened.task.fail(Error::Cancelled);
        opened.host.workers.stop();
        let presence = Arc::downgrade(&opened.presence);
        handles()
            .states
            .entry(handle)
            .and_modify(|state| *state = State::Ended { failure, presence });
    }
}

/// Whether a closed handle's memory and files are gone.
pub fn is_freed(handle: jlong) -> bool {
    match handles().states.get(&handle) {
        Some(State::Open(_)) => false,
        Some(State::Ended { presence, .. }) => presence.strong_count() == 0,
        None => true,
    }
}

/// For a closed handle whose failure Java has no more use for.
pub fn forget(handle: jlong) {
    let state = handles().states.remove(&handle);
    drop(state);
}
