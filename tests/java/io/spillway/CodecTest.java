package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.support.Feeds;
import io.spillway.support.Hooked;
import io.spillway.support.Jobs;
import io.spillway.support.Outcome;
import java.util.Random;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.CodecPool;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.io.compress.ZStandardCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ReflectionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CodecTest {
  private final JobConf words = Jobs.of(Text.class, IntWritable.class);

  /** Incompressible, of every size up to several blocks, and with empty partitions. */
  private static final Jobs.Feed NOISE =
      collector -> {
        Random random = new Random(1);
        for (int i = 0; i < 22; i++) {
          collector.collect(new IntWritable(i), Feeds.bytes(random, 1 << i >> 1), 2 * (i % 4));
        }
      };

  private static JobConf noiseJob() {
    JobConf job = Jobs.withBuffer(Jobs.of(IntWritable.class, BytesWritable.class), 2);
    job.setNumReduceTasks(8);
    return job;
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        DefaultCodec.class,
        GzipCodec.class,
        SnappyCodec.class,
        Lz4Codec.class,
        ZStandardCodec.class,
        BZip2Codec.class,
        Hooked.Codec.class
      })
  void noiseAndEmptyPartitionsAreReadBack(Class<? extends CompressionCodec> codec)
      throws Exception {
    Outcome ours = Outcome.of(Jobs.withCodec(noiseJob(), codec), NOISE);
    ours.assertSameRecords(Outcome.onStock(noiseJob(), NOISE));
    assertThat(ours.summary())
        .contains(
            codec == BZip2Codec.class || codec == Hooked.Codec.class ? " in Java" : "codec native");
    assertThat(Outcome.of(Jobs.withCodec(noiseJob(), codec), collector -> {}).rows).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"snappy,SnappyCodec", "lz4,Lz4Codec"})
  void blocksFitTheReadersBuffer(String name, String codec) throws Exception {
    JobConf job = Jobs.withCodec(noiseJob(), codecNamed(codec));
    String setting = "io.compression.codec." + name + ".buffersize";
    for (int bytes : new int[] {300, 4096, 1 << 20}) {
      emptyDecompressorPool(job);
      try {
        Outcome.of(Jobs.with(job, setting, bytes), NOISE)
            .assertSameRecords(Outcome.onStock(noiseJob(), NOISE));
      } finally {
        emptyDecompressorPool(job);
      }
    }
    assertThatThrownBy(() -> Outcome.of(Jobs.with(job, setting, 10), NOISE))
        .hasMessageContaining("a codec buffer of 10 bytes is too small");
  }

  @ParameterizedTest
  @CsvSource({
    "DefaultCodec, zlib.compress.level, NO_COMPRESSION, BEST_SPEED",
    "GzipCodec, zlib.compress.level, BEST_SPEED, BEST_COMPRESSION",
    "DefaultCodec, zlib.compress.strategy, HUFFMAN_ONLY, DEFAULT_STRATEGY",
    "ZStandardCodec, io.compression.codec.zstd.level, -5, 19",
    "Lz4Codec, io.compression.codec.lz4.use.lz4hc, false, true"
  })
  void tuningIsHonoured(String codec, String setting, String weak, String strong) throws Exception {
    JobConf job = Jobs.withCodec(words, codecNamed(codec));
    // The first run leaves a compressor in Hadoop's pool, and only a reused one takes a strategy.
    Outcome.of(Jobs.with(job, setting, weak), Feeds.words(1));
    Outcome larger = Outcome.of(Jobs.with(job, setting, weak), Feeds.words(40_000));
    Outcome smaller = Outcome.of(Jobs.with(job, setting, strong), Feeds.words(40_000));
    smaller.assertSameRecords(larger);
    assertThat(smaller.data.length).isLessThan(larger.data.length);
  }

  /** A pooled decompressor keeps the buffer size of the job that it was made for. */
  private static void emptyDecompressorPool(JobConf job) {
    CompressionCodec codec =
        ReflectionUtils.newInstance(job.getMapOutputCompressorClass(null), job);
    for (int i = 0; i < 4; i++) {
      CodecPool.getDecompressor(codec);
    }
  }

  private static Class<? extends CompressionCodec> codecNamed(String name)
      throws ClassNotFoundException {
    return Class.forName("org.apache.hadoop.io.compress." + name)
        .asSubclass(CompressionCodec.class);
  }

  @Test
  void theDefaultCodecIsNative() throws Exception {
    Outcome ours =
        Outcome.of(Jobs.with(words, "mapreduce.map.output.compress", true), Feeds.words(60_000));
    assertThat(ours.assertLike(Outcome.onStock(words, Feeds.words(60_000))).summary())
        .contains("codec native zlib");
  }
}
