package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.spillway.plan.JvmFootprint;
import io.spillway.plan.Options;
import io.spillway.support.Await;
import io.spillway.support.Feeds;
import io.spillway.support.Hooked;
import io.spillway.support.Jobs;
import io.spillway.support.MapRun;
import io.spillway.tool.harness.Contender;
import io.spillway.tool.harness.Harness;
import java.io.File;
import java.util.concurrent.Semaphore;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What is left once a task with a worker has ended, well or badly. */
class AftermathTest {
  private static final int RUNS = 300;

  /** A few large records are the quickest way to a spill. */
  private static final Jobs.Feed SPILLING =
      Feeds.counts(100, (random, number) -> new Text(random.nextInt() + "-".repeat(10_000)));

  private final RuntimeException own = new IllegalStateException("the job's own");
  private final JobConf words =
      Jobs.with(Jobs.of(Text.class, IntWritable.class), Options.LEARN_ORDER, false);
  private final JobConf compared = Jobs.withComparator(words, Hooked.Comparator.class);

  @AfterEach
  void unhook() {
    Hooked.reset();
  }

  /** The buffer is hardly touched, but so large that the address space shows when it goes. */
  @Test
  @Timeout(60)
  void aWorkersFailureUnmapsTheBufferWithNoFurtherCall() throws Exception {
    Semaphore mayFail = new Semaphore(0);
    Hooked.hook =
        () -> {
          mayFail.acquireUninterruptibly();
          throw own;
        };
    JobConf job =
        Jobs.with(
            Jobs.withBuffer(Jobs.withCombiner(words, Hooked.Combiner.class), 2047),
            MRJobConfig.MAP_SORT_SPILL_PERCENT,
            0.001);
    try (MapRun run = new MapRun(job)) {
      long mappedKb;
      try {
        // Enough for one run of the combiner, and too little to wait for a second.
        Feeds.words(90_000).into(run.collector);
        Await.until(mayFail::hasQueuedThreads);
        mappedKb = JvmFootprint.processKb("VmSize");
      } finally {
        mayFail.release(Integer.MAX_VALUE / 2);
      }
      Await.until(() -> JvmFootprint.processKb("VmSize") < mappedKb - (1500 << 10));
      assertThat(catchThrowable(run.collector::flush).getCause()).isSameAs(own);
    }
  }

  /** A worker that ends just as the flush does must not get its word in first. */
  @Test
  void afterAFlushEveryRecordIsToldSo(@TempDir File folder) throws Exception {
    for (int round = 0; round < RUNS; round++) {
      MapOutputCollector<Object, Object> collector =
          new Harness(words, folder, 0).open(Contender.SPILLWAY);
      SPILLING.into(collector);
      collector.flush();
      assertThatThrownBy(() -> Feeds.words(1).into(collector))
          .hasMessageContaining("already been flushed");
      collector.close();
    }
  }

  @Test
  void afterAFailedFlushEveryRecordIsToldTheCause(@TempDir File folder) throws Exception {
    File output = new File(folder, "output/file.out");
    Hooked.hook =
        () -> {
          if (output.exists()) {
            throw own;
          }
        };
    for (int round = 0; round < RUNS; round++) {
      MapOutputCollector<Object, Object> collector =
          new Harness(compared, folder, 0).open(Contender.SPILLWAY);
      SPILLING.into(collector);
      assertThat(catchThrowable(collector::flush).getCause()).isSameAs(own);
      assertThat(catchThrowable(() -> Feeds.words(1).into(collector)).getCause()).isSameAs(own);
      collector.close();
    }
  }
}
