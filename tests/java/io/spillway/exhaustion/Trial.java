package io.spillway.exhaustion;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.SpillwayCollector;
import io.spillway.exhaustion.Shortage.Step;
import io.spillway.exhaustion.Tripwire.Phase;
import io.spillway.support.Contexts;
import io.spillway.support.Jobs;
import io.spillway.support.MapRun;
import io.spillway.tool.harness.Dice;
import io.spillway.tool.harness.Harness;
import io.spillway.tool.harness.MapOutputFiles;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;

/** One task that a shortage strikes. Its mapper allocates nothing, so the collector is hit. */
final class Trial {
  /** The mapper's steps. Each fills a few batches, and ends with a record too large for one. */
  static final int STRETCHES = 16;

  private static final int RECORDS_PER_STRETCH = 400;
  private static final int RECORDS = STRETCHES * RECORDS_PER_STRETCH;
  private static final int KEY_BYTES = 300;
  private static final int LARGE_KEY_BYTES = 40_000;

  /** Whether the mapper catches errors and carries on, and tries a failed flush again. */
  boolean isStubborn;

  /** Whether the task is closed with no flush, as when its mapper has failed. */
  boolean isAbandoned;

  private final File folder;
  private final Tripwire wire;
  private final Harness harness;
  private final MapOutputCollector<Text, IntWritable> collector = new SpillwayCollector<>();
  private final ByteBuffer keyBytes = ByteBuffer.allocate(LARGE_KEY_BYTES);
  private final Text key = new Text(keyBytes.array());
  private final IntWritable one = new IntWritable(1);
  private final boolean[] wasAccepted = new boolean[RECORDS];
  private int next;

  Trial(JobConf job, File folder, Tripwire wire) throws IOException {
    this.folder = folder;
    this.wire = wire;
    harness = new Harness(job, folder, 0);
  }

  /** Says whether the task succeeded. Either way, checks how it ended. */
  boolean run() throws Exception {
    MapOutputCollector.Context context = new WiredCode.Context(Contexts.of(harness, null));
    Tripwire.current = wire;
    boolean isFlushed =
        drive(() -> collector.init(context), this::map, collector::flush, collector::close);
    wire.shortage.relieve();
    Tripwire.current = new Tripwire(null, 0, wire.shortage);
    collector.close();

    assertThat(MapRun.threads()).as("threads left").isEmpty();
    MapRun.assertNothingIsOpenIn(folder);
    List<File> files = List.copyOf(FileUtils.listFiles(folder, null, true));
    // A flush may fail after its output is complete, which harms nobody.
    if (isFlushed || !files.isEmpty()) {
      assertThat(files)
          .extracting(File::getName)
          .as(isFlushed ? "files after a flush that returned" : "files after a failure")
          .containsExactlyInAnyOrder("file.out", "file.out.index");
      assertEachRecordIsThereOnce();
    }
    for (File file : files) {
      Files.delete(file.toPath());
    }
    return isFlushed;
  }

  /** Says whether a flush returned. */
  private boolean drive(Step init, Step map, Step flush, Step close) {
    boolean isWell = attempt(Phase.INIT, init);
    for (int stretch = 0; isWell && stretch < STRETCHES; stretch++) {
      isWell = attempt(Phase.COLLECT, map) || isStubborn;
    }
    boolean isFlushed = isWell && !isAbandoned && attempt(Phase.FLUSH, flush);
    if (isWell && !isAbandoned && !isFlushed && isStubborn) {
      wire.shortage.relieve();
      isFlushed = attempt(Phase.FLUSH, flush);
    }
    attempt(Phase.CLOSE, close);
    return isFlushed;
  }

  private boolean attempt(Phase phase, Step step) {
    wire.enter(phase);
    try {
      if (phase == wire.phase) {
        wire.pass(step);
      } else {
        step.run();
      }
      return true;
    } catch (Throwable failure) {
      return false;
    }
  }

  private void map() throws IOException, InterruptedException {
    for (int left = RECORDS_PER_STRETCH; left > 0; left--) {
      int number = next++;
      keyBytes.putInt(0, (int) Dice.mix(number)).putInt(Integer.BYTES, number);
      key.set(keyBytes.array(), 0, left == 1 ? LARGE_KEY_BYTES : KEY_BYTES);
      try {
        collector.collect(key, one, number % Jobs.PARTITIONS);
        wasAccepted[number] = true;
      } catch (VirtualMachineError error) {
        if (!isStubborn) {
          throw error;
        }
        wire.shortage.relieve();
      }
    }
  }

  /** A record whose {@code collect} threw may be there or not. */
  private void assertEachRecordIsThereOnce() throws IOException {
    int[] counts = new int[RECORDS];
    MapOutputFiles output = harness.output();
    for (int partition = 0; partition < Jobs.PARTITIONS; partition++) {
      int expected = partition;
      Text last = new Text();
      output.read(
          partition,
          (keyIn, valueIn) -> {
            key.readFields(keyIn);
            int number = WritableComparator.readInt(key.getBytes(), Integer.BYTES);
            if (number % Jobs.PARTITIONS != expected || last.compareTo(key) > 0) {
              throw new AssertionError("record " + number + " is out of place");
            }
            last.set(key);
            counts[number] += valueIn.readInt();
          });
    }
    for (int number = 0; number < RECORDS; number++) {
      if (counts[number] != 1 && (counts[number] != 0 || wasAccepted[number])) {
        throw new AssertionError("record " + number + " is there " + counts[number] + " times");
      }
    }
  }
}
