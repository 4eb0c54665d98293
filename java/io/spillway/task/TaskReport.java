package io.spillway.task;

import io.spillway.bridge.Summary;
import io.spillway.bridge.Version;
import io.spillway.plan.Container;
import io.spillway.plan.JobPlan;
import io.spillway.plan.JvmFootprint;
import io.spillway.plan.MemoryPlan;
import io.spillway.plan.Options;
import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.util.Progress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a task tells Hadoop and its user: counters, progress, file statistics and log lines. */
final class TaskReport {
  private static final Logger LOG = LoggerFactory.getLogger("io.spillway.SpillwayCollector");

  final long bufferMb;

  private final JobPlan<?, ?> plan;
  private final Reporter reporter;
  private final Progress sortPhase;
  private final FileSystem.Statistics fileStatistics;
  private final Counters.Counter outputRecords;
  private final Counters.Counter outputBytes;

  /** Null if the buffer is not fitted to a container. */
  private final MemoryPlan memory;

  @SuppressWarnings("deprecation") // Task reads these statistics, and no newer call finds them.
  TaskReport(MapOutputCollector.Context context, JobPlan<?, ?> plan, Options options)
      throws IOException {
    this.plan = plan;
    reporter = context.getReporter();
    sortPhase = context.getMapTask().getSortPhase();
    FileSystem local = FileSystem.getLocal(plan.job).getRaw();
    fileStatistics = FileSystem.getStatistics(local.getUri().getScheme(), local.getClass());
    outputRecords = reporter.getCounter(TaskCounter.MAP_OUTPUT_RECORDS);
    outputBytes = reporter.getCounter(TaskCounter.MAP_OUTPUT_BYTES);

    Container container = options.reserveMb < 0 ? null : Container.of(plan.job);
    memory =
        container == null
            ? null
            : new MemoryPlan(
                plan.sort.sortMb, options.reserveMb, container, JvmFootprint.measure());
    bufferMb = memory == null ? plan.sort.sortMb : memory.bufferMb;
  }

  void started() {
    SpillwayCounter.NATIVE_TASKS.add(reporter, 1);
    // Hadoop's collector creates this one even for a job without a combiner.
    reporter.getCounter(TaskCounter.COMBINE_INPUT_RECORDS);
    if (bufferMb < plan.sort.sortMb) {
      SpillwayCounter.BUFFER_CUT_TASKS.add(reporter, 1);
      LOG.warn(
          "Spillway cut its buffer from {} MB to {} MB, to fit the container beside a {} MB heap"
              + " and {} MB of JVM overhead. For the full buffer, set {}",
          plan.sort.sortMb,
          bufferMb,
          memory.heapMb,
          memory.overheadMb,
          memory.adviceFor(memory.heapMb));
    }
  }

  void collected(long records, long bytes) {
    outputRecords.increment(records);
    outputBytes.increment(bytes);
    reporter.progress();
  }

  void advanced(long bytesRead, long bytesWritten, float outputDone) {
    fileStatistics.incrementBytesRead(bytesRead);
    fileStatistics.incrementBytesWritten(bytesWritten);
    if (outputDone > 0) {
      sortPhase.set(Math.min(1, outputDone));
    }
    reporter.progress();
  }

  void finished(Summary summary) {
    reporter.getCounter(TaskCounter.SPILLED_RECORDS).increment(summary.spilledRecords);
    reporter.getCounter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES).increment(summary.outputBytes);
    SpillwayCounter.SPILLS.add(reporter, summary.spills);
    SpillwayCounter.WAIT_MILLIS.add(reporter, summary.waitMillis);
    sortPhase.complete();
    LOG.info(line(summary));
  }

  private String line(Summary summary) {
    String line =
        "Spillway "
            + Version.NUMBER
            + ": buffer "
            + bufferMb
            + " MB, peak native memory "
            + megabytes(summary.peakMemoryBytes)
            + " MB, spills "
            + summary.spills
            + ", merge rounds "
            + summary.mergeRounds
            + ", waiting "
            + summary.waitMillis
            + " ms, sorting "
            + summary.sortMillis
            + " ms, merging "
            + summary.mergeMillis
            + " ms, order "
            + summary.order
            + ", codec "
            + plan.codec
            + ", encryption "
            + (plan.cipherSuite.isEmpty() ? "none" : plan.cipherSuite);
    if (summary.spills == 0) {
      return line;
    }
    long enoughMb = megabytes((long) (summary.bufferedBytes / (double) plan.sort.spillShare)) + 1;
    return line
        + "; a buffer of "
        + MRJobConfig.IO_SORT_MB
        + "="
        + enoughMb
        + " would have avoided the spills";
  }

  private static long megabytes(long bytes) {
    return (bytes + (1 << 20) - 1) >> 20;
  }
}
