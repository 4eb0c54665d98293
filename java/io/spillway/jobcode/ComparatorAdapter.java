package io.spillway.jobcode;

import io.spillway.bridge.Upcalls;
import io.spillway.plan.JobPlan;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;

/**
 * Answers the library's questions about a window of keys with the job's comparator. No loop here
 * trusts its answers, so one that breaks the ordering rules gives an odd order and nothing worse.
 */
final class ComparatorAdapter implements Upcalls.Comparator {
  private static final int MOST_KEPT_BYTES = 2 << 20;

  private final JobCodeLock lock;
  private final JobPlan<?, ?> plan;

  /** Null if the comparator gets the keys' bytes. */
  private final KeyReader reader;

  private byte[] window = new byte[0];

  /** Where each key starts, and where the last one ends. */
  private int[] starts = new int[1];

  private int[] answers = new int[0];

  ComparatorAdapter(JobPlan<?, ?> plan, JobCodeLock lock, boolean deserializesOnce) {
    this.plan = plan;
    this.lock = lock;
    reader = deserializesOnce ? new KeyReader(plan, new UnlockedInputBuffer()) : null;
  }

  static IntBuffer ints(ByteBuffer view) {
    return view.order(ByteOrder.nativeOrder()).asIntBuffer();
  }

  private KeySlots newSlots(int count) {
    return reader == null
        ? new KeySlots(plan.comparator, count)
        : new DeserializedSlots(plan.comparator, reader, count);
  }

  @Override
  public void sort(ByteBuffer keys, ByteBuffer ends, ByteBuffer order) throws IOException {
    lock.lock();
    try {
      int count = load(keys, ints(ends));
      KeySlots slots = newSlots(count);
      slots.resume();
      for (int key = 0; key < count; key++) {
        slots.put(key, window, starts[key], starts[key + 1] - starts[key]);
      }
      new SlotSorter(slots, lock, count).sortInto(ints(order));
    } finally {
      unload();
    }
  }

  @Override
  public Upcalls.Merger merger(int inputs) {
    return new ComparatorMerger(newSlots(inputs), inputs, lock);
  }

  @Override
  public void compareNeighbours(ByteBuffer keys, ByteBuffer ends, ByteBuffer signs)
      throws IOException {
    lock.lock();
    try {
      int count = load(keys, ints(ends));
      for (int key = 1; key < count; key++) {
        int start = starts[key];
        lock.steps++;
        answers[key - 1] =
            plan.comparator.compare(
                window,
                starts[key - 1],
                start - starts[key - 1],
                window,
                start,
                starts[key + 1] - start);
      }
      ints(signs).put(answers, 0, count - 1);
    } finally {
      unload();
    }
  }

  /** Returns the number of keys. */
  private int load(ByteBuffer keys, IntBuffer ends) {
    int count = ends.remaining();
    int length = keys.remaining();
    if (window.length < length + KeySlots.SLACK_BYTES) {
      window = new byte[length + KeySlots.SLACK_BYTES + Math.min(length, MOST_KEPT_BYTES) / 4];
    }
    if (answers.length < count) {
      starts = new int[2 * count + 1];
      answers = new int[2 * count];
    }
    keys.get(window, 0, length);
    ends.get(starts, 1, count);
    return count;
  }

  private void unload() {
    try {
      if (window.length > MOST_KEPT_BYTES) {
        window = new byte[0];
      }
    } finally {
      lock.unlock();
    }
  }
}
