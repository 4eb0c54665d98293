package io.spillway.odd;

import io.spillway.plan.Options;
import io.spillway.reduce.ManagerRun;
import io.spillway.reduce.Rows;
import io.spillway.reduce.Segment;
import io.spillway.support.Jobs;
import io.spillway.support.Outcome.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;

/**
 * Deals one partition of an odd job's map output among a few maps, and merges them on the reduce
 * side with a buffer of 1 MB. The right result is known, so Hadoop's shuffle need not run.
 */
final class ReduceSideTrial {
  /** Hadoop's codecs are slow, so larger partitions go uncompressed. */
  private static final int MOST_COMPRESSED_BYTES = 256 << 10;

  private ReduceSideTrial() {}

  static void run(OddJob job, List<Row> mapOutput) throws IOException, InterruptedException {
    SplittableRandom random = new SplittableRandom(job.seed);
    int partition = mapOutput.get(random.nextInt(mapOutput.size())).partition();
    List<Row> expected =
        mapOutput.stream()
            .filter(row -> row.partition() == partition)
            .map(row -> new Row(0, row.key(), row.value()))
            .toList();
    List<List<Row>> maps =
        Stream.<List<Row>>generate(ArrayList::new).limit(OddJob.oneOf(random, 2, 3, 12)).toList();
    expected.forEach(row -> maps.get(random.nextInt(maps.size())).add(row));

    JobConf conf = Jobs.with(Jobs.withBuffer(job.conf(), 1), Options.RESERVE_MB, -1);
    conf.setUseNewReducer(random.nextBoolean());
    if (expected.stream().mapToLong(row -> row.value().limit()).sum() > MOST_COMPRESSED_BYTES) {
      conf.setCompressMapOutput(false);
    }
    try (ManagerRun run = new ManagerRun(conf)) {
      for (List<Row> map : maps) {
        run.add(Segment.of(conf, map));
      }
      Rows.assertSameRecords(reduce(job, conf, run.manager.close()), expected);
      run.manager.succeed();
    }
  }

  /** Compares neighbours as a reducer does, so the witness sees if the merge runs beside it. */
  private static List<Row> reduce(OddJob job, JobConf conf, RawKeyValueIterator records)
      throws IOException {
    RawComparator<?> comparator = conf.getOutputKeyComparator();
    List<Row> rows = new ArrayList<>();
    for (byte[] last = null; records.next(); ) {
      Row row = Rows.current(records);
      byte[] key = row.key().array();
      if (last != null
          && comparator.compare(last, 0, last.length, key, 0, key.length) > 0
          && job.combiner != OddCombiner.CHANGE_KEY) {
        throw new AssertionError("the reducer's record " + rows.size() + " is out of order");
      }
      rows.add(row);
      last = key;
    }
    return rows;
  }
}
