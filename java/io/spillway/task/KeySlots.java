package io.spillway.task;

import io.spillway.plan.JobPlan;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.JavaSerializationComparator;

/**
 * Numbered places for keys, and the job's comparison between any two. Where the comparator would
 * deserialize both keys each time, a key is deserialized once, as it is put in its place.
 */
abstract class KeySlots {
  /** Makes sure of slots up to {@code count}, for keys that lie in {@code window}. */
  abstract void begin(byte[] window, int count);

  abstract void put(int slot, int start, int length) throws IOException;

  abstract int compare(int slot, int other);

  /** Lets go of whatever is large. */
  abstract void end();

  static <K> KeySlots of(JobPlan<K, ?> plan) throws IOException {
    RawComparator<K> comparator = plan.comparator;
    if (comparator instanceof WritableComparator && deserializesKeys(comparator)) {
      return new Writables((WritableComparator) comparator);
    }
    if (JavaSerializationComparator.class.equals(comparator.getClass())) {
      return new Serializables<>(comparator, plan.key.serialization.getDeserializer(plan.key.type));
    }
    return new Raw(comparator);
  }

  private static boolean deserializesKeys(RawComparator<?> comparator) {
    try {
      Class<?>[] raw = {byte[].class, int.class, int.class, byte[].class, int.class, int.class};
      return comparator.getClass().getMethod("compare", raw).getDeclaringClass()
          == WritableComparator.class;
    } catch (NoSuchMethodException impossible) {
      throw new LinkageError("a RawComparator has no raw compare method", impossible);
    }
  }

  private static final class Raw extends KeySlots {
    private final RawComparator<?> comparator;
    private byte[] bytes;

    /** A start and a length for each slot. */
    private int[] places = new int[0];

    Raw(RawComparator<?> comparator) {
      this.comparator = comparator;
    }

    @Override
    void begin(byte[] window, int count) {
      bytes = window;
      if (places.length < 2 * count) {
        places = new int[2 * count];
      }
    }

    @Override
    void put(int slot, int start, int length) {
      places[2 * slot] = start;
      places[2 * slot + 1] = length;
    }

    @Override
    int compare(int slot, int other) {
      return comparator.compare(
          bytes,
          places[2 * slot],
          places[2 * slot + 1],
          bytes,
          places[2 * other],
          places[2 * other + 1]);
    }

    @Override
    void end() {
      bytes = null;
    }
  }

  private abstract static class Deserialized extends KeySlots {
    /** A reused key keeps the buffers of the longest that it has held. */
    private static final int LONGEST_REUSED_BYTES = 256;

    final KeyInput input = new KeyInput();
    Object[] keys = new Object[0];
    private byte[] bytes;
    private boolean holdsLongKey;

    abstract Object read(Object reusable) throws IOException;

    @Override
    final void begin(byte[] window, int count) {
      bytes = window;
      if (keys.length < count) {
        keys = Arrays.copyOf(keys, count);
      }
    }

    @Override
    final void put(int slot, int start, int length) throws IOException {
      holdsLongKey |= length > LONGEST_REUSED_BYTES;
      input.reset(bytes, start, length);
      Object key = read(keys[slot]);
      // A store into an old array is dear under G1, even of the same reference.
      if (key != keys[slot]) {
        keys[slot] = key;
      }
    }

    @Override
    final void end() {
      bytes = null;
      input.reset(null, 0, 0);
      if (holdsLongKey) {
        Arrays.fill(keys, null);
        holdsLongKey = false;
      }
    }
  }

  private static final class Writables extends Deserialized {
    private final WritableComparator comparator;

    Writables(WritableComparator comparator) {
      this.comparator = comparator;
    }

    @Override
    Object read(Object reusable) throws IOException {
      WritableComparable<?> key =
          reusable == null ? comparator.newKey() : (WritableComparable<?>) reusable;
      key.readFields(input);
      return key;
    }

    @Override
    int compare(int slot, int other) {
      return comparator.compare(
          (WritableComparable<?>) keys[slot], (WritableComparable<?>) keys[other]);
    }
  }

  @SuppressWarnings("unchecked") // Only the deserializer fills the slots.
  private static final class Serializables<K> extends Deserialized {
    private final RawComparator<K> comparator;
    private final Deserializer<K> deserializer;

    Serializables(RawComparator<K> comparator, Deserializer<K> deserializer) throws IOException {
      this.comparator = comparator;
      this.deserializer = deserializer;
      deserializer.open(input);
    }

    @Override
    Object read(Object reusable) throws IOException {
      return deserializer.deserialize((K) reusable);
    }

    @Override
    int compare(int slot, int other) {
      return comparator.compare((K) keys[slot], (K) keys[other]);
    }
  }
}
