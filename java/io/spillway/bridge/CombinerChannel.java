package io.spillway.bridge;

import java.io.IOException;

/**
 * The records into and out of one run of a combiner, as bytes in IFile framing. The two directions
 * may be used at once, each by any thread, until that run ends.
 */
public final class CombinerChannel {
  private final Object inputLock = new Object();
  private final Object outputLock = new Object();
  private long input;
  private long output;

  CombinerChannel(long input, long output) {
    this.input = input;
    this.output = output;
  }

  /** Returns how many bytes were read, and 0 at the end. {@code length} must be positive. */
  public int pull(byte[] bytes, int offset, int length) throws IOException {
    synchronized (inputLock) {
      return Natives.pull(live(input), bytes, offset, length);
    }
  }

  public void push(byte[] bytes, int length) throws IOException {
    synchronized (outputLock) {
      Natives.push(live(output), bytes, length);
    }
  }

  void revoke() {
    synchronized (inputLock) {
      input = 0;
    }
    synchronized (outputLock) {
      output = 0;
    }
  }

  private static long live(long handle) throws IOException {
    if (handle == 0) {
      throw new IOException("Spillway: the combiner was used after it had returned");
    }
    return handle;
  }
}
