package io.spillway.odd;

import io.spillway.odd.Witness.Breach;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;

/** The ways in which a job gives Hadoop its order. */
enum OddComparator {
  /** Hadoop's generic comparator, which deserializes both keys and calls {@code compareTo}. */
  COMPARE_TO(null),
  DESERIALIZING(Deserializing.class),
  CONSUMING(Consuming.class),
  PARSING(Parsing.class),
  BYTES(Bytes.class);

  /** Null if the job names none. */
  final Class<?> type;

  OddComparator(Class<?> type) {
    this.type = type;
  }

  /** Overrides only the comparison of objects. */
  public static final class Deserializing extends WritableComparator {
    public Deserializing() {
      super(OddKey.class, true);
    }

    @Override
    @SuppressWarnings("rawtypes") // As Hadoop declares it.
    public int compare(WritableComparable left, WritableComparable right) {
      return ((OddKey) left).compareTo((OddKey) right);
    }
  }

  /** Uses its keys up, and takes those that were not read again since for equal. */
  public static final class Consuming extends WritableComparator {
    public Consuming() {
      super(OddKey.class, true);
    }

    @Override
    @SuppressWarnings("rawtypes") // As Hadoop declares it.
    public int compare(WritableComparable left, WritableComparable right) {
      OddKey one = (OddKey) left;
      OddKey other = (OddKey) right;
      int order = one.isUsedUp || other.isUsedUp ? 0 : one.compareTo(other);
      one.isUsedUp = true;
      other.isUsedUp = true;
      return order;
    }
  }

  /** Parses the bytes by itself, with scratch state that two threads would spoil. */
  public static class Parsing implements RawComparator<OddKey> {
    private final DataInputBuffer scratch = new DataInputBuffer();

    @Override
    public final int compare(
        byte[] left, int leftAt, int leftLength, byte[] right, int rightAt, int rightLength) {
      Witness witness = Witness.current();
      boolean isOutermost = witness.enter();
      try {
        witness.sawKey(left, leftAt, leftLength);
        witness.sawKey(right, rightAt, rightLength);
        OddOrder order = witness.job.order;
        scratch.reset(left, leftAt, leftLength);
        List<?> one = order.shape().read(scratch);
        scratch.reset(right, rightAt, rightLength);
        return compareFields(order, one, order.shape().read(scratch));
      } catch (IOException unreadable) {
        witness.note(Breach.INVENTED_KEY);
        throw new UncheckedIOException(unreadable);
      } finally {
        witness.leave(isOutermost);
      }
    }

    @Override
    public final int compare(OddKey left, OddKey right) {
      return compareFields(Witness.current().job.order, left.fields, right.fields);
    }

    int compareFields(OddOrder order, List<?> left, List<?> right) {
      return order.compare(left, right);
    }
  }

  /** For a combiner: keys with the same leading field are one group. */
  public static final class Grouping extends Parsing {
    @Override
    int compareFields(OddOrder order, List<?> left, List<?> right) {
      return order.compareGroups(left, right);
    }
  }

  /** Ignores the job's order, and compares the bytes as they are. */
  public static final class Bytes extends WritableComparator {
    @Override
    public int compare(
        byte[] left, int leftAt, int leftLength, byte[] right, int rightAt, int rightLength) {
      Witness witness = Witness.current();
      boolean isOutermost = witness.enter();
      try {
        witness.sawKey(left, leftAt, leftLength);
        witness.sawKey(right, rightAt, rightLength);
        return compareBytes(left, leftAt, leftLength, right, rightAt, rightLength);
      } finally {
        witness.leave(isOutermost);
      }
    }
  }
}
