package io.spillway.map;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * The lock around every record. A monitor costs two atomic instructions and this costs one: letting
 * go wakes nobody, and the first in line polls instead. Not reentrant.
 */
@SuppressWarnings({"serial", "deprecation"}) // Never serialized; Java 8 has no threadId.
final class CollectLock extends AtomicLong {
  private static final long FREE = 0;
  private static final long POLL_NANOS = 100_000;

  void lock() {
    long self = Thread.currentThread().getId();
    if (!compareAndSet(FREE, self)) {
      if (get() == self) {
        throw new IllegalStateException("a serializer called the collector that called it");
      }
      waitInLine(self);
    }
  }

  void unlock() {
    lazySet(FREE);
  }

  private synchronized void waitInLine(long self) {
    while (get() != FREE || !compareAndSet(FREE, self)) {
      LockSupport.parkNanos(POLL_NANOS);
    }
  }
}
