package io.spillway.jobcode;

import java.io.InterruptedIOException;
import java.util.concurrent.Semaphore;

/**
 * Lets one thread at a time run the job's comparator and combiner. Registered comparators are
 * singletons with scratch state, and the combiner shares them.
 */
public final class JobCodeTurn implements Steps {
  private final Semaphore turn = new Semaphore(1);

  /** Changes while whoever has the turn gets anywhere. */
  long steps;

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

  @Override
  public long steps() {
    return steps;
  }

  /** Says whether it was free. */
  boolean tryTake() {
    return turn.tryAcquire();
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
