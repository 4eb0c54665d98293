package io.spillway.reduce;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.support.Jobs;
import io.spillway.support.Outcome.Row;
import io.spillway.tool.harness.Contender;
import java.io.File;
import java.text.Collator;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hadoop's last merge runs on the reducer's thread, with its locks, locals and interrupt. */
@Timeout(60)
class ReducersThreadTest {
  private static final String HADOOPS = "org.apache.hadoop.mapreduce.task.reduce.Shuffle";
  private static final String OURS = "io.spillway.SpillwayShuffle";
  private static final JobConf INTS = Jobs.of(IntWritable.class, IntWritable.class);
  private static final int MAPS = 3;
  private static final int REPEATS = 120;

  private static MapOutputs ints(JobConf job, int records) throws Exception {
    MapOutputs maps = new MapOutputs(job);
    for (int map = 0; map < MAPS; map++) {
      maps.add(
          Contender.STOCK,
          MapOutputs.numbered(map, records, (random, number) -> new IntWritable(random.nextInt())));
    }
    return maps;
  }

  /** As after {@code catch (InterruptedException e) { Thread.currentThread().interrupt(); }}. */
  @ParameterizedTest
  @ValueSource(strings = {HADOOPS, OURS})
  void aPendingInterruptDoesNotEndTheReducer(String shuffleClass) throws Exception {
    JobConf job = Jobs.withComparator(INTS, Collating.class);
    try (MapOutputs maps = ints(job, 25_000);
        ReduceRun run = new ReduceRun(job, maps.files, 0)) {
      ShuffleConsumerPlugin<Object, Object> shuffle = run.harness.open(shuffleClass);
      RawKeyValueIterator records = shuffle.run();
      Thread.currentThread().interrupt();
      try {
        assertThat(Rows.drain(records).size()).isEqualTo(MAPS * 25_000);
        shuffle.close();
      } finally {
        Thread.interrupted();
      }
    }
  }

  /** Slow enough that a batch takes more than one poll of the waiting reducer. */
  public static final class Collating extends WritableComparator {
    private final Collator collator = Collator.getInstance(Locale.ROOT);

    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      return collator.compare("customer " + readInt(a, aStart), "customer " + readInt(b, bStart));
    }
  }

  /** Stands for a synchronized comparator, but gives up where that would wait for ever. */
  public static final class Locking extends WritableComparator {
    static final ReentrantLock LOCK = new ReentrantLock();

    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      try {
        if (!LOCK.tryLock(2, TimeUnit.SECONDS)) {
          throw new IllegalStateException("deadlock on " + Thread.currentThread().getName());
        }
      } catch (InterruptedException interrupted) {
        throw new IllegalStateException(interrupted);
      }
      try {
        return Integer.compare(readInt(a, aStart), readInt(b, bStart));
      } finally {
        LOCK.unlock();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {HADOOPS, OURS})
  void theReducerMayHoldTheComparatorsLock(String shuffleClass) throws Exception {
    JobConf job = Jobs.withComparator(INTS, Locking.class);
    try (MapOutputs maps = ints(job, 30_000);
        ReduceRun run = new ReduceRun(job, maps.files, 0)) {
      ShuffleConsumerPlugin<Object, Object> shuffle = run.harness.open(shuffleClass);
      RawKeyValueIterator records = shuffle.run();
      Locking.LOCK.lock();
      try {
        assertThat(Rows.drain(records).size()).isEqualTo(MAPS * 30_000);
      } finally {
        Locking.LOCK.unlock();
      }
      shuffle.close();
    }
  }

  /** Keeps its setting for the thread that configured it. */
  public static final class PerThread extends WritableComparator {
    private static final ThreadLocal<Boolean> DESCENDS = ThreadLocal.withInitial(() -> false);

    @Override
    public void setConf(Configuration job) {
      DESCENDS.set(true);
    }

    @Override
    public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
      int order = Integer.compare(readInt(a, aStart), readInt(b, bStart));
      return DESCENDS.get() ? -order : order;
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {HADOOPS, OURS})
  void aComparatorMayKeepItsSettingsInAThreadLocal(String shuffleClass) throws Exception {
    JobConf job = Jobs.withComparator(INTS, PerThread.class);
    try (MapOutputs maps = ints(job, 4);
        ReduceRun run = new ReduceRun(job, manyTimes(maps.files), 0)) {
      List<Row> rows = run.complete(shuffleClass);
      assertThat(rows.stream().map(row -> row.key().getInt(0)).toList())
          .isSortedAccordingTo(Comparator.reverseOrder());
    }
  }

  /** So many segments that some are merged before the last merge. */
  private static List<File> manyTimes(List<File> files) {
    return Collections.nCopies(REPEATS, files).stream().flatMap(List::stream).toList();
  }
}
