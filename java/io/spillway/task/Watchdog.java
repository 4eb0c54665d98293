package io.spillway.task;

import io.spillway.bridge.NativeHandle;
import io.spillway.jobcode.Steps;
import io.spillway.jobcode.Workers;
import java.lang.ref.WeakReference;
import org.apache.hadoop.util.Progressable;
import org.slf4j.LoggerFactory;

/**
 * Watches over one side of a task. It reports progress for the per-record work, where a report each
 * time would be too dear, and it releases what Hadoop dropped without closing.
 */
public final class Watchdog extends Thread {
  private static final long PERIOD_MILLIS = 200;

  /** How long {@link #release} waits for the job's code on a worker to return. */
  private static final long PATIENCE_MILLIS = 30_000;

  /** And then for other threads' calls, such as a fetcher's whose connection has stalled. */
  private static final long CALL_PATIENCE_MILLIS = 3000;

  private final WeakReference<Object> owner;
  private final Progressable reporter;
  private final NativeHandle handle;
  private final Workers workers;
  private final Steps[] counters;

  /** Any of the {@code counters} may be null. */
  public Watchdog(
      Object owner,
      Progressable reporter,
      NativeHandle handle,
      Workers workers,
      Steps... counters) {
    super("Spillway watchdog");
    setDaemon(true);
    this.owner = new WeakReference<>(owner);
    this.reporter = reporter;
    this.handle = handle;
    this.workers = workers;
    this.counters = counters;
  }

  @Override
  public void run() {
    long seen = 0;
    try {
      while (owner.get() != null && !handle.isClosed()) {
        Thread.sleep(PERIOD_MILLIS);
        long steps = 0;
        for (Steps counter : counters) {
          steps += counter == null ? 0 : counter.steps();
        }
        if (steps != seen) {
          seen = steps;
          reporter.progress();
        }
      }
      release();
    } catch (InterruptedException released) {
      Thread.currentThread().interrupt();
    }
  }

  /** Cancels all work, and waits until memory, files and threads are gone. Idempotent. */
  public void release() {
    handle.close();
    workers.interrupt();
    // An interrupted task is cleaned up like any other.
    boolean wasInterrupted = Thread.interrupted();
    try {
      if (Thread.currentThread() != this) {
        interrupt();
        join(PATIENCE_MILLIS);
      }
      if (!workers.awaitEnd(PATIENCE_MILLIS) || !handle.awaitFreed(CALL_PATIENCE_MILLIS)) {
        LoggerFactory.getLogger(Watchdog.class)
            .warn(
                "The job's code or a fetch has not returned. Spillway's buffer is freed when it"
                    + " does.");
      }
    } catch (InterruptedException impatient) {
      wasInterrupted = true;
    }
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
