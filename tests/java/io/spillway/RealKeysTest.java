package io.spillway;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.support.Feeds;
import io.spillway.support.Isolated;
import io.spillway.support.Jobs;
import io.spillway.support.Keys.Named;
import io.spillway.support.Outcome;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Jobs that are safe only with the keys that they emit, and so must be shown no others. */
class RealKeysTest {
  /** Both lengths, then both strings. */
  public static final class LengthsFirst implements Writable {
    private final byte[] first;
    private final byte[] second;

    public LengthsFirst() {
      this("", "");
    }

    LengthsFirst(String first, String second) {
      this.first = first.getBytes(UTF_8);
      this.second = second.getBytes(UTF_8);
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(first.length);
      out.writeInt(second.length);
      out.write(first);
      out.write(second);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      in.skipBytes(in.readInt() + in.readInt());
    }
  }

  /** Trusts the lengths, and {@code compareBytes} checks no bounds. */
  public static final class ByBothStrings extends WritableComparator {
    @Override
    public int compare(
        byte[] left, int leftAt, int leftLength, byte[] right, int rightAt, int rightLength) {
      int leftFirst = readInt(left, leftAt);
      int rightFirst = readInt(right, rightAt);
      int order = compareBytes(left, leftAt + 8, leftFirst, right, rightAt + 8, rightFirst);
      return order != 0
          ? order
          : compareBytes(
              left,
              leftAt + 8 + leftFirst,
              readInt(left, leftAt + 4),
              right,
              rightAt + 8 + rightFirst,
              readInt(right, rightAt + 4));
    }
  }

  static final class TrustedLengths implements Isolated.Body {
    @Override
    public void run() throws Exception {
      Outcome.likeStock(
          Jobs.withComparator(Jobs.of(LengthsFirst.class, IntWritable.class), ByBothStrings.class),
          Feeds.counts(
              50_000,
              (random, number) ->
                  new LengthsFirst(
                      "customer" + random.nextInt(500), "purchase" + random.nextInt(5000))));
    }
  }

  @Test
  @Tag("slow")
  void aRawComparatorMayTrustTheLengthsInAKey() throws Exception {
    Isolated.run(TrustedLengths.class);
  }

  /** The number is a time in seconds, or 0 for none. Taken for a length, it is 1.7 GB. */
  public static final class Stamped extends Named {
    @Override
    public void write(DataOutput out) throws IOException {
      out.writeBoolean(number != 0);
      if (number != 0) {
        out.writeInt(number);
      }
      WritableUtils.writeString(out, name);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      number = in.readBoolean() ? in.readInt() : 0;
      name = WritableUtils.readString(in);
    }
  }

  static final class OptionalTime implements Isolated.Body {
    @Override
    public void run() throws Exception {
      Outcome.likeStock(
          Jobs.of(Stamped.class, IntWritable.class),
          Feeds.counts(
              5000,
              (random, number) ->
                  new Stamped()
                      .set(
                          "event" + random.nextInt(300),
                          number % 10 == 9 ? 0 : 1_700_000_000 + random.nextInt(86_400))));
    }
  }

  @Test
  @Tag("slow")
  void anOptionalFieldIsNeverTakenForALength() throws Exception {
    Isolated.run(OptionalTime.class, "-Xmx256m", "-XX:+ExitOnOutOfMemoryError");
  }

  /** A number always has the same name, so the first one read is kept. */
  public static final class Interned extends Named {
    static final Map<Integer, String> NAMES = new ConcurrentHashMap<>();

    @Override
    public void readFields(DataInput in) throws IOException {
      super.readFields(in);
      name = NAMES.computeIfAbsent(number, unknown -> name);
    }
  }

  @Test
  void aKeyMayRememberWhatItHasRead() throws Exception {
    JobConf job =
        Jobs.withCombiner(Jobs.of(Interned.class, IntWritable.class), IntSumReducer.class);
    Jobs.Feed feed =
        Feeds.counts(
            5000,
            (random, number) -> {
              int id = random.nextInt(500);
              return new Interned().set("name" + id, id);
            });
    Interned.NAMES.clear();
    Outcome ours = Outcome.of(job, feed);
    Interned.NAMES.clear();
    ours.assertSameBytes(Outcome.onStock(job, feed));
  }

  /** The number is a node of a binary tree. A negative one never reaches the root. */
  public static final class ByDepth extends Named {
    @Override
    public int compareTo(Named other) {
      int order = Long.compare(depth(number), depth(other.number));
      return order != 0 ? order : Integer.compare(number, other.number);
    }

    private static long depth(int node) {
      long depth = 0;
      for (int rest = node; rest != 0; rest >>= 1) {
        depth++;
      }
      return depth;
    }
  }

  static final class PositiveIds implements Isolated.Body {
    @Override
    public void run() throws Exception {
      Outcome.likeStock(
          Jobs.of(ByDepth.class, IntWritable.class),
          Feeds.counts(
              5000, (random, number) -> new ByDepth().set("", 1 + random.nextInt(99_999))));
    }
  }

  @Test
  @Tag("slow")
  void aComparatorNeedEndOnlyForTheJobsOwnKeys() throws Exception {
    Isolated.run(PositiveIds.class);
  }
}
