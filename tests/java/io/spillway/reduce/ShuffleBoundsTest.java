package io.spillway.reduce;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.plan.JvmFootprint;
import io.spillway.plan.MemoryPlan;
import io.spillway.support.Child;
import io.spillway.support.Jobs;
import io.spillway.tool.harness.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Reducers in JVMs of their own, with little heap or few descriptors. */
@Tag("slow")
@Timeout(60)
class ShuffleBoundsTest {
  private static final int BUFFER_MB = 48;

  /** These make a segment of just over 8 MB. */
  private static final int RECORDS = 8 << 10;

  private static final int VALUE_BYTES = 1024;

  private static JobConf job(int bufferMb) {
    return Jobs.withBuffer(Jobs.of(IntWritable.class, BytesWritable.class), bufferMb);
  }

  /** The quick compiler alone, since the other one's own memory would blur the figures. */
  private static List<String> fixedHeap(int megabytes) {
    return List.of(
        "-Xms" + megabytes + "m",
        "-Xmx" + megabytes + "m",
        "-XX:+AlwaysPreTouch",
        "-XX:+UseG1GC",
        "-XX:TieredStopAtLevel=1");
  }

  private static long countInOrder(RawKeyValueIterator records) throws IOException {
    long count = 0;
    for (int last = Integer.MIN_VALUE; records.next(); count++) {
      DataInputBuffer key = records.getKey();
      int next = key.readInt();
      if (next < last) {
        throw new AssertionError("record " + count + " is out of order");
      }
      last = next;
    }
    return count;
  }

  /** Shuffles the first map's output as that of so many maps, and counts the records. */
  private static long reduce(String shuffleClass, int bufferMb, MapOutputs maps, int copies)
      throws Exception {
    List<File> files = Collections.nCopies(copies, maps.files.get(0));
    try (ReduceRun run = new ReduceRun(job(bufferMb), files, 0)) {
      ShuffleConsumerPlugin<Object, Object> shuffle = run.harness.open(shuffleClass);
      long count = countInOrder(shuffle.run());
      shuffle.close();
      return count;
    }
  }

  /** Reports the records, and how the process grew at its peak and after. */
  public static final class TwoGigabytes {
    public static void main(String[] arguments) throws Exception {
      try (MapOutputs maps = new MapOutputs(job(1))) {
        maps.add(MapOutputs.sized(1, RECORDS, VALUE_BYTES));
        // Loads the classes.
        reduce(ReduceRun.OURS, 1, maps, 2);
        long before = JvmFootprint.processKb("VmRSS");
        Files.writeString(new File("/proc/self/clear_refs").toPath(), "5");
        ChildJvm.report(
            reduce(ReduceRun.OURS, BUFFER_MB, maps, 256),
            (JvmFootprint.processKb("VmHWM") - before) >> 10,
            (JvmFootprint.processKb("VmRSS") - before) >> 10);
      }
    }

    private TwoGigabytes() {}
  }

  @Test
  void twoGigabytesPassThroughASmallHeap() throws Exception {
    long[] figures = Child.run("", fixedHeap(64), TwoGigabytes.class);
    assertThat(figures[0]).as("records").isEqualTo(256L * RECORDS);
    assertThat(figures[1])
        .as("peak MB")
        .isBetween(BUFFER_MB / 2L, (long) BUFFER_MB + MemoryPlan.BESIDE_BUFFER_MB);
    assertThat(figures[2]).as("MB after close").isLessThan(12);
  }

  /** Reports the records and the spills, with a buffer that they overflow and one that they fit. */
  public static final class TinySegments {
    public static void main(String[] arguments) throws Exception {
      long[] figures = new long[4];
      for (int round = 0; round < 2; round++) {
        JobConf job = job(round == 0 ? 1 : 16);
        Random random = new Random(1);
        try (ManagerRun run = new ManagerRun(job)) {
          for (int map = 0; map < 50_000; map++) {
            run.add(Segment.of(job, Segment.rows(2, 20, random)));
          }
          figures[2 * round] = countInOrder(run.manager.close());
          run.manager.succeed();
          figures[2 * round + 1] = run.figure("spills");
        }
      }
      ChildJvm.report(figures);
    }

    private TinySegments() {}
  }

  @Test
  void fiftyThousandSegmentsNeedFewDescriptors() throws Exception {
    long[] figures = Child.run("ulimit -n 256", fixedHeap(64), TinySegments.class);
    assertThat(new long[] {figures[0], figures[2]}).as("records").containsOnly(100_000);
    assertThat(figures[1]).as("spills of 3 MB from a buffer of 1 MB").isBetween(1L, 100L);
    assertThat(figures[3]).as("spills of 3 MB from a buffer of 16 MB").isZero();
  }

  /** Reports the records through our shuffle, and 1 if Hadoop's then ran out of heap. */
  public static final class FullHeap {
    public static void main(String[] arguments) throws Exception {
      try (MapOutputs maps = new MapOutputs(job(1))) {
        maps.add(MapOutputs.sized(1, RECORDS, VALUE_BYTES));
        byte[][] table = new byte[88 * 16][64 << 10];
        long records = reduce(ReduceRun.OURS, BUFFER_MB, maps, 10);
        boolean ranOut = false;
        try {
          reduce(ReduceRun.HADOOPS, BUFFER_MB, maps, 10);
        } catch (IOException failure) {
          ranOut = ExceptionUtils.getRootCause(failure) instanceof OutOfMemoryError;
        } finally {
          Reference.reachabilityFence(table);
        }
        ChildJvm.report(records, ranOut ? 1 : 0);
      }
    }

    private FullHeap() {}
  }

  @Test
  void aReducerThatHoldsMostOfItsHeapDiesOnlyOnHadoopsShuffle() throws Exception {
    assertThat(Child.run("", fixedHeap(128), FullHeap.class)).containsExactly(10L * RECORDS, 1);
  }
}
