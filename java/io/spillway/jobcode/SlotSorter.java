package io.spillway.jobcode;

import java.io.IOException;
import java.nio.IntBuffer;

/**
 * A merge sort of slots. Keys that compare equal are linked and go on as one, so that few distinct
 * keys take few comparisons, as they do in Hadoop's quicksort.
 */
final class SlotSorter {
  private final KeySlots slots;
  private final JobCodeLock lock;

  /** Each slot is in a ring of those that were found equal. */
  private final int[] nextEqual;

  SlotSorter(KeySlots slots, JobCodeLock lock, int count) {
    this.slots = slots;
    this.lock = lock;
    nextEqual = new int[count];
    for (int slot = 0; slot < count; slot++) {
      nextEqual[slot] = slot;
    }
  }

  void sortInto(IntBuffer order) throws IOException {
    int[] spare = nextEqual.clone();
    int[] sorted = nextEqual.clone();
    int distinct = sort(spare, sorted, 0, sorted.length);
    int count = 0;
    for (int i = 0; i < distinct; i++) {
      int slot = sorted[i];
      do {
        spare[count++] = slot;
        slot = nextEqual[slot];
      } while (slot != sorted[i]);
    }
    order.put(spare);
  }

  /**
   * Both arrays start with the same slots in the range. One slot of each ring ends up in {@code
   * to}, in order, from {@code start} to the index that is returned.
   */
  private int sort(int[] from, int[] to, int start, int end) throws IOException {
    if (end - start < 2) {
      return end;
    }
    int middle = (start + end) >>> 1;
    int leftEnd = sort(to, from, start, middle);
    int rightEnd = sort(to, from, middle, end);
    int left = start;
    int right = middle;
    int next = start;
    boolean isInOrder = leftEnd - start >= 4 && slots.compare(from[leftEnd - 1], from[middle]) < 0;
    while (!isInOrder && left < leftEnd && right < rightEnd) {
      lock.steps++;
      int order = slots.compare(from[right], from[left]);
      if (order == 0) {
        join(from[left], from[right++]);
      }
      // Arithmetic, since a branch here would be mispredicted half the time.
      int takesRight = order >>> 31;
      to[next++] = from[left + (-takesRight & (right - left))];
      right += takesRight;
      left += 1 - takesRight;
    }
    while (left < leftEnd) {
      to[next++] = from[left++];
    }
    while (right < rightEnd) {
      to[next++] = from[right++];
    }
    return next;
  }

  private void join(int slot, int other) {
    int after = nextEqual[slot];
    nextEqual[slot] = nextEqual[other];
    nextEqual[other] = after;
  }
}
