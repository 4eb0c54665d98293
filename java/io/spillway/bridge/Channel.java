package io.spillway.bridge;

import java.io.IOException;

/**
 * A stream from the library and one into it, lent for the length of one upcall. They may be used at
 * once, each by any thread. If either fails, the upcall fails with the library's own reason.
 */
public final class Channel {
  final Object sourceLock = new Object();
  final Object sinkLock = new Object();

  /** Addresses, or 0 once the loan has ended. */
  long source;

  long sink;

  Channel(long source, long sink) {
    this.source = source;
    this.sink = sink;
  }

  /** Returns how many bytes were read, and 0 at the end. {@code length} must be positive. */
  public int pull(byte[] bytes, int offset, int length) throws IOException {
    synchronized (sourceLock) {
      int count = Natives.pull(lent(source), bytes, offset, length);
      if (count < 0) {
        throw new IOException("Spillway: the input failed");
      }
      return count;
    }
  }

  public void push(byte[] bytes, int length) throws IOException {
    synchronized (sinkLock) {
      if (!Natives.push(lent(sink), bytes, length)) {
        throw new IOException("Spillway: the output failed");
      }
    }
  }

  private static long lent(long address) throws IOException {
    if (address == 0) {
      throw new IOException("Spillway: the job's code was used after it had returned");
    }
    return address;
  }
}
