package io.spillway.task;

import java.io.InterruptedIOException;
import java.util.concurrent.Semaphore;

/**
 * Lets one thread at a time run the job's comparator and combiner. Registered comparators are
 * singletons with scratch state, and the combiner shares them.
 */
final class JobCodeTurn {
  private final Semaphore turn = new Semaphore(1);

  /** A combiner may read its input from any thread, and reading may need the comparator. */
  private volatile Thread deputy;

  void take() throws InterruptedIOException {
    try {
      if (Thread.currentThread() != deputy) {
        turn.acquire();
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the task was interrupted");
    }
  }

  void give() {
    if (Thread.currentThread() != deputy) {
      turn.release();
    }
  }

  /** Until {@link #dismiss}, this thread acts for the one whose turn it is. */
  void deputize() {
    deputy = Thread.currentThread();
  }

  void dismiss() {
    deputy = null;
  }
}
