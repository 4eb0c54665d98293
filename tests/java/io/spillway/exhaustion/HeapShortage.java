package io.spillway.exhaustion;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/**
 * Another thread fills the heap, and lets go after a seeded number of full collections or not at
 * all. Time is told in those collections, since each allocation that fails costs one or two.
 */
final class HeapShortage implements Shortage {
  /** Far more than failing takes. Whoever needs more is spinning on the full heap. */
  private static final int MOST_COLLECTIONS = 300;

  private static final long POLL_NANOS = 200_000;
  private static final int PIECE_BYTES = 100;

  private final GarbageCollectorMXBean fullCollections =
      ManagementFactory.getGarbageCollectorMXBeans().stream()
          .filter(bean -> Set.of("G1 Old Generation", "MarkSweepCompact").contains(bean.getName()))
          .findAny()
          .orElseThrow();

  private volatile Object[] hoard;
  private volatile boolean isWanted;
  private volatile long relieveAt = Long.MAX_VALUE;
  private volatile long giveUpAt = Long.MAX_VALUE;
  private volatile boolean hasThrashed;
  private int heldFor;

  HeapShortage() {
    Thread hog = new Thread(this::serve, "hog");
    hog.setDaemon(true);
    hog.start();
  }

  @Override
  public void prepare(Random random) {
    heldFor = random.nextInt(4) == 0 ? Integer.MAX_VALUE : 1 + random.nextInt(12);
    giveUpAt = fullCollections.getCollectionCount() + MOST_COLLECTIONS;
    // Links the call while there is memory for that.
    LockSupport.parkNanos(1);
  }

  @Override
  public void strike(Step step) throws Exception {
    isWanted = true;
    while (isWanted) {
      LockSupport.parkNanos(POLL_NANOS);
    }
    step.run();
  }

  @Override
  public void relieve() {
    relieveAt = Long.MAX_VALUE;
    hoard = null;
  }

  /** Keeps at least so many more bytes until {@link #relieve}, in pieces that leave no gaps. */
  void leak(int bytes) {
    for (int kept = 0; kept < bytes; kept += PIECE_BYTES) {
      keep(PIECE_BYTES);
    }
  }

  private void keep(int bytes) {
    hoard = new Object[] {hoard, new byte[bytes]};
  }

  boolean hasThrashed() {
    return hasThrashed;
  }

  private void serve() {
    while (true) {
      long collections = fullCollections.getCollectionCount();
      if (isWanted) {
        fill();
        relieveAt = fullCollections.getCollectionCount() + heldFor;
        isWanted = false;
      } else if (collections >= relieveAt || collections >= giveUpAt) {
        hasThrashed |= collections >= giveUpAt;
        giveUpAt = hasThrashed ? Long.MAX_VALUE : giveUpAt;
        relieve();
      } else if (relieveAt - collections < MOST_COLLECTIONS) {
        // Sleeping would miss the moment between one failed allocation and the next.
        Thread.onSpinWait();
      } else {
        LockSupport.parkNanos(POLL_NANOS);
      }
    }
  }

  private void fill() {
    keepUntilFull(8 << 10);
    keepUntilFull(0);
  }

  private void keepUntilFull(int bytesEach) {
    try {
      while (true) {
        keep(bytesEach);
      }
    } catch (OutOfMemoryError full) {
      // As intended.
    }
  }

  @Override
  public String toString() {
    return "heap full " + (heldFor == Integer.MAX_VALUE ? "for good" : "for " + heldFor + " GCs");
  }
}
