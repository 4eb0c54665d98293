package io.spillway.jobcode;

import java.io.InterruptedIOException;
import java.util.concurrent.Semaphore;

/**
 * Lets one thread at a time run the job's comparator and combiner. Registered comparators are
 * singletons with scratch state, and the combiner shares them.
 */
public final class JobCodeLock implements Steps {
  private final Semaphore permit = new Semaphore(1);

  /** Changes while whoever holds the lock gets anywhere. */
  long steps;

  /** A combiner may read its input from any thread, and reading may need the comparator. */
  private volatile Thread borrower;

  void lock() throws InterruptedIOException {
    try {
      // A pending interrupt matters only to a thread that has to wait.
      if (Thread.currentThread() != borrower && !permit.tryAcquire()) {
        permit.acquire();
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
  boolean tryLock() {
    return permit.tryAcquire();
  }

  void unlock() {
    if (Thread.currentThread() != borrower) {
      permit.release();
    }
  }

  /** Until {@link #giveBack}, this thread acts for the one that holds the lock. */
  void borrow() {
    borrower = Thread.currentThread();
  }

  void giveBack() {
    borrower = null;
  }
}
