package io.spillway.bridge;

import java.io.IOException;
import java.util.concurrent.TimeUnit;

/**
 * Owns one native collector. {@link #close} may come from any thread at any time: the collector is
 * freed when the last call into it has returned. The first failure sticks.
 */
public final class NativeSorter {
  private final long handle;

  /** Calls in progress, and one more until {@link #close}. */
  private int users = 1;

  private boolean closed;
  private volatile Throwable failure;

  /** The library must be loaded. */
  public static NativeSorter create(NativeSettings settings, Upcalls upcalls) throws IOException {
    NativeSorter sorter = new NativeSorter(Natives.create(settings, upcalls));
    upcalls.attach(sorter);
    return sorter;
  }

  private NativeSorter(long handle) {
    this.handle = handle;
  }

  /** Takes whole records in IFile framing, and a partition for each. */
  public void append(byte[] records, int length, int[] partitions, int count) throws IOException {
    enter();
    try {
      Natives.append(handle, records, length, partitions, count);
    } catch (Throwable thrown) {
      throw fail(thrown);
    } finally {
      leave();
    }
  }

  /** Takes more of the key and value of a record that has at least {@code leastTotal} bytes. */
  public void appendPiece(byte[] bytes, int offset, int length, long leastTotal)
      throws IOException {
    enter();
    try {
      Natives.appendPiece(handle, bytes, offset, length, leastTotal);
    } catch (Throwable thrown) {
      throw fail(thrown);
    } finally {
      leave();
    }
  }

  public void endPieces(int partition, int keyLength, int valueLength) throws IOException {
    enter();
    try {
      Natives.endPieces(handle, partition, keyLength, valueLength);
    } catch (Throwable thrown) {
      throw fail(thrown);
    } finally {
      leave();
    }
  }

  public void dropPieces() throws IOException {
    enter();
    try {
      Natives.dropPieces(handle);
    } catch (Throwable thrown) {
      throw fail(thrown);
    } finally {
      leave();
    }
  }

  /** Writes the map output. */
  public Summary finish(boolean combineAtMerge) throws IOException {
    enter();
    try {
      long[] figures = new long[Summary.FIGURES];
      return new Summary(Natives.finish(handle, combineAtMerge, figures), figures);
    } catch (Throwable thrown) {
      throw fail(thrown);
    } finally {
      leave();
    }
  }

  /** Cheap enough for every record. */
  public void throwIfFailed() throws IOException {
    if (failure != null) {
      throw fail(failure);
    }
  }

  /** Makes every later call fail, and returns an exception for the first failure. */
  public synchronized IOException fail(Throwable thrown) {
    if (failure == null) {
      failure = thrown;
    }
    return failure instanceof IOException
        ? new IOException(failure.getMessage(), failure.getCause())
        : new IOException("Spillway: " + failure, failure);
  }

  /** Cancels all work. */
  public void close() {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      if (failure == null) {
        failure = new IOException("Spillway: the collector was closed");
      }
    }
    Natives.cancel(handle);
    leave();
  }

  /** After {@link #close}, waits for calls on other threads. Says whether they have returned. */
  public synchronized boolean awaitIdle(long millis) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    while (users > 0 && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    return users == 0;
  }

  /** Brings a worker's failure over, so that the very next record meets it. */
  void noticeFailure() {
    try {
      enter();
      try {
        Natives.check(handle);
      } finally {
        leave();
      }
    } catch (IOException thrown) {
      fail(thrown);
    }
  }

  private synchronized void enter() throws IOException {
    throwIfFailed();
    users++;
  }

  private synchronized void leave() {
    if (--users == 0) {
      Natives.destroy(handle);
      notifyAll();
    }
  }
}
