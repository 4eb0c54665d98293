package io.spillway.task;

import io.spillway.bridge.NativeSorter;
import java.lang.ref.WeakReference;
import org.apache.hadoop.util.Progressable;
import org.slf4j.LoggerFactory;

/**
 * Watches over one collector. It reports progress for the per-record work, where a report each time
 * would be too dear, and it releases a collector that MapTask dropped without closing.
 */
final class Lifeline extends Thread {
  private static final long PERIOD_MILLIS = 200;

  /** How long {@link #release} waits for the job's code to return. */
  private static final long PATIENCE_MILLIS = 30_000;

  private final WeakReference<Object> collector;
  private final Progressable reporter;
  private final NativeSorter sorter;
  private final Workers workers;
  private final MapStager<?, ?> stager;
  private final TaskUpcalls upcalls;

  Lifeline(
      Object collector,
      Progressable reporter,
      NativeSorter sorter,
      Workers workers,
      MapStager<?, ?> stager,
      TaskUpcalls upcalls) {
    super("Spillway lifeline");
    setDaemon(true);
    this.collector = new WeakReference<>(collector);
    this.reporter = reporter;
    this.sorter = sorter;
    this.workers = workers;
    this.stager = stager;
    this.upcalls = upcalls;
  }

  @Override
  public void run() {
    long seen = 0;
    try {
      while (collector.get() != null) {
        Thread.sleep(PERIOD_MILLIS);
        // These are read without a lock. A stale value only delays the report.
        long steps = stager.steps() + upcalls.steps();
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
  void release() {
    sorter.close();
    workers.stop();
    // An interrupted task is cleaned up like any other.
    boolean wasInterrupted = Thread.interrupted();
    try {
      if (!workers.awaitStop(PATIENCE_MILLIS) || !sorter.awaitIdle(PATIENCE_MILLIS)) {
        LoggerFactory.getLogger(Lifeline.class)
            .warn("The job's code has not returned. Spillway's buffer is freed when it does.");
      }
      if (Thread.currentThread() != this) {
        interrupt();
        join(PATIENCE_MILLIS);
      }
    } catch (InterruptedException impatient) {
      interrupt();
      wasInterrupted = true;
    }
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
