package io.spillway.tool;

import io.spillway.tool.harness.ChildJvm;
import io.spillway.tool.harness.Contender;
import io.spillway.tool.harness.LocalJobs;
import java.io.File;
import java.io.IOException;
import java.util.StringTokenizer;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** The demo's job, as an ordinary user would write it. It runs in a JVM of its own. */
public final class WordCount {
  private static final AtomicLong MAP_HEAP = new AtomicLong();
  private static final AtomicLong REDUCE_HEAP = new AtomicLong();

  private WordCount() {}

  /** Splits lines at white space, and at the end notes how much of the heap is in use. */
  public static final class Splitter extends Mapper<LongWritable, Text, Text, IntWritable> {
    private final Text word = new Text();
    private final IntWritable one = new IntWritable(1);

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      for (StringTokenizer words = new StringTokenizer(line.toString()); words.hasMoreTokens(); ) {
        word.set(words.nextToken());
        context.write(word, one);
      }
    }

    @Override
    protected void cleanup(Context context) {
      noteLiveHeap(MAP_HEAP);
    }
  }

  /** Notes how much of the heap is in use once the shuffle has the records ready. */
  public static final class Summer extends IntSumReducer<Text> {
    @Override
    protected void setup(Reducer<Text, IntWritable, Text, IntWritable>.Context context) {
      noteLiveHeap(REDUCE_HEAP);
    }
  }

  private static void noteLiveHeap(AtomicLong most) {
    System.gc();
    Runtime runtime = Runtime.getRuntime();
    most.accumulateAndGet(runtime.totalMemory() - runtime.freeMemory(), Math::max);
  }

  static void sumCounts(Job job) {
    job.setCombinerClass(IntSumReducer.class);
    job.setReducerClass(IntSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
  }

  /** Takes a contender, an input folder and an output folder. */
  public static void main(String[] arguments) throws Exception {
    Job job = Job.getInstance();
    LocalJobs.settings(Contender.valueOf(arguments[0]), new File("").getAbsoluteFile())
        .forEach(job.getConfiguration()::set);
    job.setMapperClass(Splitter.class);
    sumCounts(job);
    job.setReducerClass(Summer.class);
    FileInputFormat.addInputPath(job, new Path(arguments[1]));
    FileOutputFormat.setOutputPath(job, new Path(arguments[2]));
    long start = System.nanoTime();
    if (!job.waitForCompletion(false)) {
      throw new IOException("the job failed");
    }
    ChildJvm.report(
        TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start),
        MAP_HEAP.get() >> 20,
        job.getCounters().findCounter(TaskCounter.MAP_OUTPUT_RECORDS).getValue(),
        job.getCounters().findCounter(TaskCounter.REDUCE_OUTPUT_RECORDS).getValue(),
        REDUCE_HEAP.get() >> 20);
  }
}
