package io.spillway.jobcode;

import io.spillway.bridge.Channel;
import io.spillway.bridge.Upcalls;
import io.spillway.plan.JobPlan;
import java.io.IOException;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.Task.CombinerRunner;
import org.apache.hadoop.mapreduce.TaskCounter;

/** Runs the job's combiner over one partition at a time, through Hadoop's own runner. */
public final class CombinerAdapter<K, V> extends Upcalls.Combiner implements Steps {
  private final CombinerRunner<K, V> runner;
  private final Tally consumed;
  private final JobCodeLock lock;
  private final CombinerInput input;
  private final CombinerOutput<K, V> output;
  private final Counters.Counter inputRecords;
  private final Counters.Counter outputRecords;

  /** The runner counts every record, and Hadoop's counters are slow. */
  private static final class Tally extends Counters.Counter {
    long count;

    @Override
    public void increment(long amount) {
      count += amount;
    }
  }

  /** Null if the job has no combiner. */
  public static <K, V> CombinerAdapter<K, V> of(
      MapOutputCollector.Context context, JobPlan<K, V> plan, JobCodeLock lock)
      throws IOException, ClassNotFoundException {
    Tally consumed = new Tally();
    CombinerRunner<K, V> runner =
        CombinerRunner.create(
            plan.job, context.getMapTask().getTaskID(), consumed, context.getReporter(), null);
    return runner == null
        ? null
        : new CombinerAdapter<>(runner, consumed, plan, lock, context.getReporter());
  }

  private CombinerAdapter(
      CombinerRunner<K, V> runner,
      Tally consumed,
      JobPlan<K, V> plan,
      JobCodeLock lock,
      Reporter reporter) {
    this.runner = runner;
    this.consumed = consumed;
    this.lock = lock;
    input = new CombinerInput(plan, lock);
    output = new CombinerOutput<>(plan);
    inputRecords = reporter.getCounter(TaskCounter.COMBINE_INPUT_RECORDS);
    outputRecords = reporter.getCounter(TaskCounter.COMBINE_OUTPUT_RECORDS);
  }

  @Override
  protected long[] combine(Channel channel)
      throws IOException, InterruptedException, ClassNotFoundException {
    lock.lock();
    try {
      long consumedBefore = consumed.count;
      long writtenBefore = output.records();
      input.begin(channel);
      output.begin(channel);
      runner.combine(input, output);
      output.end();
      long written = output.records() - writtenBefore;
      inputRecords.increment(consumed.count - consumedBefore);
      outputRecords.increment(written);
      return new long[] {written, output.longestKey()};
    } finally {
      input.close();
      lock.unlock();
    }
  }

  @Override
  public long steps() {
    return consumed.count + output.records();
  }
}
