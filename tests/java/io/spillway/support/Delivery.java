package io.spillway.support;

import io.spillway.support.Outcome.Row;
import io.spillway.tool.harness.Contender;
import io.spillway.tool.harness.Harness;
import io.spillway.tool.harness.MapOutputFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskCounter;

/**
 * What a map task leaves for the reducers. It is lighter than {@link Outcome}, for tests of many
 * jobs, and Hadoop's does not depend on timing, for tests of the combiner's schedule.
 */
public final class Delivery {
  private static final int BYTES_SHOWN = 32;

  /** In the order of the file. */
  public final List<Row> rows = new ArrayList<>();

  public final long fileBytes;
  public final List<String> log;

  private final Harness harness;
  private final OptionalInt bufferfuls;

  public static Delivery ofSpillway(JobConf job, Jobs.Feed feed) throws Exception {
    try (MapRun run = new MapRun(job, Contender.SPILLWAY, 0)) {
      run.complete(feed);
      return new Delivery(run, OptionalInt.empty());
    }
  }

  public static Delivery ofHadoop(JobConf job, Jobs.Feed feed) throws Exception {
    try (MapRun run = new MapRun(PacedStock.withoutChmod(job), Contender.STOCK, 0)) {
      PacedStock paced = new PacedStock(run.collector);
      run.complete(unpaced -> feed.into(paced));
      return new Delivery(run, OptionalInt.of(paced.spills()));
    }
  }

  private Delivery(MapRun run, OptionalInt bufferfuls) throws IOException {
    this.bufferfuls = bufferfuls;
    harness = run.harness;
    log = run.log.lines;
    MapOutputFiles output = harness.output();
    fileBytes = output.data.length();
    for (int next = 0; next < output.index.size(); next++) {
      int partition = next;
      output.read(partition, (key, value) -> rows.add(new Row(partition, copy(key), copy(value))));
    }
  }

  /** How many spills Hadoop's collector wrote. */
  public int bufferfuls() {
    return bufferfuls.orElseThrow();
  }

  public long counter(TaskCounter name) {
    return harness.counter(name);
  }

  public boolean logged(String start) {
    return log.stream().anyMatch(line -> line.startsWith(start));
  }

  /** In any order within each partition. */
  public void assertSameRecords(Delivery hadoops) {
    Map<Row, Integer> surplus = new HashMap<>();
    rows.forEach(row -> surplus.merge(row, 1, Integer::sum));
    hadoops.rows.forEach(row -> surplus.merge(row, -1, Integer::sum));
    surplus.values().removeIf(count -> count == 0);
    if (!surplus.isEmpty()) {
      throw new AssertionError(
          "%d records to Hadoop's %d, of which %d differ, such as %s"
              .formatted(
                  rows.size(),
                  hadoops.rows.size(),
                  surplus.size(),
                  surplus.entrySet().stream()
                      .limit(6)
                      .map(odd -> "%+d of %s".formatted(odd.getValue(), show(odd.getKey())))
                      .toList()));
    }
  }

  public void assertSorted() {
    RawComparator<?> comparator = harness.job.getOutputKeyComparator();
    for (int i = 1; i < rows.size(); i++) {
      byte[] last = rows.get(i - 1).keyBytes();
      byte[] key = rows.get(i).keyBytes();
      if (rows.get(i - 1).partition() == rows.get(i).partition()
          && comparator.compare(last, 0, last.length, key, 0, key.length) > 0) {
        throw new AssertionError("record " + i + " is out of order: " + show(rows.get(i)));
      }
    }
  }

  private static String show(Row row) {
    return show(row.key()) + " = " + show(row.value()) + " in partition " + row.partition();
  }

  private static String show(ByteBuffer part) {
    byte[] start = new byte[Math.min(BYTES_SHOWN, part.limit())];
    part.get(0, start);
    return HexFormat.of().formatHex(start) + " (" + part.limit() + " bytes)";
  }

  private static ByteBuffer copy(DataInputBuffer part) {
    return ByteBuffer.wrap(
        Arrays.copyOfRange(part.getData(), part.getPosition(), part.getLength()));
  }
}
