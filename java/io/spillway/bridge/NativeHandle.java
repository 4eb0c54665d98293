package io.spillway.bridge;

import java.io.IOException;
import java.util.concurrent.TimeUnit;

/**
 * Owns one side of a task in the library. {@link #close} may come from any thread at any time:
 * memory and files go when the last call has returned. The library keeps the first failure, and
 * every later call meets it.
 */
public abstract class NativeHandle {
  final long handle;

  private volatile boolean isClosed;

  /** The first failure, once the library has forgotten it. */
  private IOException kept;

  NativeHandle(long handle) {
    this.handle = handle;
  }

  /** Cheap enough for every record. */
  public final void throwIfFailed() throws IOException {
    if (isClosed) {
      throw failure();
    }
  }

  public final boolean isClosed() {
    return isClosed;
  }

  /** Does the library's work on this thread, until the task fails or ends. */
  public final void work() {
    Natives.work(handle);
    close();
  }

  /** Does one piece of work that is waiting for a thread, and throws if the task has failed. */
  public final void workOnce() throws IOException {
    Natives.workOnce(handle);
    expect(Natives.isHealthy(handle));
  }

  /** Cancels all work. */
  public final void close() {
    Natives.close(handle);
    isClosed = true;
  }

  /** After {@link #close}, waits for calls on other threads. Says whether they have returned. */
  public final boolean awaitFreed(long millis) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    while (!Natives.isFreed(handle)) {
      if (deadline - System.nanoTime() < 0) {
        return false;
      }
      Thread.sleep(1);
    }
    synchronized (this) {
      kept = failure();
      Natives.forget(handle);
    }
    return true;
  }

  final void expect(boolean succeeded) throws IOException {
    if (!succeeded) {
      close();
      throw failure();
    }
  }

  private synchronized IOException failure() {
    if (kept != null) {
      return new IOException(kept.getMessage(), kept.getCause());
    }
    Throwable cause = Natives.failureCause(handle);
    String message = Natives.failureMessage(handle) + (cause == null ? "" : ": " + cause);
    return new IOException("Spillway: " + message, cause);
  }
}
