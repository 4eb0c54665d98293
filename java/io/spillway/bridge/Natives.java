package io.spillway.bridge;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The library's entry points for either side of a task. The library never throws: a method says
 * that it failed by returning false, null or -1.
 */
final class Natives {
  private static final Logger LOG = LoggerFactory.getLogger("io.spillway.native");

  private Natives() {}

  /** Called once. Returns the library's version. */
  static native String start();

  static native boolean isHealthy(long handle);

  static native String failureMessage(long handle);

  static native Throwable failureCause(long handle);

  static native void close(long handle);

  static native boolean isFreed(long handle);

  static native void forget(long handle);

  static native void work(long handle);

  static native void workOnce(long handle);

  static native int pull(long source, byte[] bytes, int offset, int length);

  static native boolean push(long sink, byte[] bytes, int length);

  /** The JVM links a native method at its first call, which takes heap. Closing must take none. */
  static void linkCleanup() {
    close(0);
    if (isFreed(0)) {
      forget(0);
    }
  }

  /** Called by the library. */
  static void log(boolean isWarning, String line) {
    if (isWarning) {
      LOG.warn(line);
    } else {
      LOG.info(line);
    }
  }
}
