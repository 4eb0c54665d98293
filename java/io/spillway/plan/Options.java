package io.spillway.plan;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;

/** Spillway's own settings. */
public final class Options {
  public static final String ENABLED = "spillway.enabled";
  public static final String FALLBACK = "spillway.fallback";
  public static final String LEARN_ORDER = "spillway.order.learn";
  public static final String RESERVE_MB = "spillway.memory.reserve.mb";
  public static final String LIBRARY_PATH = "spillway.library.path";

  public final boolean enabled;
  public final boolean mayFallBack;
  public final boolean mayLearnOrder;

  /** -1 if the buffer is not to be fitted to the container. */
  public final long reserveMb;

  /** Empty for the library in the jar. */
  public final String libraryPath;

  public Options(Configuration job) throws IOException {
    enabled = flag(job, ENABLED);
    mayFallBack = flag(job, FALLBACK);
    mayLearnOrder = flag(job, LEARN_ORDER);
    reserveMb = reserve(job);
    libraryPath = job.getTrimmed(LIBRARY_PATH, "");
  }

  /** Hadoop's {@code getBoolean} would take a mistyped "false" for the default. */
  private static boolean flag(Configuration job, String name) throws IOException {
    String value = job.getTrimmed(name, "");
    if (value.isEmpty() || value.equalsIgnoreCase("true")) {
      return true;
    }
    if (value.equalsIgnoreCase("false")) {
      return false;
    }
    throw invalid(name, value + " (use true or false)");
  }

  private static long reserve(Configuration job) throws IOException {
    String value = job.getTrimmed(RESERVE_MB, "");
    String complaint = value + " (use a number of megabytes, or -1)";
    try {
      int megabytes = value.isEmpty() ? 0 : Integer.parseInt(value);
      if (megabytes < -1) {
        throw invalid(RESERVE_MB, complaint);
      }
      return megabytes;
    } catch (NumberFormatException notANumber) {
      throw invalid(RESERVE_MB, complaint);
    }
  }

  /** In the words of Hadoop's collector. */
  static IOException invalid(String name, Object value) {
    return new IOException("Invalid \"" + name + "\": " + value);
  }
}
