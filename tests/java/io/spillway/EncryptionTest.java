package io.spillway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.support.Feeds;
import io.spillway.support.Jobs;
import io.spillway.support.MapRun;
import io.spillway.support.Outcome;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MROutputFiles;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EncryptionTest {
  private static final String SUITE = "hadoop.security.crypto.cipher.suite";
  private static final String SECRET = "a secret of some length";
  private static final String KEEP = "test.keep.folder";

  /** With a record too large for the buffer. */
  private static final Jobs.Feed SECRETS =
      Feeds.counts(
          100_000,
          (random, number) ->
              new Text(random.nextInt() + SECRET.repeat(number == 500 ? 100_000 : 1)));

  private final JobConf plain =
      Jobs.with(Jobs.of(Text.class, IntWritable.class), MRJobConfig.IO_SORT_FACTOR, 3);

  /** Links a second name to each spill, so that its bytes outlive its removal. */
  public static final class KeepingFiles extends MROutputFiles {
    @Override
    public Path getSpillFileForWrite(int number, long size) throws IOException {
      Path path = super.getSpillFileForWrite(number, size);
      Files.createLink(
          new File(getConf().get(KEEP), path.getName()).toPath(),
          Files.createFile(new File(path.toUri().getPath()).toPath()));
      return path;
    }
  }

  @ParameterizedTest
  @CsvSource({
    "AES/CTR/NoPadding,128",
    "AES/CTR/NoPadding,192",
    "AES/CTR/NoPadding,256",
    "SM4/CTR/NoPadding,128"
  })
  void noFileEverHoldsPlaintext(String suite, int bits, @TempDir File kept) throws Exception {
    JobConf job =
        Jobs.with(
            Jobs.encrypted(plain),
            SUITE,
            suite,
            MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA_KEY_SIZE_BITS,
            bits,
            "hadoop.security.java.secure.random.algorithm",
            "SHA1PRNG",
            "hadoop.security.crypto.jce.provider",
            suite.startsWith("SM4") ? "BC" : "SunJCE",
            MRConfig.TASK_LOCAL_OUTPUT_CLASS,
            KeepingFiles.class,
            KEEP,
            kept);
    // Stored blocks leave the text as it is, and a codec brings in the second thread's own file.
    Outcome ours =
        Outcome.of(
            Jobs.with(
                Jobs.withCodec(job, DefaultCodec.class), "zlib.compress.level", "NO_COMPRESSION"),
            SECRETS);
    ours.assertSameRecords(Outcome.onStock(plain, SECRETS));
    assertThat(new String(ours.data, ISO_8859_1).contains(SECRET)).isFalse();
    assertThat(kept.listFiles())
        .hasSizeGreaterThan((int) ours.spills)
        .noneMatch(EncryptionTest::holdsSecret);
  }

  @Test
  void withoutEncryptionTheSameSearchFindsIt(@TempDir File kept) throws Exception {
    Outcome.of(
        Jobs.with(plain, MRConfig.TASK_LOCAL_OUTPUT_CLASS, KeepingFiles.class, KEEP, kept),
        SECRETS);
    assertThat(kept.listFiles()).isNotEmpty().allMatch(EncryptionTest::holdsSecret);
  }

  @Test
  void everySegmentHasItsOwnIv() throws Exception {
    JobConf job = Jobs.encrypted(plain);
    job.setNumReduceTasks(600);
    try (MapRun run = new MapRun(job)) {
      run.complete(Feeds.words(0));
      String data = Files.readString(run.harness.output().data.toPath(), ISO_8859_1);
      Set<String> ivs = new HashSet<>();
      for (int start = 0; start < data.length(); start += 30) {
        ivs.add(data.substring(start + 8, start + 24));
      }
      assertThat(ivs).hasSize(600);
    }
  }

  @Test
  void anUnknownSuiteIsAnError() {
    assertThatThrownBy(() -> new MapRun(Jobs.with(Jobs.encrypted(plain), SUITE, "ROT13")))
        .hasMessageContaining("Invalid cipher suite name: ROT13");
  }

  private static boolean holdsSecret(File file) {
    try {
      return Files.readString(file.toPath(), ISO_8859_1).contains(SECRET);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
