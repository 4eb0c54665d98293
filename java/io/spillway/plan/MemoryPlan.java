package io.spillway.plan;

/** Fits the buffer into what the heap and the JVM leave of a container. Pure; all in megabytes. */
public final class MemoryPlan {
  public static final long WORKING_MINIMUM_MB = 16;

  /** The most that the library uses beside its buffer. */
  public static final long BESIDE_BUFFER_MB = 16;

  /** The garbage collector's tables grow with the heap. */
  private static final long HEAP_PER_TABLE_MB = 25;

  /** Threads that the task has yet to start. */
  private static final long VIRTUAL_GROWTH_MB = 64;

  /** The overhead is measured anew in each task, so advice leaves some slack. */
  private static final long ADVICE_SLACK_MB = 32;

  public final long bufferMb;
  public final long heapMb;
  public final long overheadMb;

  private final long wantedMb;
  private final long reserveMb;
  private final Container container;
  private final JvmFootprint jvm;

  /** With a {@code reserveMb} of -1 the buffer is as wanted, whether or not it fits. */
  public MemoryPlan(long wantedMb, long reserveMb, Container container, JvmFootprint jvm) {
    this.wantedMb = wantedMb;
    this.reserveMb = Math.max(0, reserveMb);
    this.container = container;
    this.jvm = jvm;
    heapMb = Math.max(container.heapMb, jvm.maxHeapMb);
    overheadMb = overheadMb(heapMb);

    long roomMb = container.memoryMb - physicalWithoutBuffer(heapMb);
    if (isVirtualChecked(container.memoryMb)) {
      roomMb =
          Math.min(
              roomMb,
              (long) (container.memoryMb * container.virtualRatio) - virtualWithoutBuffer());
    }
    bufferMb = reserveMb < 0 ? wantedMb : Math.min(wantedMb, Math.max(WORKING_MINIMUM_MB, roomMb));
  }

  /** The container that holds this heap and the full buffer. */
  public long containerMbFor(long newHeapMb) {
    long neededMb = physicalWithoutBuffer(newHeapMb) + wantedMb + ADVICE_SLACK_MB;
    if (isVirtualChecked(Math.max(neededMb, container.memoryMb) + 2 * ADVICE_SLACK_MB)) {
      long virtualMb = virtualWithoutBuffer() + wantedMb + ADVICE_SLACK_MB;
      neededMb = Math.max(neededMb, (long) Math.ceil(virtualMb / container.virtualRatio));
    }
    return (neededMb + ADVICE_SLACK_MB - 1) / ADVICE_SLACK_MB * ADVICE_SLACK_MB;
  }

  /** The settings that give this heap and the full buffer, ready for a shell. */
  public String adviceFor(long newHeapMb) {
    return container.settingsFor(containerMbFor(newHeapMb), newHeapMb);
  }

  private long overheadMb(long forHeapMb) {
    return jvm.outsideHeapMb + forHeapMb / HEAP_PER_TABLE_MB;
  }

  private long physicalWithoutBuffer(long forHeapMb) {
    return forHeapMb + overheadMb(forHeapMb) + BESIDE_BUFFER_MB + reserveMb;
  }

  private long virtualWithoutBuffer() {
    return jvm.virtualMb + VIRTUAL_GROWTH_MB + BESIDE_BUFFER_MB + reserveMb;
  }

  /** A JVM that is over the virtual limit without any buffer shows that nobody enforces it. */
  private boolean isVirtualChecked(long containerMb) {
    return jvm.virtualMb > 0 && jvm.virtualMb < containerMb * container.virtualRatio;
  }
}
