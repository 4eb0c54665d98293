package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.plan.Options;
import io.spillway.support.Feeds;
import io.spillway.support.Jobs;
import io.spillway.support.Keys;
import io.spillway.support.Outcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.DeflateCodec;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.io.compress.ZStandardCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** Order by codec by encryption by combiner by spill count. */
@Tag("slow")
class CrossProductTest {
  /** Just enough bytes for two threads to share the merge. */
  private static final int RECORDS = 24_000;

  private static final String PADDING = "-".repeat(80);

  private static final List<Class<? extends CompressionCodec>> CODECS =
      Arrays.asList(
          null,
          DefaultCodec.class,
          DeflateCodec.class,
          GzipCodec.class,
          SnappyCodec.class,
          Lz4Codec.class,
          ZStandardCodec.class,
          BZip2Codec.class);

  private record Order(String name, String logged, JobConf job, Jobs.Feed feed) {}

  private static List<Order> orders() {
    JobConf named = Jobs.of(Keys.Named.class, IntWritable.class);
    JobConf general = Jobs.with(named, Options.LEARN_ORDER, false);
    Jobs.Feed names =
        Feeds.counts(
            RECORDS,
            (random, number) -> {
              Keys.Named key = new Keys.Named().draw(random);
              return key.set(key.name + PADDING, key.number);
            });
    return List.of(
        new Order(
            "native",
            "order native",
            Jobs.of(Text.class, IntWritable.class),
            Feeds.counts(RECORDS, (random, number) -> new Text(Feeds.word(random) + PADDING))),
        new Order(
            "raw", "order the job's", Jobs.withComparator(general, Keys.ByNumberDown.class), names),
        new Order("object", "order the job's", general, names),
        new Order("learned", "order learned", named, names));
  }

  @TestFactory
  List<DynamicTest> everyCombinationGivesStocksRecords() throws Exception {
    List<DynamicTest> tests = new ArrayList<>();
    for (Order order : orders()) {
      for (boolean combines : new boolean[] {false, true}) {
        JobConf base = combines ? Jobs.withCombiner(order.job, IntSumReducer.class) : order.job;
        Outcome stock = Outcome.onStock(base, order.feed);
        for (Class<? extends CompressionCodec> codec : CODECS) {
          JobConf compressed = codec == null ? base : Jobs.withCodec(base, codec);
          for (JobConf job : List.of(compressed, Jobs.encrypted(compressed))) {
            for (int megabytes : new int[] {16, 3, 1}) {
              String name =
                  String.format(
                      "%s, combiner %s, %s, encrypted %s, %d MB",
                      order.name,
                      combines,
                      codec,
                      job.get(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA),
                      megabytes);
              tests.add(DynamicTest.dynamicTest(name, () -> check(order, job, megabytes, stock)));
            }
          }
        }
      }
    }
    return tests;
  }

  /** No spill, one, or many: those are compressed and merged in rounds. */
  private static void check(Order order, JobConf job, int megabytes, Outcome stock)
      throws Exception {
    JobConf sized = Jobs.withBuffer(job, megabytes);
    if (megabytes == 1) {
      sized =
          Jobs.with(
              sized,
              MRJobConfig.IO_SORT_FACTOR,
              3,
              "mapreduce.job.local-fs.single-disk-limit.bytes",
              1 << 20);
    }
    Outcome ours = Outcome.of(sized, order.feed).assertLike(stock);
    assertThat(ours.summary()).contains(order.logged);
    assertThat(ours.spills)
        .isBetween(
            megabytes == 16 ? 0L : megabytes == 3 ? 1L : 4L,
            megabytes == 16 ? 0L : megabytes == 3 ? 3L : 9L);
  }
}
