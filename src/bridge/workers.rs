//! Work that waits for Java's threads. They wait for it here, so that handing it over takes
//! nothing from the heap.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::base::error::{Error, Result};
use crate::task::host::Work;

#[derive(Default)]
pub struct Workers {
    queue: Mutex<Queue>,
    changed: Condvar,
}

#[derive(Default)]
struct Queue {
    works: VecDeque<Work<'static>>,
    idle_threads: usize,
    is_stopped: bool,
}

impl Workers {
    /// Says whether the work needs another thread.
    pub fn add(&self, work: Work<'static>) -> Result<bool> {
        let mut queue = self.queue();
        if queue.is_stopped {
            return Err(Error::Cancelled);
        }
        queue.works.push_back(work);
        self.changed.notify_one();
        Ok(queue.works.len() > queue.idle_threads)
    }

    /// Waits for work. `None` once they have been stopped.
    pub fn next(&self) -> Option<Work<'static>> {
        let mut queue = self.queue();
        queue.idle_threads += 1;
        let is_idle = |queue: &mut Queue| queue.works.is_empty() && !queue.is_stopped;
        queue = self.changed.wait_while(queue, is_idle).unwrap_or_else(PoisonError::into_inner);
        queue.idle_threads -= 1;
        queue.works.pop_front()
    }

    pub fn next_if_any(&self) -> Option<Work<'static>> {
        self.queue().works.pop_front()
    }

    /// Drops the work that has not begun.
    pub fn stop(&self) {
        let mut queue = self.queue();
        queue.is_stopped = true;
        let works = std::mem::take(&mut queue.works);
        drop(queue);
        self.changed.notify_all();
        drop(works);
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
