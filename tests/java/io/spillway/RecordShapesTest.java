package io.spillway;

import static org.apache.hadoop.mapreduce.MRJobConfig.INDEX_CACHE_MEMORY_LIMIT;
import static org.apache.hadoop.mapreduce.MRJobConfig.IO_SORT_FACTOR;
import static org.apache.hadoop.mapreduce.MRJobConfig.MAP_SORT_SPILL_PERCENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.support.Feeds;
import io.spillway.support.Hooked;
import io.spillway.support.Jobs;
import io.spillway.support.Outcome;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Few, many, empty and oversize records, and the settings that shape spills and merges. */
class RecordShapesTest {
  private final JobConf texts = Jobs.of(Text.class, IntWritable.class);

  private static Jobs.Feed distinct(int records) {
    return Feeds.counts(records, (random, number) -> new Text(random.nextInt() + "/" + number));
  }

  private static Outcome sameBytesAsStock(JobConf job, Jobs.Feed feed) throws Exception {
    Outcome stock = Outcome.onStock(job, feed);
    Outcome ours = Outcome.of(job, feed).assertLike(stock);
    ours.assertSameBytes(stock);
    return ours;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void mostPartitionsAreEmpty(int records) throws Exception {
    texts.setNumReduceTasks(50);
    assertThat(sameBytesAsStock(texts, distinct(records)).counter(TaskCounter.SPILLED_RECORDS))
        .isEqualTo(records);
  }

  @Test
  void recordsOfNoBytes() throws Exception {
    sameBytesAsStock(
        Jobs.of(NullWritable.class, NullWritable.class),
        collector -> {
          for (int i = 0; i < 100_000; i++) {
            collector.collect(NullWritable.get(), NullWritable.get(), i % 2);
          }
        });
  }

  @Test
  void lengthsOnBothSidesOfEveryVintAndBatchBoundary() throws Exception {
    int[] lengths = {0, 123, 124, 251, 252, 32_750, 32_764, 65_531, 65_532, 131_060, 131_072};
    for (int megabytes : new int[] {1, 8}) {
      Outcome.likeStock(
          Jobs.withBuffer(Jobs.of(BytesWritable.class, BytesWritable.class), megabytes),
          collector -> {
            Random random = new Random(1);
            for (int keyLength : lengths) {
              for (int valueLength : lengths) {
                collector.collect(
                    Feeds.bytes(random, keyLength),
                    Feeds.bytes(random, valueLength),
                    random.nextInt(3));
              }
            }
          });
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void keysAndValuesLargerThanTheBuffer(boolean byJobsComparator) throws Exception {
    JobConf job = Jobs.of(Text.class, BytesWritable.class);
    job = byJobsComparator ? Jobs.withComparator(job, Hooked.Comparator.class) : job;
    Jobs.Feed feed =
        collector -> {
          Random random = new Random(1);
          for (int i = 0; i < 3000; i++) {
            Text key = new Text("k".repeat(i % 500 == 7 ? 1_500_000 : 0) + random.nextLong());
            collector.collect(
                key, Feeds.bytes(random, i % 700 == 7 ? 3_000_000 : random.nextInt(400)), i % 3);
          }
        };
    Outcome ours = Outcome.of(job, feed);
    ours.assertSameBytes(Outcome.onStock(job, feed));
    // Stock's byte counter is only approximate for a record that does not fit its buffer.
    ours.assertLike(Outcome.onStock(Jobs.withBuffer(job, 40), feed));
    assertThat(ours.log).anyMatch(line -> line.startsWith("Record too large for in-memory buffer"));
  }

  @Test
  void aRecordTooLongForAnEntryStaysInALargeBuffer() throws Exception {
    JobConf job = Jobs.withBuffer(Jobs.of(IntWritable.class, Hooked.Filler.class), 64);
    Outcome ours =
        sameBytesAsStock(
            job,
            collector -> {
              for (int i = 3; i > 0; i--) {
                collector.collect(
                    new IntWritable(i), new Hooked.Filler(i == 2 ? 17 << 20 : 8, false), 0);
              }
            });
    assertThat(ours.spills).isZero();
  }

  @Test
  void hundredsOfSpillsWithTheirIndexesOnDisk() throws Exception {
    JobConf job = Jobs.with(texts, MAP_SORT_SPILL_PERCENT, 0.01, INDEX_CACHE_MEMORY_LIMIT, 1000);
    job.setNumReduceTasks(300);
    Outcome ours = Outcome.of(job, distinct(400_000));
    ours.assertSameBytes(
        Outcome.onStock(
            Jobs.with(Jobs.withBuffer(job, 30), MAP_SORT_SPILL_PERCENT, 0.8), distinct(400_000)));
    assertThat(ours.spills).isGreaterThan(200);
  }

  @ParameterizedTest
  @ValueSource(floats = {0.1f, 0.5f, 1f})
  void anySpillPercent(float share) throws Exception {
    Outcome ours = Outcome.of(Jobs.with(texts, MAP_SORT_SPILL_PERCENT, share), distinct(60_000));
    ours.assertSameBytes(Outcome.onStock(texts, distinct(60_000)));
    assertThat(ours.spills).isGreaterThan(share == 0.1f ? 10 : 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 1, 2, 3})
  void aSmallMergeFactorMeansMoreRoundsAndNoLoop(int factor) throws Exception {
    Outcome ours = Outcome.of(Jobs.with(texts, IO_SORT_FACTOR, factor), distinct(100_000));
    ours.assertSameBytes(Outcome.onStock(texts, distinct(100_000)));
    assertThat(figure(ours, "merge rounds (\\d+)"))
        .isGreaterThanOrEqualTo((ours.spills - 1) / (Math.max(2, factor) - 1));
  }

  @Test
  void onlyAMergeFactorThatSomeoneChoseBoundsTheMerge() throws Exception {
    JobConf unset = Jobs.with(Jobs.withBuffer(texts, 4), MAP_SORT_SPILL_PERCENT, 0.05);
    Outcome wide = Outcome.of(throughJobXml(unset), distinct(100_000));
    assertThat(wide.spills).isGreaterThan(10);
    assertThat(wide.summary()).contains("merge rounds 1,");
    assertThat(
            Outcome.of(throughJobXml(Jobs.with(unset, IO_SORT_FACTOR, 10)), distinct(100_000))
                .summary())
        .doesNotContain("merge rounds 1,");
  }

  @Test
  void theOldNamesWork() throws Exception {
    JobConf job =
        Jobs.with(texts, "io.sort.mb", 7, "io.sort.spill.percent", 0.1, "io.sort.factor", 2);
    Outcome ours = Outcome.of(job, distinct(100_000));
    assertThat(ours.summary()).contains("buffer 7 MB");
    assertThat(ours.spills).isGreaterThan(4);
    assertThat(figure(ours, "merge rounds (\\d+)")).isGreaterThan(3);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1024, 2048, 4096})
  void anyBufferSizeIsTouchedOnlyAsItFills(int megabytes) throws Exception {
    Outcome ours = Outcome.of(Jobs.withBuffer(texts, megabytes), distinct(1000));
    ours.assertSameBytes(Outcome.onStock(texts, distinct(1000)));
    assertThat(ours.summary()).contains("buffer " + Math.max(1, megabytes) + " MB");
    assertThat(figure(ours, "peak native memory (\\d+)")).isBetween(1L, 8L);
  }

  @Test
  void theBufferThatTheSummaryNamesAvoidsTheSpills() throws Exception {
    long advised =
        figure(Outcome.of(texts, distinct(200_000)), "io.sort.mb=(\\d+) would have avoided");
    assertThat(Outcome.of(Jobs.withBuffer(texts, (int) advised), distinct(200_000)).spills)
        .isZero();
    assertThat(Outcome.of(Jobs.withBuffer(texts, (int) advised - 3), distinct(200_000)).spills)
        .isPositive();
  }

  private static long figure(Outcome outcome, String pattern) {
    Matcher matcher = Pattern.compile(pattern).matcher(outcome.summary());
    assertThat(matcher.find()).as(outcome.summary()).isTrue();
    return Long.parseLong(matcher.group(1));
  }

  private static JobConf throughJobXml(JobConf job) throws Exception {
    ByteArrayOutputStream xml = new ByteArrayOutputStream();
    job.writeXml(xml);
    JobConf loaded = new JobConf();
    loaded.addResource(new ByteArrayInputStream(xml.toByteArray()), "job.xml");
    loaded.size();
    return loaded;
  }
}
