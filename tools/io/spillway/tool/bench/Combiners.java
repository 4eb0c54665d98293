package io.spillway.tool.bench;

import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.Reducer;

/** Combiners as users write them. Spillway knows nothing of these. */
final class Combiners {
  private Combiners() {}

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
}
