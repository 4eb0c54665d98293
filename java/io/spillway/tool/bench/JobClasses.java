package io.spillway.tool.bench;

import io.spillway.tool.harness.Words;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Iterator;
import java.util.stream.IntStream;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.Reducer;

/** Keys, comparators and combiners as users write them. Spillway knows nothing of these. */
final class JobClasses {
  private JobClasses() {}

  /** Sums counts, in the new API. */
  public static final class Sum<K> extends Reducer<K, IntWritable, K, IntWritable> {
    private final IntWritable total = new IntWritable();

    @Override
    protected void reduce(K key, Iterable<IntWritable> counts, Context context)
        throws IOException, InterruptedException {
      context.write(key, sum(counts.iterator(), total));
    }
  }

  /** Sums counts, in the old API. */
  public static final class OldSum<K> extends MapReduceBase
      implements org.apache.hadoop.mapred.Reducer<K, IntWritable, K, IntWritable> {
    private final IntWritable total = new IntWritable();

    @Override
    public void reduce(
        K key, Iterator<IntWritable> counts, OutputCollector<K, IntWritable> out, Reporter reporter)
        throws IOException {
      out.collect(key, sum(counts, total));
    }
  }

  private static IntWritable sum(Iterator<IntWritable> counts, IntWritable total) {
    int sum = 0;
    while (counts.hasNext()) {
      sum += counts.next().get();
    }
    total.set(sum);
    return total;
  }

  /** A group and a time, for {@link NewestFirst}. */
  public static final class Pair implements Writable {
    private int group;
    private long time;

    static Records records() {
      return Records.keyed(
          Pair.class.getName(),
          () -> {
            Pair key = new Pair();
            return dice -> {
              key.group = dice.below(1_000_000);
              key.time = dice.nextLong();
              return key;
            };
          });
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(group);
      out.writeLong(time);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      group = in.readInt();
      time = in.readLong();
    }
  }

  /** The group up, then the time down, on the bytes. */
  public static final class NewestFirst extends WritableComparator {
    @Override
    public int compare(
        byte[] left, int leftAt, int leftLength, byte[] right, int rightAt, int rightLength) {
      int order = Integer.compare(readInt(left, leftAt), readInt(right, rightAt));
      return order != 0
          ? order
          : Long.compare(readLong(right, rightAt + 4), readLong(left, leftAt + 4));
    }
  }

  /** A name and a time, with nothing but {@code compareTo}. */
  public static final class Visit implements WritableComparable<Visit> {
    private String name;
    private long time;

    static Records records() {
      return Records.keyed(
          Visit.class.getName(),
          () -> {
            String[] names =
                IntStream.range(0, 100_000).mapToObj(new Words()::get).toArray(String[]::new);
            Visit key = new Visit();
            return dice -> {
              key.name = names[dice.below(names.length)];
              key.time = dice.nextLong();
              return key;
            };
          });
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeUTF(name);
      out.writeLong(time);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      name = in.readUTF();
      time = in.readLong();
    }

    @Override
    public int compareTo(Visit other) {
      int order = name.compareTo(other.name);
      return order != 0 ? order : Long.compare(time, other.time);
    }
  }
}
