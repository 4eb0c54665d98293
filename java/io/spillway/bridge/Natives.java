package io.spillway.bridge;

import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The library's entry points. Handles are raw pointers, so they never leave this package. */
final class Natives {
  private static final Logger LOG = LoggerFactory.getLogger("io.spillway.native");

  private Natives() {}

  static native String version();

  static native long create(NativeSettings settings, Upcalls upcalls) throws IOException;

  static native void append(long collector, byte[] records, int length, int[] partitions, int count)
      throws IOException;

  static native void appendPiece(
      long collector, byte[] bytes, int offset, int length, long leastTotal) throws IOException;

  static native void endPieces(long collector, int partition, int keyLength, int valueLength)
      throws IOException;

  static native void dropPieces(long collector) throws IOException;

  static native String finish(long collector, boolean combineAtMerge, long[] figures)
      throws IOException;

  static native void check(long collector) throws IOException;

  static native void cancel(long collector);

  static native void destroy(long collector);

  static native void consumeWork(long work, boolean run);

  static native int pull(long input, byte[] bytes, int offset, int length) throws IOException;

  static native void push(long output, byte[] bytes, int length) throws IOException;

  /** Called by the library. */
  static void fail(String message, Throwable cause) throws IOException {
    throw new IOException("Spillway: " + message + (cause == null ? "" : ": " + cause), cause);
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
