package io.spillway.task;

import io.spillway.plan.SortSettings;
import java.io.IOException;

/**
 * Counts the spills that Hadoop's collector would have made. Settings that speak of spills go by
 * this count, so that our smaller ones change nothing for the job.
 */
final class Bufferfuls {
  private static final int HADOOPS_BYTES_PER_RECORD = 16;

  private final SortSettings sort;
  private final long bufferfulBytes;
  private long full;
  private long filled;

  Bufferfuls(SortSettings sort) {
    this.sort = sort;
    bufferfulBytes = (long) (((long) sort.sortMb << 20) * (double) sort.spillShare);
  }

  /** Throws, in the words of Hadoop's collector, once the job's limit is passed. */
  void add(long records, long bytes) throws IOException {
    filled += bytes + records * HADOOPS_BYTES_PER_RECORD;
    if (filled >= bufferfulBytes) {
      full++;
      filled = 0;
    }
    if (sort.spillLimit >= 0 && count() > sort.spillLimit) {
      throw new IOException(
          "Too many spill files got created, control it with "
              + SortSettings.SPILL_LIMIT
              + ", current value: "
              + sort.spillLimit
              + ", current spill count: "
              + count());
    }
  }

  boolean callForCombiningAtMerge() {
    return count() >= sort.minSpillsForCombine;
  }

  private long count() {
    return full + (filled > 0 ? 1 : 0);
  }
}
