package io.spillway.tool.bench;

import com.sun.management.OperatingSystemMXBean;
import io.spillway.plan.JvmFootprint;
import java.io.IOException;
import java.lang.management.ManagementFactory;

/** Measures this process from construction on. */
final class Meter {
  static final int WALL_NANOS = 0;
  static final int CPU_NANOS = 1;
  static final int PEAK_RESIDENT_KB = 2;

  /** Left for the caller to fill. */
  static final int DIGEST = 3;

  private final OperatingSystemMXBean system =
      (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
  private final long cpuStart = system.getProcessCpuTime();
  private final long wallStart = System.nanoTime();

  long[] read() throws IOException {
    return new long[] {
      System.nanoTime() - wallStart,
      system.getProcessCpuTime() - cpuStart,
      JvmFootprint.processKb("VmHWM"),
      0
    };
  }
}
