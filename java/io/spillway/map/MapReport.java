package io.spillway.map;

import io.spillway.bridge.Summary;
import io.spillway.bridge.Version;
import io.spillway.plan.JobPlan;
import io.spillway.plan.MapPlan;
import io.spillway.plan.MemoryPlan;
import io.spillway.task.SpillwayCounter;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.util.Progress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a task tells Hadoop and its user: counters and log lines. */
final class MapReport {
  private static final Logger LOG = LoggerFactory.getLogger("io.spillway.SpillwayCollector");

  private final JobPlan<?, ?> plan;
  private final MapPlan map;
  private final Reporter reporter;
  private final Progress sortPhase;
  private final MapOutputCollector.Context context;
  private final Counters.Counter outputRecords;
  private final Counters.Counter outputBytes;

  MapReport(MapOutputCollector.Context context, JobPlan<?, ?> plan, MapPlan map) {
    this.plan = plan;
    this.map = map;
    reporter = context.getReporter();
    sortPhase = context.getMapTask().getSortPhase();
    this.context = context;
    outputRecords = reporter.getCounter(TaskCounter.MAP_OUTPUT_RECORDS);
    outputBytes = reporter.getCounter(TaskCounter.MAP_OUTPUT_BYTES);
  }

  void started() {
    // Hadoop's collector creates this one even for a job without a combiner.
    reporter.getCounter(TaskCounter.COMBINE_INPUT_RECORDS);
    if (map.isBufferCut()) {
      MemoryPlan memory = map.memory;
      LOG.warn(
          "Spillway cut its buffer from {} MB to {} MB, to fit the container beside a {} MB heap"
              + " and {} MB of JVM overhead. For the full buffer, set {}",
          plan.sort.sortMb,
          map.bufferMb,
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

  void finished(Summary summary) {
    reporter.getCounter(TaskCounter.SPILLED_RECORDS).increment(summary.spilledRecords);
    reporter.getCounter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES).increment(summary.outputBytes);
    if (SpillwayCounter.haveRoomIn(context.getMapTask())) {
      SpillwayCounter.NATIVE_TASKS.add(reporter, 1);
      SpillwayCounter.BUFFER_CUT_TASKS.add(reporter, map.isBufferCut() ? 1 : 0);
      SpillwayCounter.SPILLS.add(reporter, summary.spills);
      SpillwayCounter.WAIT_MILLIS.add(reporter, summary.waitMillis);
    }
    sortPhase.complete();
    LOG.info(line(summary));
  }

  private String line(Summary summary) {
    String line =
        "Spillway "
            + Version.NUMBER
            + ": buffer "
            + map.bufferMb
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
