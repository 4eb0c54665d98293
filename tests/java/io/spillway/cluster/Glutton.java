package io.spillway.cluster;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;

/** A job whose tasks keep 80% of their heaps alive, churn the rest, and pass on much data. */
final class Glutton {
  private static final int VALUE_BYTES = 1 << 10;
  private static final int RECORDS_PER_MB = 1 << 10;

  /** Long enough for the node manager to look several times. */
  private static final int LINGER_MILLIS = 1000;

  private Glutton() {}

  /** Has one map for each size. */
  static Job job(MiniCluster cluster, List<Integer> megabytes, String... genericOptions)
      throws IOException {
    List<String> options =
        new ArrayList<>(
            List.of(
                "-libjars",
                MiniCluster.JAR,
                "-Dmapreduce.task.io.sort.mb=512",
                "-Dmapreduce.map.output.compress=true",
                "-Dmapreduce.map.output.compress.codec=org.apache.hadoop.io.compress.SnappyCodec",
                // These also leave the JVMs their default compilers and garbage collector.
                "-Dmapreduce.map.java.opts=-Dkept=yes",
                "-Dmapreduce.reduce.java.opts=-Dkept=yes"));
    options.addAll(List.of(genericOptions));
    Job job = cluster.jobWith(options.toArray(new String[0]));
    job.setMapperClass(Writing.class);
    job.setReducerClass(Reading.class);
    job.setOutputValueClass(BytesWritable.class);
    job.setOutputFormatClass(NullOutputFormat.class);
    for (int size : megabytes) {
      FileInputFormat.addInputPath(job, cluster.write("/glutton/" + size, String.valueOf(size)));
    }
    return job;
  }

  static long bytesRead(Job job) throws IOException {
    return job.getCounters().findCounter("Glutton", "BYTES_READ").getValue();
  }

  private static void fillHeap(List<byte[]> held) {
    while (held.size() < Runtime.getRuntime().maxMemory() * 0.8 / (16 << 10)) {
      held.add(new byte[16 << 10]);
    }
  }

  public static final class Writing
      extends Mapper<LongWritable, Text, LongWritable, BytesWritable> {
    private final List<byte[]> held = new ArrayList<>();

    @Override
    protected void map(
        LongWritable offset,
        Text line,
        Mapper<LongWritable, Text, LongWritable, BytesWritable>.Context context)
        throws IOException, InterruptedException {
      fillHeap(held);
      Random random = new Random(1);
      int records = Integer.parseInt(line.toString()) * RECORDS_PER_MB;
      for (int i = 0; i < records; i++) {
        context.write(
            new LongWritable(random.nextLong()), new BytesWritable(new byte[VALUE_BYTES]));
      }
      Thread.sleep(LINGER_MILLIS);
    }
  }

  public static final class Reading
      extends Reducer<LongWritable, BytesWritable, LongWritable, BytesWritable> {
    private final List<byte[]> held = new ArrayList<>();
    private int records;

    @Override
    protected void setup(Context context) {
      fillHeap(held);
    }

    @Override
    protected void reduce(LongWritable key, Iterable<BytesWritable> values, Context context)
        throws IOException, InterruptedException {
      for (BytesWritable value : values) {
        context.write(key, new BytesWritable(value.copyBytes()));
        context.getCounter("Glutton", "BYTES_READ").increment(value.getLength());
        // Not at the very end, when Spillway has given its memory back.
        if (++records == 500 * RECORDS_PER_MB) {
          Thread.sleep(LINGER_MILLIS);
        }
      }
    }
  }
}
