package io.spillway.plan;

import java.io.IOException;

/** When a task runs on Hadoop's collector, and with what buffer. */
public final class Fallback {
  /** Attempt numbers jump by this when the job's master restarts. */
  private static final int ATTEMPTS_PER_MASTER = 1000;

  private static final int NATIVE_ATTEMPTS = 2;
  private static final int HADOOPS_MOST_SORT_MB = 2047;

  /** The heap may have been shrunk for Spillway, and the mapper may need nearly all of it. */
  private static final int HEAP_SHARE_DIVISOR = 8;

  private Fallback() {}

  /**
   * Why the settings send this attempt to Hadoop's collector, or null if they do not.
   *
   * @throws IOException if they would, but fallback is off
   */
  public static String requested(Options options, SortSettings sort, int attempt)
      throws IOException {
    if (!options.enabled) {
      return Options.ENABLED + " is false";
    }
    if (sort.foreignSorter() != null) {
      return permit(options, sort.foreignSorter(), null);
    }
    // Preemption, speculation and lost nodes raise the number too, and Hadoop's collector may not
    // fit a heap that was shrunk for ours. So from here on the two take turns.
    int tried = attempt % ATTEMPTS_PER_MASTER;
    if (options.mayFallBack && tried >= NATIVE_ATTEMPTS && tried % 2 == 0) {
      return "this task has been attempted " + tried + " times already";
    }
    return null;
  }

  /** Returns {@code reason}, or throws if fallback is off. */
  public static String permit(Options options, String reason, Throwable cause) throws IOException {
    if (!options.mayFallBack) {
      throw new IOException(
          "Spillway cannot run this task, and " + Options.FALLBACK + " is false: " + reason, cause);
    }
    return reason;
  }

  /** The buffer that Hadoop's collector gets. A combiner's schedule depends on its size. */
  public static long sortMb(SortSettings sort, long heapMb) {
    long configuredMb = Math.min(sort.sortMb, HADOOPS_MOST_SORT_MB);
    return sort.countsSpills
        ? configuredMb
        : Math.max(1, Math.min(configuredMb, heapMb / HEAP_SHARE_DIVISOR));
  }

  /** The least heap that leaves {@code mapperMb} to the mapper even after a fallback. */
  public static long heapMbFor(long mapperMb, SortSettings sort) {
    long withShare =
        (mapperMb * HEAP_SHARE_DIVISOR + HEAP_SHARE_DIVISOR - 2) / (HEAP_SHARE_DIVISOR - 1);
    return mapperMb + sortMb(sort, withShare);
  }
}
