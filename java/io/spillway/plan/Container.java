package io.spillway.plan;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** The YARN container that a job's configuration asks for, by Hadoop 2's rules or Hadoop 3's. */
public final class Container {
  private static final int DEFAULT_TASK_MB = 1024;
  private static final int DEFAULT_MASTER_MB = 1536;
  private static final float DEFAULT_HEAP_SHARE = 0.8f;

  public final long memoryMb;
  public final long heapMb;

  /** The most virtual memory for each megabyte of the container, or 0 if that is not checked. */
  final double virtualRatio;

  private final String memorySetting;
  private final String optionsSetting;
  private final String options;

  /** Null if the job does not run on YARN. */
  public static Container of(Configuration job, Side side) throws IOException {
    String framework = job.getTrimmed(MRConfig.FRAMEWORK_NAME, MRConfig.LOCAL_FRAMEWORK_NAME);
    return framework.equals(MRConfig.YARN_FRAMEWORK_NAME) ? new Container(job, side) : null;
  }

  /** The container that the job would have on YARN. */
  public Container(Configuration job, Side side) throws IOException {
    boolean isUber = job.getBoolean("mapreduce.task.uberized", false);
    optionsSetting = isUber ? MRJobConfig.MR_AM_COMMAND_OPTS : side.prefix + "java.opts";
    options = job.get(optionsSetting, isUber ? "" : job.get("mapred.child.java.opts", "")).trim();
    memorySetting = memorySetting(job, side, isUber);

    float share = job.getFloat("mapreduce.job.heap.memory-mb.ratio", DEFAULT_HEAP_SHARE);
    float heapShare = share > 0 && share <= 1 ? share : DEFAULT_HEAP_SHARE;
    long statedHeapMb = JavaOpts.maxHeapMb(options);
    long statedMb = megabytes(job, memorySetting);
    if (statedMb > 0) {
      memoryMb = statedMb;
    } else if (isUber) {
      memoryMb = DEFAULT_MASTER_MB;
    } else {
      memoryMb = statedHeapMb > 0 ? (long) Math.ceil(statedHeapMb / heapShare) : DEFAULT_TASK_MB;
    }
    heapMb = statedHeapMb > 0 ? statedHeapMb : (long) Math.ceil(memoryMb * heapShare);

    // Releases that have the second setting skip the check while it is on, as it is by default.
    boolean checksVirtual =
        job.getBoolean("yarn.nodemanager.vmem-check-enabled", true)
            && !job.getBoolean("yarn.nodemanager.resource.memory.enforced", false);
    virtualRatio = checksVirtual ? job.getFloat("yarn.nodemanager.vmem-pmem-ratio", 2.1f) : 0;
  }

  /**
   * Options for a shell that ask for this container and heap. Always both: where only one is set,
   * Hadoop 3 derives the other from it.
   */
  String settingsFor(long newMemoryMb, long newHeapMb) {
    String quoted = "'" + JavaOpts.withMaxHeap(options, newHeapMb).replace("'", "'\\''") + "'";
    return "-D" + memorySetting + "=" + newMemoryMb + " -D" + optionsSetting + "=" + quoted;
  }

  /** A resource request, where there is one, overrides the older setting. */
  private static String memorySetting(Configuration job, Side side, boolean isUber) {
    String prefix = isUber ? "yarn.app.mapreduce.am.resource." : side.prefix + "resource.";
    for (String name : new String[] {prefix + "memory-mb", prefix + "memory"}) {
      if (job.get(name) != null) {
        return name;
      }
    }
    return isUber ? MRJobConfig.MR_AM_VMEM_MB : side.prefix + "memory.mb";
  }

  /** A resource request may have a unit, as in 2Gi or 3 G. */
  private static long megabytes(Configuration job, String name) throws IOException {
    String value = job.getTrimmed(name, "-1");
    int digitsEnd = value.length();
    while (digitsEnd > 0 && Character.isLetter(value.charAt(digitsEnd - 1))) {
      digitsEnd--;
    }
    String unit = value.substring(digitsEnd);
    int power = unit.isEmpty() ? 2 : "KMGT".indexOf(Character.toUpperCase(unit.charAt(0))) + 1;
    double base = unit.isEmpty() || unit.endsWith("i") ? 1024 : 1000;
    try {
      if (power > 0) {
        return (long)
            (Long.parseLong(value.substring(0, digitsEnd).trim())
                * Math.pow(base, power)
                / (1 << 20));
      }
    } catch (NumberFormatException notANumber) {
      throw Options.invalid(name, value);
    }
    throw Options.invalid(name, value);
  }
}
