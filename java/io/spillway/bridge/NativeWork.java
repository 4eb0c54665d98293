package io.spillway.bridge;

/** A piece of the library's work, for a Java thread to run. Only the first call has an effect. */
public final class NativeWork {
  private final NativeSorter sorter;
  private long handle;

  NativeWork(long handle, NativeSorter sorter) {
    this.handle = handle;
    this.sorter = sorter;
  }

  public void run() {
    consume(true);
    sorter.noticeFailure();
  }

  /** Makes whoever waits for this work fail instead of hang. */
  public void discard() {
    consume(false);
  }

  private synchronized void consume(boolean run) {
    long work = handle;
    handle = 0;
    if (work != 0) {
      Natives.consumeWork(work, run);
    }
  }
}
