package io.spillway.task;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;

/**
 * Answers the library's questions about a window of keys with the job's comparator. No loop here
 * trusts its answers, so one that breaks the ordering rules gives an odd order and nothing worse.
 */
final class ComparatorAdapter {
  private static final int MOST_KEPT_BYTES = 2 << 20;

  /** Some comparators peek past a key, where under Hadoop its value would be. */
  private static final int SLACK_BYTES = 16;

  private final KeySlots slots;
  private final JobCodeTurn turn;
  private byte[] window = new byte[0];

  /** Where each key starts, and where the last one ends. */
  private int[] starts = new int[1];

  private int[] answers = new int[0];
  private int[] spare = new int[0];
  private long comparisons;

  ComparatorAdapter(KeySlots slots, JobCodeTurn turn) {
    this.slots = slots;
    this.turn = turn;
  }

  long steps() {
    return comparisons;
  }

  void sort(ByteBuffer keys, IntBuffer ends, IntBuffer order) throws IOException {
    turn.take();
    try {
      int count = load(keys, ends, ends.remaining());
      for (int key = 0; key < count; key++) {
        put(key, key);
        answers[key] = key;
        spare[key] = key;
      }
      mergeSort(spare, answers, 0, count);
      order.put(answers, 0, count);
    } finally {
      unload();
    }
  }

  void compareNeighbours(ByteBuffer keys, IntBuffer ends, IntBuffer signs) throws IOException {
    turn.take();
    try {
      int count = load(keys, ends, 2);
      put(0, 0);
      for (int key = 1; key < count; key++) {
        put(key & 1, key);
        answers[key - 1] = compare((key - 1) & 1, key & 1);
      }
      signs.put(answers, 0, count - 1);
    } finally {
      unload();
    }
  }

  /** {@code offers} has two numbers for each input: its keys, and 1 if it has more. */
  int merge(ByteBuffer keys, IntBuffer ends, IntBuffer offers, IntBuffer picks) throws IOException {
    turn.take();
    try {
      int inputs = offers.remaining() / 2;
      int count = load(keys, ends, inputs);
      Tournament tournament = new Tournament(offers);
      int picked = 0;
      while (picked < count) {
        int input = tournament.winner();
        answers[picked++] = input;
        if (!tournament.advance(input) && offers.get(2 * input + 1) == 1) {
          break;
        }
        tournament.replay(input);
      }
      picks.put(answers, 0, picked);
      return picked;
    } finally {
      unload();
    }
  }

  /** Returns the number of keys. */
  private int load(ByteBuffer keys, IntBuffer ends, int slotCount) {
    int count = ends.remaining();
    int length = keys.remaining();
    if (window.length < length + SLACK_BYTES) {
      window = new byte[length + SLACK_BYTES + Math.min(length, MOST_KEPT_BYTES) / 4];
    }
    if (answers.length < count) {
      starts = new int[2 * count + 1];
      answers = new int[2 * count];
      spare = new int[2 * count];
    }
    keys.get(window, 0, length);
    ends.get(starts, 1, count);
    slots.begin(window, slotCount);
    return count;
  }

  private void unload() {
    try {
      slots.end();
      if (window.length > MOST_KEPT_BYTES) {
        window = new byte[0];
      }
    } finally {
      turn.give();
    }
  }

  private void put(int slot, int key) throws IOException {
    slots.put(slot, starts[key], starts[key + 1] - starts[key]);
  }

  private int compare(int slot, int other) {
    comparisons++;
    return slots.compare(slot, other);
  }

  /** Both arrays start with the same slots in the range. It ends up sorted in {@code to}. */
  private void mergeSort(int[] from, int[] to, int start, int end) {
    if (end - start < 2) {
      return;
    }
    int middle = (start + end) >>> 1;
    mergeSort(to, from, start, middle);
    mergeSort(to, from, middle, end);
    int left = start;
    int right = middle;
    int next = start;
    boolean isInOrder = end - start >= 8 && compare(from[middle - 1], from[middle]) <= 0;
    while (!isInOrder && left < middle && right < end) {
      // Arithmetic, since a branch here would be mispredicted half the time.
      int takesRight = compare(from[right], from[left]) >>> 31;
      to[next++] = from[left + (-takesRight & (right - left))];
      right += takesRight;
      left += 1 - takesRight;
    }
    while (left < middle) {
      to[next++] = from[left++];
    }
    while (right < end) {
      to[next++] = from[right++];
    }
  }

  /** A loser tree over the inputs of a merge, each with its next key in the slot of its number. */
  private final class Tournament {
    private final int[] next;
    private final int[] end;

    /** The winner, then the loser of each match. */
    private final int[] nodes;

    Tournament(IntBuffer offers) throws IOException {
      int inputs = offers.remaining() / 2;
      next = new int[inputs];
      end = new int[inputs];
      nodes = new int[inputs];
      int key = 0;
      for (int input = 0; input < inputs; input++) {
        next[input] = key - 1;
        key += offers.get(2 * input);
        end[input] = key;
        advance(input);
      }
      nodes[0] = play(1);
    }

    int winner() {
      return nodes[0];
    }

    /** Says whether the input has another key in the window. */
    boolean advance(int input) throws IOException {
      boolean hasKey = ++next[input] < end[input];
      if (hasKey) {
        put(input, next[input]);
      }
      return hasKey;
    }

    void replay(int input) {
      int winner = input;
      for (int node = (nodes.length + input) / 2; node > 0; node /= 2) {
        winner = match(node, winner, nodes[node]);
      }
      nodes[0] = winner;
    }

    private int play(int node) {
      return node >= nodes.length
          ? node - nodes.length
          : match(node, play(2 * node), play(2 * node + 1));
    }

    /** Leaves the loser at {@code node}, and returns the winner. */
    private int match(int node, int one, int other) {
      int otherWins;
      if (next[one] >= end[one] || next[other] >= end[other]) {
        otherWins = next[one] >= end[one] ? 1 : 0;
      } else {
        otherWins = compare(other, one) >>> 31;
      }
      int swap = -otherWins & (one ^ other);
      nodes[node] = other ^ swap;
      return one ^ swap;
    }
  }
}
