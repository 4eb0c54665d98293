package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.support.Feeds;
import io.spillway.support.Jobs;
import io.spillway.support.Outcome;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.JobConf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A level of zlib means about the size that it means under Hadoop. */
class ZlibLevelsTest {
  private static final Jobs.Feed FEED =
      Feeds.counts(
          30_000, (random, number) -> new Text(Feeds.word(random) + " " + Feeds.word(random)));

  @ParameterizedTest
  @CsvSource({"BEST_SPEED,1", "TWO,2", "DEFAULT_COMPRESSION,-1"})
  void theOutputIsAtMostATenthLarger(String name, int level) throws Exception {
    JobConf plain = Jobs.withBuffer(Jobs.of(Text.class, IntWritable.class), 4);
    Outcome stock = Outcome.onStock(plain, FEED);
    // Hadoop's codec is the JDK's zlib, but takes a level only for a compressor from its pool.
    ByteArrayOutputStream hadoops = new ByteArrayOutputStream();
    Deflater deflater = new Deflater(level);
    try (OutputStream out = new DeflaterOutputStream(hadoops, deflater)) {
      out.write(stock.data);
    }
    deflater.end();

    JobConf job = Jobs.with(Jobs.withCodec(plain, DefaultCodec.class), "zlib.compress.level", name);
    assertThat(Outcome.of(job, FEED).assertLike(stock).data.length)
        .isLessThanOrEqualTo(hadoops.size() * 11 / 10);
  }
}
